import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE, SECOND } from '../common/duration.ts';
import { errorMessage } from '../common/errors.ts';
import { randomId } from '../common/ids.ts';
import type { Answer, InboxItem } from '../protocol/inbox.ts';
import { Calls, fitted, UNTRUSTED, type Wish } from './calls.ts';
import { type Access, type Incoming, type Notice, Ntfy, NtfyError } from './ntfy.ts';
import type { PhoneSettings } from './settings.ts';

const RETRY = { first: SECOND, longest: MINUTE };
const LAST_CALLS_WITHIN = 5 * SECOND;
/** Remarks beyond this many are dropped while the line is down. Calls never are. */
const MAX_WAITING_REMARKS = 50;
/** A stranger who floods an open topic must not use up the day's messages with kickmux's replies. */
const REFUSALS = { atMost: 5, each: MINUTE };
const REMEMBERED_MESSAGES = 2000;
/** The server will never take this message. */
const HOPELESS = [400, 413];

/** What the phone can see and do. `answer` and `send` give what came of it, or throw why nothing did. */
export interface PhonePorts {
  project: string;
  /** The id of the headless run, if this is one. */
  run: string | undefined;
  items(): InboxItem[];
  agents(): string[];
  answer(id: string, answer: Answer): Promise<string>;
  send(agent: string, text: string): string;
  redact(text: string): string;
  failed(reason: string): void;
}

type Outgoing = { item: InboxItem; notice?: Notice } | { item?: undefined; notice: Notice };

/** The connection to one topic. Nothing waits for it: calls queue, and go out in order when the server takes them. */
export class PhoneLine {
  readonly #hangUp = new AbortController();
  readonly #queue: Outgoing[] = [];
  readonly #heard = new Set<string>();
  readonly #ntfy: Ntfy;
  readonly #calls: Calls;
  readonly #ports: PhonePorts;
  readonly #trustTopic: boolean;
  /** Calls wait for the first subscription, or a quick answer would be missed. */
  readonly #listening = Promise.withResolvers<void>();
  #access: Access = { closed: false, dropBox: false };
  #sending: Promise<void> | undefined;
  #since: number | undefined;
  #refusedAt: number[] = [];
  #problem: string | undefined;

  constructor(settings: PhoneSettings, ports: PhonePorts) {
    this.#ports = ports;
    this.#trustTopic = settings.trustTopic;
    this.#ntfy = new Ntfy(settings, this.#hangUp.signal);
    this.#calls = new Calls({ owner: ports.run ?? 'server', secret: () => randomId(16), redact: ports.redact });
    void this.#persist((succeeded) => this.#listen(succeeded));
  }

  call(item: InboxItem): void {
    this.#enqueue({ item });
  }

