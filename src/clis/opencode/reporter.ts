import { MINUTE } from '../../common/duration.ts';
import type { TranscriptRow } from '../activity.ts';
import type { Client, Event, Message, Model, Part, Status } from './plugin-api.ts';

const PATIENCE_MS = 2000;
const FUTILE_OVERFLOWS = 2;
/** What OpenCode keeps free for a reply, unless it is told otherwise. */
const RESERVE = { ofInput: 20_000, ofContext: 32_000 };

/** What kickmux may answer: text for the model, a refusal, or the request that closes a dialog. */
export interface Reply {
  text?: string;
  refusal?: string;
  post?: { url: string; body?: object };
}

/** Runs inside OpenCode, and tells kickmux what happens there in the words of other CLIs' hooks. */
export class Reporter {
  reserve: number | undefined;
  readonly #client: Client;
  readonly #created = new Set<string>();
  readonly #dialogs = new Map<string, AbortController>();
  readonly #costs = new Map<string, number>();
  #cost = 0;
  #conversation: string | undefined;
  #promptId: string | undefined;
  #compactsAt = 0;
  #failure: string | undefined;
  #waitsToRetry = false;
  /** Requests that were too long, since the last prompt or reply. */
  #overflows = 0;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(client: Client) {
    this.#client = client;
  }

  /** Calls kickmux after all earlier calls. It never fails: without kickmux, the turn goes on. */
  call(name: string | undefined, session: string | undefined, fields: object = {}): Promise<Reply> {
    const caller = session === this.#conversation ? { session_id: session } : { agent_id: session };
    const payload = { hook_event_name: name, ...caller, ...fields };
    const reply = this.#queue.then(() => post(payload, AbortSignal.timeout(PATIENCE_MS)));
    this.#queue = reply;
    return reply;
  }

  /** OpenCode does not say which conversation is on its screen, so it is the one that was last prompted. */
  async prompt({ id, sessionID: session }: Message, prompt: string): Promise<Reply> {
    if (await this.#isSubagent(session)) return {};
    if (session !== this.#conversation) {
      this.#conversation = session;
      void this.call('SessionStart', session, { source: this.#created.has(session) ? 'startup' : 'resume' });
    }
    this.#promptId = id;
    this.#failure = undefined;
    this.#overflows = 0;
    return this.call('UserPromptSubmit', session, { prompt });
  }

  useModel(session: string, { limit }: Model): void {
    if (session !== this.#conversation) return;
    const forReply = Math.min(limit.output || RESERVE.ofContext, RESERVE.ofContext);
    const reserve = this.reserve ?? Math.min(RESERVE.ofInput, forReply);
    this.#compactsAt = limit.input ? limit.input - reserve : limit.context - forReply;
  }

  take(event: Event): void {
    const { sessionID: session } = event.properties;
    const main = session === this.#conversation;
    switch (event.type) {
      case 'session.created':
        this.#created.add(session);
        break;
      case 'session.compacted':
        if (main) void this.call('SessionStart', session, { source: 'compact' });
        break;
      case 'session.status':
        if (main) this.#takeStatus(event.properties.status);
        break;
      case 'session.error': {
        const { name, data } = event.properties.error ?? {};
        if (!main || name === 'MessageAbortedError') return;
        this.#failure = `${name}: ${[data?.statusCode, data?.message].filter(Boolean).join(' ')}`;
        // An error before the first request, such as a model that is not found, starts no turn that could end.
        void this.call('StopFailure', session, { error: this.#failure });
        // Where compacting does not help, it would compact and ask again without end or pause.
        if (name === 'ContextOverflowError' && ++this.#overflows >= FUTILE_OVERFLOWS)
          void this.#client.session.abort({ path: { id: session } }).catch(() => undefined);
        break;
      }
      case 'message.updated':
        this.#takeUsage(event.properties.info);
        break;
      case 'message.part.updated':
        this.#takePart(event.properties.part);
        break;
      case 'permission.asked':
      case 'question.asked':
        void this.#offerDialog(event.type, event.properties);
        break;
      case 'permission.replied':
      case 'question.replied':
      case 'question.rejected':
        this.#dialogs.get(event.properties.requestID)?.abort();
        break;
    }
  }

  async #isSubagent(id: string): Promise<boolean> {
    if (id === this.#conversation) return false;
    const found = await this.#client.session.get({ path: { id } }).catch(() => undefined);
    return found?.data?.parentID !== undefined;
  }

  #takeStatus(status: Status): void {
    const session = this.#conversation;
    const waited = this.#waitsToRetry;
    this.#waitsToRetry = status.type === 'retry' && status.next > Date.now() + MINUTE;
    if (status.type === 'retry' && this.#waitsToRetry) {
      void this.call('Retry', session, { error: status.message, retry_at: status.next });
    } else if (status.type === 'idle') {
      for (const dialog of this.#dialogs.values()) dialog.abort();
      void this.call(this.#failure ? 'StopFailure' : 'Stop', session, { error: this.#failure });
    } else if (waited || (this.#failure && this.#overflows < FUTILE_OVERFLOWS)) {
      // It goes on by itself, as when it compacts a context that has overflowed.
      this.#failure = undefined;
      void this.call('Stop', session);
    }
  }

  #takeUsage({ id, sessionID, tokens, cost = 0, summary }: Message): void {
    if (!tokens) return;
    const spent = tokens.input + tokens.output + tokens.reasoning + tokens.cache.write;
    if (spent === 0 || this.#costs.get(id) === cost) return;
    this.#cost += cost - (this.#costs.get(id) ?? 0);
    this.#costs.set(id, cost);
    const isReply = sessionID === this.#conversation && !summary;
    if (isReply) this.#overflows = 0;
    const known = isReply && this.#compactsAt > 0;
    void this.call(undefined, this.#conversation, {
      cost: { total_cost_usd: this.#cost },
      context_window: { used_percentage: known ? (100 * (spent + tokens.cache.read)) / this.#compactsAt : undefined },
      rows: [{ request: { id, tokens: spent } }] satisfies TranscriptRow[],
    });
  }

  /** OpenCode announces a part once it has stored it, which makes this a receipt. */
  #takePart({ sessionID, messageID, text, state }: Part): void {
    const heard = messageID === this.#promptId ? text : state?.status === 'completed' ? state.output : undefined;
    if (heard && sessionID === this.#conversation) void this.call(undefined, sessionID, { rows: [{ heard }] });
  }

  /** The dialog is on the screen meanwhile, and the first answer wins. */
  async #offerDialog(name: string, request: { id: string }): Promise<void> {
    const answered = new AbortController();
    this.#dialogs.set(request.id, answered);
    await this.#queue;
    const { post: answer } = await post({ hook_event_name: name, request }, answered.signal);
    this.#dialogs.delete(request.id);
    if (!answer) return;
    await this.#client._client.post({ ...answer, headers: { 'content-type': 'application/json' } }).catch(() => {});
  }
}

async function post(payload: object, signal: AbortSignal): Promise<Reply> {
  const { KICKMUX_HOOK_PORT: port, KICKMUX_LAUNCH: token } = process.env;
  // `timeout` is Bun's own, which would end a dialog's call after five minutes.
  const request = { method: 'POST', headers: { authorization: `Bearer ${token}` }, signal, timeout: false };
  try {
    const response = await fetch(`http://127.0.0.1:${port}/`, { ...request, body: JSON.stringify(payload) });
    return (await response.json()) as Reply;
  } catch {
    return {};
  }
}
