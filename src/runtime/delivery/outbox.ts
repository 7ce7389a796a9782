import { EventEmitter } from 'node:events';
import { KINDS } from '../../core/messages/kinds.ts';
import type { Draft, Fate, Flight, Message } from '../../core/messages/message.ts';
import type { EventDetails } from '../../protocol/events.ts';
import { NotSaved, type StepLoop } from '../agent/step-loop.ts';

const idsOf = (messages: readonly Message[]): string[] => messages.map(({ id }) => id);

/** An agent's messages as the courier and the spool handle them. Each change is an event for the core. */
export class Outbox extends EventEmitter<{ change: []; settled: [] }> {
  readonly #loop: StepLoop;
  #announced = 0;

  constructor(loop: StepLoop) {
    super();
    this.#loop = loop;
  }

  get messages(): readonly Message[] {
    return this.#loop.state.messages;
  }

  has({ id }: Message): boolean {
    return this.messages.some((message) => message.id === id);
  }

  knows(source: string): boolean {
    return this.#loop.state.sources.includes(source);
  }

  /** False if others' words cannot be saved. Throws a UserError if they are empty or too large, or too many wait. */
  add(draft: Draft): boolean {
    return ifSaved(() => this.#loop.dispatch({ type: 'queued', draft }, KINDS[draft.kind].irreplaceable && 'required'));
  }

  /** Notes why a message cannot go now. */
  hold({ id }: Message, reason: string): void {
    if (this.#loop.state.live.held[id] !== reason) this.#loop.dispatch({ type: 'held', id, reason });
  }

  /** Saves the intent to send, and returns the messages that may go. Others' words go only once that is saved. */
  depart(messages: Message[], { route, conversation }: Flight): Message[] {
    const flight = { route, conversation: conversation && { ...conversation } };
    if (ifSaved(() => this.#loop.dispatch({ type: 'departed', ids: idsOf(messages), flight }, 'required')))
      return messages;
    const going = messages.filter(({ kind }) => !KINDS[kind].irreplaceable);
    for (const message of messages)
      if (!going.includes(message)) this.hold(message, 'the state cannot be saved; is the disk full?');
    if (going.length > 0) this.#loop.dispatch({ type: 'departed', ids: idsOf(going), flight });
    return going;
  }

  /** For messages that are known not to have arrived. */
  putBack(messages: Message[], reason: string, { typedOnly }: { typedOnly?: boolean } = {}): void {
    if (messages.length > 0) this.#loop.dispatch({ type: 'putBack', ids: idsOf(messages), reason, typedOnly });
  }

  settle(messages: Message[], fate: Fate, details: EventDetails): void {
    if (messages.length > 0) this.#loop.dispatch({ type: 'settled', ids: idsOf(messages), fate, details });
  }

  /** Any step may have lifted a hold, so the courier looks again while messages wait. */
  announce(): void {
    const [before, now] = [this.#announced, this.messages.length];
    this.#announced = now;
    if (now < before) this.emit('settled');
    if (now + before > 0) this.emit('change');
  }
}

function ifSaved(dispatch: () => unknown): boolean {
  try {
    dispatch();
    return true;
  } catch (error) {
    if (error instanceof NotSaved) return false;
    throw error;
  }
}
