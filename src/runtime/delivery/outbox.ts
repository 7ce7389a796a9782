import { EventEmitter } from 'node:events';
import type { Conversation } from '../../clis/activity.ts';
import { UserError } from '../../common/errors.ts';
import { randomId } from '../../common/ids.ts';
import { firstLine, formatBytes, plainText } from '../../common/text.ts';
import type { EventDetails, MessageKind, Recorder } from '../../protocol/events.ts';
import { MAX_MESSAGE_BYTES } from '../../protocol/requests.ts';
import type { WaitingMessage } from '../../protocol/status.ts';

const MAX_WAITING = 1000;
/** A source matters from its message being saved until its file is removed, which is far fewer messages than this. */
const REMEMBERED_SOURCES = 300;
/** Only the newest waiting message of these kinds is worth sending. */
const COLLAPSING: readonly MessageKind[] = ['kick', 'tabs', 'refresh', 'improve'];

export type Route = 'typed' | 'hook';
export type Outcome = 'delivered' | 'unconfirmed' | 'dropped';

export interface Draft {
  kind: MessageKind;
  text: string;
  /** Stands for the message in events and status. The default is its first line. */
  summary?: string;
  /** False: it never starts a turn, and rides with the next prompt or hook reply. */
  wakes: boolean;
  /** The first message of a context, which goes before all else. */
  opening?: boolean;
  /** A further part of the message before it, which it therefore does not replace. */
  continues?: boolean;
  /** Typed exactly as it is, so that it may start with `/` or `!`. */
  asCommand?: boolean;
  /** An idempotency key: adding it again does nothing, also after delivery. */
  source?: string;
}

export interface Flight {
  route: Route;
  conversation?: Conversation;
}

export interface Message extends Draft {
  id: string;
  /** Saved before the first byte goes out, so that the next launch knows what to look for. */
  flight?: Flight;
  /** A hook reply carried it, and it did not arrive. */
  typedOnly?: boolean;
}

export interface OutboxState {
  version: 1;
  messages: Message[];
  sources: string[];
}

export function emptyOutbox(): OutboxState {
  return { version: 1, messages: [], sources: [] };
}

/** Others' words, which kickmux could not write again if a crash lost them. */
function isEntrusted({ kind }: Draft): boolean {
  return kind === 'send' || kind === 'nudge';
}

function summaryOf({ summary, text }: Draft): string {
  return firstLine(summary ?? text);
}

interface OutboxEvents {
  change: [];
  queued: [Message];
  settled: [Message, outcome: Outcome, route?: Route];
}

/** One agent's messages, from acceptance until there is evidence of their arrival. It outlives launches. */
export class Outbox extends EventEmitter<OutboxEvents> {
  readonly #state: OutboxState;
  readonly #save: () => boolean;
  readonly #record: Recorder;
  readonly #held = new WeakMap<Message, string>();

  constructor(options: { state: OutboxState; save(): boolean; record: Recorder }) {
    super();
    this.#state = options.state;
    this.#save = options.save;
    this.#record = options.record;
  }

  get messages(): readonly Message[] {
    return this.#state.messages;
  }

  has({ id }: Message): boolean {
    return this.messages.some((message) => message.id === id);
  }

  knows(source: string): boolean {
    return this.#state.sources.includes(source);
  }

  /**
   * Undefined if the source is known, or if a `send` or `nudge` cannot be saved.
   * Throws a UserError for one that is empty or too large, or when too many wait.
   */
  add(draft: Draft): Message | undefined {
    if (draft.source && this.knows(draft.source)) return undefined;
    const message: Message = { ...draft, text: plainText(draft.text).trim(), id: randomId() };
    if (isEntrusted(draft)) this.#checkLimits(message);
    const { messages, sources } = this.#state;
    this.#state.messages = message.opening ? [message, ...messages] : [...messages, message];
    if (draft.source) this.#state.sources = [...sources, draft.source].slice(-REMEMBERED_SOURCES);
    // A lesson is queued while a hook waits for its reply. It is saved as it departs, or else just after.
    if (draft.kind !== 'lesson' && !this.#save() && isEntrusted(draft)) {
      Object.assign(this.#state, { messages, sources });
      return undefined;
    }
    this.#note('message.queued', message, { summary: summaryOf(message), bytes: Buffer.byteLength(message.text) });
    if (COLLAPSING.includes(message.kind) && !message.opening && !message.continues) {
      const isOlder = (other: Message): boolean => other !== message && other.kind === message.kind && !other.opening;
      // A reminder that only rides along must not cancel one that was meant to wake the agent.
      message.wakes ||= messages.some((other) => isOlder(other) && !other.flight && other.wakes);
      this.drop(isOlder, 'a newer one replaces it');
    }
    this.emit('queued', message);
    this.emit('change');
    return message;
  }

  /** Drops waiting messages. One that is on its way cannot be called back. */
  drop(which: (message: Message) => boolean, reason: string): void {
    const chosen = this.messages.filter((message) => !message.flight && which(message));
    this.settle(chosen, 'dropped', { reason });
  }

  waiting(): WaitingMessage[] {
    return this.messages.map((message) => ({
      id: message.id,
      kind: message.kind,
      summary: summaryOf(message),
      held: this.#held.get(message) ?? null,
    }));
  }

  /** Notes why a message cannot go now. The journal gets each new reason once. */
  hold(message: Message, reason: string): void {
    if (this.#held.get(message) === reason) return;
    this.#held.set(message, reason);
    this.#note('message.held', message, { reason });
    this.emit('change');
  }

  /** Saves the intent to send, and returns the messages that may go. */
  depart(messages: Message[], flight: Flight): Message[] {
    for (const message of messages) message.flight = flight;
    const grounded = this.#save() ? [] : messages.filter(isEntrusted);
    for (const message of grounded) {
      message.flight = undefined;
      this.hold(message, 'the state cannot be saved; is the disk full?');
    }
    const going = messages.filter((message) => message.flight);
    for (const message of going) this.#held.delete(message);
    return going;
  }

  /** For messages that are known not to have arrived. */
  putBack(messages: Message[], reason: string): void {
    if (messages.length === 0) return;
    for (const message of messages) message.flight = undefined;
    this.#save();
    for (const message of messages) this.hold(message, reason);
  }

  settle(messages: Message[], outcome: Outcome, details: EventDetails): void {
    const settled = messages.filter((message) => this.messages.includes(message));
    if (settled.length === 0) return;
    this.#state.messages = this.messages.filter((message) => !settled.includes(message));
    this.#save();
    for (const message of settled) {
      const route = message.flight?.route;
      this.#note(`message.${outcome}`, message, { summary: summaryOf(message), route, ...details });
      this.emit('settled', message, outcome, route);
    }
    this.emit('change');
  }

  #checkLimits({ text }: Message): void {
    const bytes = Buffer.byteLength(text);
    if (bytes === 0) throw new UserError('the message has no text');
    if (bytes > MAX_MESSAGE_BYTES) {
      throw new UserError(`a message of ${formatBytes(bytes)} is over the limit of ${formatBytes(MAX_MESSAGE_BYTES)}`);
    }
    if (this.messages.length >= MAX_WAITING) throw new UserError(`${MAX_WAITING} messages are already waiting`);
  }

  #note(type: Parameters<Recorder>[0], { id, kind }: Message, details: EventDetails): void {
    this.#record(type, { id, kind, ...details });
  }
}
