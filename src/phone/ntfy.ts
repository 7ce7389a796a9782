import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { MINUTE, SECOND } from '../common/duration.ts';
import { errorMessage, UserError } from '../common/errors.ts';
import { parseJsonLines } from '../common/json-lines.ts';
import { firstLine } from '../common/text.ts';
import type { PhoneSettings } from './settings.ts';

const REPLY_WITHIN = 15 * SECOND;
/** ntfy sends a keepalive every 45 seconds. */
const DEAD_AFTER = 2 * MINUTE;
/** Marks what kickmux has published, which comes back to it like any message. */
const OWN_TAG = 'kickmux';
const REFUSED = [401, 403];

export interface Notice {
  title: string;
  message: string;
  urgent?: boolean;
  /** A press posts `body`. */
  buttons?: { label: string; body: string }[];
}

export interface Access {
  /** Without a token, nobody can read the topic or write to it. */
  closed: boolean;
  /** Presses can go to a second topic with no token, so no button has to carry one. */
  dropBox: boolean;
}

/** A message that kickmux did not publish, or the start of the subscription. `time` is the server's, in seconds. */
export type Incoming = { time: number } & (
  | { type: 'open' }
  | { type: 'message'; id: string; text: string; inDropBox: boolean }
);

interface StreamLine {
  id: string;
  time: number;
  event: string;
  topic: string;
  message?: string;
  tags?: string[];
  attachment?: object;
}

export class NtfyError extends UserError {
  /** Undefined if the server was not reached. */
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

/** One topic on an ntfy server. Every connection goes outward, and follows no redirect. */
export class Ntfy {
  readonly #settings: PhoneSettings;
  readonly #signal: AbortSignal;
  readonly #dropBox: string;
  readonly #login: Record<string, string>;

  constructor(settings: PhoneSettings, signal: AbortSignal = new AbortController().signal) {
    this.#settings = settings;
    this.#signal = signal;
    this.#dropBox = `${settings.topic}-buttons`;
    this.#login = settings.token ? { Authorization: `Bearer ${settings.token}` } : {};
  }

  /** Asks the server what a stranger may do. Throws if kickmux itself may not read the topic. */
  async access(): Promise<Access> {
    const { topic, token } = this.#settings;
    await (await this.#request(`${topic}/auth`, { headers: this.#login })).body?.cancel();
    // A priority that does not exist is refused only after the right to write has been checked, and publishes nothing.
    const write = { method: 'POST', headers: { Priority: 'none' } };
    const closed = Boolean(token) && !(await this.#may(`${topic}/auth`, {})) && !(await this.#may(topic, write));
    const dropBox =
      (await this.#may(this.#dropBox, write)) && (await this.#may(`${this.#dropBox}/auth`, { headers: this.#login }));
    return { closed, dropBox };
  }

  /** Gives the server's time of the message. */
  async publish({ title, message, urgent, buttons = [] }: Notice, access: Access): Promise<number> {
    const { server, topic } = this.#settings;
    const target = access.dropBox
      ? { url: `${server}/${this.#dropBox}` }
      : { url: `${server}/${topic}`, headers: { ...(access.closed ? this.#login : {}), Priority: 'min' } };
    const actions = buttons.map((button) => ({ action: 'http', method: 'POST', clear: true, ...button, ...target }));
    const body = JSON.stringify({ topic, title, message, priority: urgent ? 4 : 3, tags: [OWN_TAG], actions });
    const response = await this.#request('', { method: 'POST', headers: this.#login, body });
    return ((await response.json()) as StreamLine).time;
  }

  /** Follows the topic until the connection is lost. With `since`, it starts with what the server has kept from then on. */
  async *subscribe(access: Access, since: number | undefined): AsyncGenerator<Incoming> {
    const topics = [this.#settings.topic, ...(access.dropBox ? [this.#dropBox] : [])];
    const silence = new AbortController();
    using watchdog = setTimeout(() => silence.abort(), DEAD_AFTER);
    const path = `${topics.join(',')}/json${since === undefined ? '' : `?since=${since}`}`;
    const { body } = await this.#request(path, { headers: this.#login }, silence.signal);
    for await (const line of createInterface({ input: Readable.from(body ?? []) })) {
      watchdog.refresh();
      for (const { event, id, time, topic, message = '', tags, attachment } of parseJsonLines<StreamLine>(line)) {
        if (event === 'open') yield { type: 'open', time };
        // With an attachment, the text is the server's own.
        else if (event === 'message' && !tags?.includes(OWN_TAG) && !attachment)
          yield { type: 'message', id, time, text: message, inDropBox: topic === this.#dropBox };
      }
    }
  }

  async #may(path: string, init: RequestInit): Promise<boolean> {
    try {
      await (await this.#request(path, init)).body?.cancel();
      return true;
    } catch (error) {
      const status = error instanceof NtfyError ? error.status : undefined;
      if (status !== 400 && !REFUSED.includes(status ?? 0)) throw error;
      return status === 400;
    }
  }

  async #request(path: string, init: RequestInit, limit = AbortSignal.timeout(REPLY_WITHIN)): Promise<Response> {
    const { server, token } = this.#settings;
    const signal = AbortSignal.any([this.#signal, limit]);
    const response = await fetch(`${server}/${path}`, { ...init, signal, redirect: 'error' }).catch((error: Error) => {
      throw new NtfyError(`cannot reach ${server}: ${errorMessage(error.cause ?? error)}`);
    });
    if (response.ok) return response;
    const { status } = response;
    const [said] = parseJsonLines<{ error?: string }>(await response.text());
    const advice = token ? 'NTFY_TOKEN must be valid, and may read and write the topic' : 'give a token in NTFY_TOKEN';
    const detail = firstLine(`${said?.error ?? response.statusText}`, 200);
    throw new NtfyError(
      `${server} answered ${status} (${detail})${REFUSED.includes(status) ? `; ${advice}` : ''}`,
      status,
    );
  }
}