  remark(title: string, text: string): void {
    if (this.#queue.filter(({ item }) => !item).length >= MAX_WAITING_REMARKS) return;
    this.#enqueue({ notice: { title, message: fitted(this.#ports.redact(text)) } });
  }

  /** A run that has just ended must still call its owner. */
  async close(): Promise<void> {
    await Promise.race([this.#sending, sleep(LAST_CALLS_WITHIN, undefined, { ref: false })]);
    this.hangUp();
  }

  hangUp(): void {
    this.#hangUp.abort();
  }

  get #trusted(): boolean {
    return this.#trustTopic || this.#access.closed;
  }

  #enqueue(outgoing: Outgoing): void {
    this.#queue.push(outgoing);
    this.#sending ??= this.#listening.promise.then(() => this.#persist((succeeded) => this.#sendAll(succeeded)));
  }

  async #sendAll(succeeded: () => void): Promise<void> {
    for (let next = this.#queue[0]; next; next = this.#queue[0]) {
      const notice = next.item ? this.#noticeFor(next) : next.notice;
      try {
        const time = await this.#ntfy.publish(
          { ...notice, title: `${this.#ports.project}: ${notice.title}` },
          this.#access,
        );
        if (next.item) this.#calls.sent(next.item.id, time);
      } catch (error) {
        if (!(error instanceof NtfyError && HOPELESS.includes(error.status ?? 0))) throw error;
        this.#ports.failed(errorMessage(error));
      }
      this.#queue.shift();
      succeeded();
    }
    this.#sending = undefined;
  }

  /** A second try carries the same buttons, since the first may have arrived. */
  #noticeFor(outgoing: Outgoing & { item: InboxItem }): Notice {
    const { item } = outgoing;
    if (this.#ports.items().some(({ id }) => id === item.id)) {
      outgoing.notice ??= this.#calls.call(item, this.#trusted, Date.now());
      return outgoing.notice;
    }
    const late = this.#calls.call({ ...item, answers: [] }, false, Date.now());
    return { ...late, title: `${late.title}, now closed`, urgent: false };
  }

  async #listen(succeeded: () => void): Promise<never> {
    this.#access = await this.#ntfy.access();
    for await (const incoming of this.#ntfy.subscribe(this.#access, this.#since)) {
      if (incoming.type === 'open') {
        this.#since ??= incoming.time;
        this.#listening.resolve();
        succeeded();
      } else if (!this.#heard.has(incoming.id)) {
        await this.#hear(incoming);
        this.#since = incoming.time;
        this.#heard.add(incoming.id);
        if (this.#heard.size > REMEMBERED_MESSAGES) this.#heard.delete(this.#heard.values().next().value ?? '');
      }
    }
    throw new NtfyError('the server closed the connection');
  }

  async #hear({ text, time, inDropBox }: Incoming & { type: 'message' }): Promise<void> {
    const ports = this.#ports;
    const isPress = Calls.isPress(text);
    // Anyone may write to the drop box, so only a button's secret counts there.
    if (!isPress && inDropBox) return;
    // Access control may have been lifted since it was last checked.
    const needsTrust = !isPress || this.#calls.isAllow(text);
    if (needsTrust && this.#access.closed && !this.#trustTopic)
      this.#access.closed = (await this.#ntfy.access()).closed;
    let wish: Wish | undefined = { do: 'tell', text: UNTRUSTED };
    if (isPress) wish = this.#calls.press(text, this.#trusted, Date.now());
    else if (this.#trusted) wish = this.#calls.reply(text.trim(), time, ports.items(), ports.agents());
    // A run shares the topic with the project's server, and takes only the answers to its own calls.
    if (!wish || (ports.run && !isPress && wish.do !== 'answer')) return;
    if (wish.do === 'tell') return this.#refuse(wish.text);
    try {
      this.remark(
        'done',
        wish.do === 'send' ? ports.send(wish.agent, wish.text) : await ports.answer(wish.id, wish.answer),
      );
    } catch (error) {
      this.remark('not done', errorMessage(error));
    }
  }

  #refuse(text: string): void {
    const now = Date.now();
    this.#refusedAt = this.#refusedAt.filter((at) => now < at + REFUSALS.each);
    if (this.#refusedAt.length >= REFUSALS.atMost) return;
    this.#refusedAt.push(now);
    this.remark('not done', text);
  }

  /** Tries until the work ends or the line is hung up, and records each new cause of failure once. */
  async #persist(work: (succeeded: () => void) => Promise<void>): Promise<void> {
    const { signal } = this.#hangUp;
    for (let wait = RETRY.first; !signal.aborted; wait = Math.min(2 * wait, RETRY.longest)) {
      try {
        return await work(() => {
          wait = RETRY.first;
          this.#problem = undefined;
        });
      } catch (error) {
        const problem = errorMessage(error);
        if (!signal.aborted && problem !== this.#problem) this.#ports.failed(problem);
        this.#problem = problem;
      }
      await sleep(wait, undefined, { signal }).catch(() => {});
    }
  }
}
