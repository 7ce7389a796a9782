import type { Conversation } from '../../clis/activity.ts';
import type { MessageKind } from '../../protocol/events.ts';

export type Route = 'typed' | 'hook';
/** How a message left the outbox. */
export type Fate = 'delivered' | 'unconfirmed' | 'dropped';

export interface Draft {
  readonly kind: MessageKind;
  readonly text: string;
  /** Stands for the message in events and status. The default is its first line. */
  readonly summary?: string;
  /** False: it never starts a turn, and rides with the next prompt or hook reply. */
  readonly wakes: boolean;
  /** The first message of a context, which goes before all else. */
  readonly opening?: boolean;
  /** A further part of the message before it, which it therefore does not replace. */
  readonly continues?: boolean;
  /** Typed exactly as it is, so that it may start with `/` or `!`. */
  readonly asCommand?: boolean;
  /** An idempotency key: adding it again does nothing, also after delivery. */
  readonly source?: string;
  /** The person forced it, so no hold keeps it back. */
  readonly forced?: boolean;
  /** The person's words in it are among the agent's instructions already. */
  readonly remembered?: boolean;
  /** The person sent it to an agent that was done. */
  readonly afterDone?: boolean;
}

export interface Flight {
  readonly route: Route;
  readonly conversation?: Conversation;
}

export interface Message extends Draft {
  readonly id: string;
  /** Saved before the first byte goes out, so that the next launch knows what to look for. */
  readonly flight?: Flight;
  /** A hook reply carried it, and it did not arrive. */
  readonly typedOnly?: boolean;
}
