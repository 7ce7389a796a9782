import { setTimeout as sleep } from 'node:timers/promises';
import OpenAI, { type ClientOptions } from 'openai';
import { EnvHttpProxyAgent, fetch } from 'undici';
import { SECOND } from '../common/duration.ts';
import type { TabConfig } from '../config/schema.ts';
import { type Exchange, type Job, MAX_ANSWER_BYTES } from './backend.ts';

/** The SDK retries 408, 409, 429, 5xx and failed connections, with backoff or after the server's Retry-After. */
const MAX_RETRIES = 5;
/** The pool times the whole question. A shorter limit here would ask, and pay, again. */
const NO_TIMEOUT = 2 ** 31 - 1;
/** With these the request may have arrived, and the model may still be at work on it. */
const BROKEN_CONNECTION = new Set(['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE', 'ETIMEDOUT']);
const GATEWAY_GAVE_UP = new Set([504, 524]);
const FIRST_POLL = 250;
const SLOWEST_POLL = 5 * SECOND;

type Message = { role: 'user' | 'assistant'; content: string };
type ModelResponse = OpenAI.Responses.Response;

export async function askOpenAi(
  { model, baseUrl, apiKeyEnv, api }: NonNullable<TabConfig['openai']>,
  job: Job & { earlier: Exchange[] },
): Promise<string> {
  const { question, env, earlier } = job;
  const apiKey = env[apiKeyEnv];
  if (!apiKey) throw new Error(`${apiKeyEnv} is not set; export it and run \`kickmux reload\``);
  const baseURL = baseUrl ?? env.OPENAI_BASE_URL;
  const dispatcher = dispatcherFor(baseURL, env);
  const lost = new AbortController();
  const signal = AbortSignal.any([job.signal, lost.signal]);
  const transport = { fetch: sendingOnce(lost), fetchOptions: { dispatcher } } as unknown as ClientOptions;
  const client = new OpenAI({
    ...transport,
    apiKey,
    baseURL,
    maxRetries: MAX_RETRIES,
    timeout: NO_TIMEOUT,
    logLevel: 'off',
  });
  const messages: Message[] = [
    ...earlier.flatMap((exchange): Message[] => [
      { role: 'user', content: exchange.question },
      { role: 'assistant', content: exchange.answer },
    ]),
    { role: 'user', content: question },
  ];
  try {
    // Some of OpenAI's models have only the Responses API, and many compatible servers have only Chat Completions.
    if ((api ?? (baseURL ? 'chat' : 'responses')) === 'responses') {
      const response = await respond(client, { model, input: messages, store: false }, { ...job, signal });
      if (response.error) throw new Error(response.error.message);
      return noteCut(response.output_text, response.status === 'incomplete');
    }
    const choice = (await client.chat.completions.create({ model, messages }, { signal })).choices?.[0];
    return noteCut(choice?.message.content ?? choice?.message.refusal, choice?.finish_reason === 'length');
  } catch (error) {
    const { host } = new URL(client.baseURL);
    if (lost.signal.aborted)
      throw new Error(`lost the connection to ${host} (${lost.signal.reason}); not sent again, as it may be billed`);
    if (!(error instanceof OpenAI.APIConnectionError)) throw error;
    throw new Error(`cannot reach ${host} (${rootCause(error).message})`);
  } finally {
    await dispatcher.destroy();
  }
}

/** In background mode the answer is fetched by its id, so neither a lost connection nor a restart asks twice. */
async function respond(
  client: OpenAI,
  request: { model: string; input: Message[]; store: false },
  { signal, ticket, keepTicket }: Job,
): Promise<ModelResponse> {
  const begin = (): Promise<ModelResponse> =>
    client.responses.create({ ...request, background: true }, { signal }).catch((error: unknown) => {
      const isRefused = error instanceof OpenAI.BadRequestError || error instanceof OpenAI.UnprocessableEntityError;
      if (isRefused && /background/i.test(error.message)) return client.responses.create(request, { signal });
      throw error;
    });
  const fetchAgain = (id: string): Promise<ModelResponse> => client.responses.retrieve(id, {}, { signal });
  let response = ticket
    ? await fetchAgain(ticket).catch((error) =>
        error instanceof OpenAI.NotFoundError ? begin() : Promise.reject(error),
      )
    : await begin();
  const { id } = response;
  try {
    for (let wait = FIRST_POLL; response.status === 'queued' || response.status === 'in_progress'; wait *= 2) {
      if (wait === FIRST_POLL) keepTicket(id);
      await sleep(Math.min(wait, SLOWEST_POLL), undefined, { signal });
      response = await fetchAgain(id).catch((error) => (mayPass(error) ? response : Promise.reject(error)));
    }
    return response;
  } catch (error) {
    // Nobody will read it, so the model should stop. After a mere shutdown, the next server fetches it.
    if (signal.reason?.name === 'TimeoutError')
      await client.responses.cancel(id, { maxRetries: 0, timeout: SLOWEST_POLL }).catch(() => {});
    throw error;
  }
}

function mayPass(error: unknown): boolean {
  const kinds = [OpenAI.APIConnectionError, OpenAI.RateLimitError, OpenAI.InternalServerError, TypeError];
  return kinds.some((kind) => error instanceof kind);
}

/** A fetch that aborts `lost`, and with it the SDK's retries, when a question may have arrived but no answer can. */
function sendingOnce(lost: AbortController): typeof fetch {
  return async (url, init) => {
    if (init?.method?.toUpperCase() !== 'POST') return fetch(url, init);
    try {
      const response = await fetch(url, init);
      if (GATEWAY_GAVE_UP.has(response.status)) lost.abort(`a gateway answered ${response.status}`);
      return response;
    } catch (error) {
      const { code = '', syscall, message }: NodeJS.ErrnoException = rootCause(error as Error);
      if (BROKEN_CONNECTION.has(code) && syscall !== 'connect') lost.abort(message);
      throw error;
    }
  };
}

function dispatcherFor(baseUrl: string | undefined, env: NodeJS.ProcessEnv): EnvHttpProxyAgent {
  const isLocalServer = /^http:\/\/(localhost|127\.[\d.]+|\[::1\])([:/]|$)/i.test(baseUrl ?? '');
  const proxy = (name: string): string => {
    const address = (!isLocalServer && (env[name] || env[name.toUpperCase()])) || '';
    return !address || address.includes('://') ? address : `http://${address}`;
  };
  return new EnvHttpProxyAgent({
    httpProxy: proxy('http_proxy'),
    httpsProxy: proxy('https_proxy'),
    noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
    // Node's own fetch gives up on a server that is silent for five minutes, as a model is while it reasons.
    headersTimeout: 0,
    bodyTimeout: 0,
    maxResponseSize: MAX_ANSWER_BYTES,
  });
}

function noteCut(answer: string | null | undefined, wasCut: boolean): string {
  return answer && wasCut ? `${answer}\n\n[The model stopped before the end of its answer.]` : (answer ?? '');
}

function rootCause(error: Error): Error {
  return error.cause instanceof Error ? rootCause(error.cause) : error;
}
