import { isAtRest } from '../../clis/activity.ts';
import type { Evidence } from '../../clis/conversation-feed.ts';
import type { AgentSession } from '../../clis/session.ts';
import { SECOND } from '../../common/duration.ts';
import type { Message } from '../../core/messages/message.ts';
import type { Outbox } from './outbox.ts';
import { marker } from './wording.ts';

/** How long an agent may rest with no receipt before a message is judged without one. */
const PATIENCE = { typed: 15 * SECOND, hook: 3 * SECOND };
/** How long the transcript may lag behind the prompt hook. */
const TRANSCRIPT_LAG = 5 * SECOND;
const POLL = { first: 10, slowest: 250 };

interface Awaited {
  /** The last time that the agent was seen in a turn or a dialog. */
  activeAt: number;
  turnSeen?: boolean;
}

/**
 * Settles messages by evidence. The transcript is preferred to the prompt hook: it is what a resumed conversation
 * holds, and a prompt that one of the user's own hooks rejects never gets there.
 */
export class Receipts {
  /** Both by the message's id. */
  readonly #awaited = new Map<string, Awaited>();
  readonly #hookedAt = new Map<string, number>();
  #timer: NodeJS.Timeout | undefined;
  private readonly session: AgentSession;
  private readonly outbox: Outbox;

  /** `reachedThisLaunch` are on their way since an earlier supervisor, and are left for `stillMissing`. */
  constructor(session: AgentSession, outbox: Outbox, reachedThisLaunch: readonly Message[]) {
    this.session = session;
    this.outbox = outbox;
    session.feed?.on('heard', this.#onHeard);
    const adrift = (): Message[] =>
      outbox.messages.filter(({ flight, id }) => flight && !reachedThisLaunch.some((other) => other.id === id));
    // Whatever became of its last opening, an empty context needs one.
    const openings = adrift().filter(({ opening }) => opening && !session.resumed);
    outbox.putBack(openings, 'its launch ended, and the new one starts empty');
    this.settleByTranscript(adrift());
  }

  get awaitsTyped(): boolean {
    return this.outbox.messages.some(({ id, flight }) => flight?.route === 'typed' && this.#awaited.has(id));
  }

  /** The prompt hook has shown the message, whoever pressed Enter. */
  wasPrompted(message: Message): boolean {
    return this.#hookedAt.has(message.id);
  }

  expect(messages: Message[]): void {
    if (!this.session.feed || messages[0]?.asCommand) {
      this.outbox.settle(messages, 'delivered', { evidence: 'screen' });
      return;
    }
    const now = Date.now();
    for (const message of messages) if (this.outbox.has(message)) this.#awaited.set(message.id, { activeAt: now });
    this.#pollIn(POLL.first);
  }

  /** Settles those that arrived while no supervisor was reading the transcript, and gives the rest. */
  stillMissing(messages: Message[]): Message[] {
    const { feed } = this.session;
    const heard = (feed?.conversation && messages[0] && feed.findHeard(feed.conversation, messages.map(marker))) ?? [];
    const arrived = messages.filter((message) => heard.includes(marker(message)));
    this.#settle(arrived, 'delivered', { evidence: 'transcript' });
    return messages.filter((message) => this.outbox.has(message));
  }

  /** For messages whose launch has ended: they are sent again only if the transcript lacks them. */
  settleByTranscript(messages: Message[]): void {
    const { feed, resumed } = this.session;
    for (const group of Map.groupBy(messages, ({ flight }) => JSON.stringify(flight)).values()) {
      const flight = group[0]?.flight;
      // With no conversation on record, the text can only have gone to one that is now left behind.
      if (!feed || group[0]?.asCommand || (resumed && !flight?.conversation)) {
        this.outbox.settle(group, 'unconfirmed', {
          reason: 'its launch ended, and no transcript can tell if it arrived',
        });
        continue;
      }
      const heard = (flight?.conversation && feed.findHeard(flight.conversation, group.map(marker))) ?? [];
      const arrived = group.filter((message) => heard.includes(marker(message)));
      const missing = group.filter((message) => !arrived.includes(message));
      this.outbox.settle(arrived, 'delivered', { evidence: 'transcript' });
      this.outbox.putBack(missing, 'its launch ended before it arrived; it will be sent again');
    }
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#awaited.clear();
    this.session.feed?.off('heard', this.#onHeard);
  }

  readonly #onHeard = (text: string, evidence: Evidence): void => {
    const named = this.outbox.messages.filter((message) => text.includes(marker(message)));
    if (evidence === 'transcript') this.#settle(named, 'delivered', { evidence });
    else for (const message of named) this.#hookedAt.set(message.id, Date.now());
  };

  #settle(...[messages, ...verdict]: Parameters<Outbox['settle']>): void {
    for (const { id } of messages) {
      this.#awaited.delete(id);
      this.#hookedAt.delete(id);
    }
    this.outbox.settle(messages, ...verdict);
  }

  #pollIn(delay: number): void {
    clearTimeout(this.#timer);
    if (this.#awaited.size === 0) return;
    this.#timer = setTimeout(() => {
      this.session.feed?.catchUp();
      for (const [id, awaited] of this.#awaited) {
        const message = this.outbox.messages.find((each) => each.id === id);
        if (message) this.#judge(message, awaited);
        else this.#awaited.delete(id);
      }
      this.#pollIn(Math.min(delay * 1.5, POLL.slowest));
    }, delay);
  }

  #judge(message: Message, awaited: Awaited): void {
    const { feed, observation } = this.session;
    const now = Date.now();
    const route = message.flight?.route ?? 'typed';
    if (route === 'typed') feed?.seek(marker(message));
    if (!isAtRest(observation.state)) awaited.activeAt = now;
    awaited.turnSeen ||= observation.state === 'working' && observation.signal !== 'hook';
    const hookedAt = this.#hookedAt.get(message.id);

    if (route === 'typed' && !feed?.legible && hookedAt && now > hookedAt + TRANSCRIPT_LAG) {
      this.#settle([message], 'delivered', { evidence: 'prompt hook' });
    } else if (route === 'typed' && awaited.turnSeen && !feed?.hooked && now > awaited.activeAt + PATIENCE.hook) {
      this.#settle([message], 'delivered', { evidence: 'screen' });
    } else if (now < awaited.activeAt + PATIENCE[route]) {
      // It may be queued inside the CLI.
    } else if (route === 'hook' && feed?.legible) {
      this.#awaited.delete(message.id);
      this.outbox.putBack([message], 'the hook reply did not reach the model; it will be typed', { typedOnly: true });
    } else this.#settle([message], 'unconfirmed', { reason: 'it was sent, but no receipt came' });
  }
}
