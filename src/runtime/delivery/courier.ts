import { isAtRest } from '../../clis/activity.ts';
import type { Look } from '../../clis/detect/observer.ts';
import type { AgentSession } from '../../clis/session.ts';
import { SECOND } from '../../common/duration.ts';
import { errorMessage } from '../../common/errors.ts';
import { KINDS } from '../../core/messages/kinds.ts';
import type { Message, Route } from '../../core/messages/message.ts';
import { MAX_MESSAGE_BYTES } from '../../protocol/requests.ts';
import { Detour } from './detour.ts';
import type { Outbox } from './outbox.ts';
import { type Capacity, type Parcel, pack } from './parcel.ts';
import { Receipts } from './receipts.ts';
import { TYPING_PAUSE, type TypingJob, type TypingNotes, Typist } from './typist.ts';
import { cutIntoPastes, defuse } from './wording.ts';

const HOOK_HEADING = 'The user has sent this through kickmux while you work:\n\n';
/** A terminal in line mode drops what passes 1,024 bytes on macOS. */
const LINE_BYTES = 1000;
const RETRY_AFTER = 5 * SECOND;

function canRide({ kind, wakes, opening, asCommand, typedOnly }: Message): boolean {
  return !asCommand && !typedOnly && !(wakes && (opening || KINDS[kind].betweenTurns));
}

/** What the host keeps of deliveries. `inHookReplies` goes to it just ahead of the reply. */
type DeliveryNotes = TypingNotes & { inHookReplies?: string[] };

export interface CourierOptions {
  session: AgentSession;
  outbox: Outbox;
  root: string;
  /** A reason to hold a message, if there is one. */
  gate(message: Message): string | undefined;
}

/** Takes the outbox's messages to one launch: typed at an empty prompt, or in a hook's reply during a turn. */
export class Courier {
  readonly #session: AgentSession;
  readonly #outbox: Outbox;
  readonly #receipts: Receipts;
  readonly #detour = new Detour();
  #typing: { typist: Typist; messages: Message[]; stranded: boolean } | undefined;
  #timer: NodeJS.Timeout | undefined;
  #wakesAt = Number.POSITIVE_INFINITY;
  #poked = false;
  #disposed = false;
  private readonly options: CourierOptions;

  constructor(options: CourierOptions) {
    this.options = options;
    this.#session = options.session;
    this.#outbox = options.outbox;
    const notes: DeliveryNotes = this.#session.terminal.notes;
    const inherited = this.#outbox.messages.filter(({ id, flight }) =>
      (flight?.route === 'typed' ? notes.typingJob?.ids : flight && notes.inHookReplies)?.includes(id),
    );
    this.#receipts = new Receipts(this.#session, this.#outbox, inherited);
    // After the session has turned to its conversation, so that no row falls between the search and the following.
    queueMicrotask(() => this.#disposed || this.#takeOver(inherited, notes));
    this.#session.midTurnText = () => this.#loadHookReply();
    this.#session.on('look', this.poke).prependListener('exit', this.#onExit);
    this.#session.terminal.on('change', this.#onOutput);
    this.#outbox.on('change', this.poke);
    this.poke();
  }

  /** A typed delivery is under way. */
  get busy(): boolean {
    return (this.#typing !== undefined && !this.#typing.stranded) || this.#receipts.awaitsTyped;
  }

  /** Looks for work after this tick, so that messages added together travel together. */
  readonly poke = (): void => {
    if (this.#poked) return;
    this.#poked = true;
    setImmediate(() => {
      this.#poked = false;
      if (!this.#disposed) this.#work();
    });
  };

  /** What is still on its way stays marked so, and the next launch's courier settles it. */
  dispose(): void {
    if (this.#disposed) return;
    this.#disposed = true;
    clearTimeout(this.#timer);
    this.#receipts.dispose();
    this.#session.midTurnText = undefined;
    this.#session.off('look', this.poke).off('exit', this.#onExit);
    this.#session.terminal.off('change', this.#onOutput);
    this.#outbox.off('change', this.poke);
    const unsent = this.#typing?.typist.mayHaveEntered === false && !this.#session.feed ? this.#typing.messages : [];
    this.#stopTyping();
    this.#outbox.putBack(unsent, 'the agent ended before it was submitted');
  }

  readonly #onOutput = (): void => {
    if (this.#typing && !this.#typing.stranded) this.poke();
  };

  readonly #onExit = (): void => {
    const typing = this.#typing;
    // A program that takes its message and exits has left it on the screen.
    if (typing?.typist.mayHaveEntered && !this.#session.feed) this.#receipts.expect(typing.messages);
    this.dispose();
    this.#receipts.settleByTranscript(this.#outbox.messages.filter((message) => message.flight));
  };

  readonly #wakeAt = (time: number): void => {
    if (time >= this.#wakesAt) return;
    clearTimeout(this.#timer);
    this.#wakesAt = time;
    this.#timer = setTimeout(
      () => {
        this.#wakesAt = Number.POSITIVE_INFINITY;
        this.poke();
      },
      Math.max(0, Math.min(time - Date.now(), RETRY_AFTER)),
    );
  };

  /** Goes on with what an earlier supervisor had begun to deliver to this very launch. */
  #takeOver(inherited: Message[], { typingJob, typingSteps }: DeliveryNotes): void {
    const missing = this.#receipts.stillMissing(inherited);
    const { typed = [], hook = [] } = Object.groupBy(missing, ({ flight }) => flight?.route ?? 'typed');
    if (hook.length > 0) this.#receipts.expect(hook);
    if (typingJob && typed.length > 0) this.#beginTyping(typed, typingJob, typingSteps);
  }

  #work(): void {
    const { terminal } = this.#session;
    if (!this.#typing && !terminal.keys.waiting && this.#outbox.messages.length === 0) return;
    // The session looks again when the frame is finished, and that brings the courier back.
    if (this.#session.midFrame) return;
    const look = this.#session.look();
    this.#continueTyping(look);
    const showsComposer = look.state !== 'blocked' && (look.composer !== 'none' || !this.#session.profile.composer);
    if (terminal.keys.waiting && showsComposer && !this.#typing?.typist.holdsKeys)
      terminal.releaseKeys({ flush: true });
    const open = this.#passGate();
    const obstacle = this.#obstacle(look);
    const waking = open.some((message) => message.wakes);
    if (waking && !obstacle) this.#startTyping(open, look);
    // A delivery that takes a moment is no reason worth a line in the journal.
    if ((waking && !obstacle) || (this.busy && look.state !== 'working')) return;
    for (const message of open) {
      const rides = !message.wakes && !waking;
      this.#outbox.hold(message, rides || !obstacle ? 'it goes with the next prompt or tool call' : obstacle);
    }
  }

  /** The waiting messages that supervision lets go. Nothing overtakes an opening message. */
  #passGate(): Message[] {
    const open: Message[] = [];
    let behindOpening: string | undefined;
    for (const message of this.#outbox.messages) {
      if (message.flight) continue;
      const reason = this.options.gate(message) ?? behindOpening;
      if (reason === undefined) open.push(message);
      else this.#outbox.hold(message, reason);
      if (message.opening) behindOpening = reason;
    }
    return open;
  }

  #obstacle({ state, reason, composer }: Look): string | undefined {
    if (state === 'working') return 'the agent is working';
    if (!isAtRest(state)) return `the agent is ${state}: ${reason}`;
    if (this.#typing || this.#receipts.awaitsTyped) return 'an earlier message is on its way';
    const { keys, pressedAt } = this.#session.terminal;
    const unseenDraft = keys.waiting || (!this.#session.profile.composer && keys.lineIsOpen);
    if (composer !== 'empty' || unseenDraft) return 'there is a draft in the composer';
    if (Date.now() >= pressedAt + TYPING_PAUSE) return undefined;
    this.#wakeAt(pressedAt + TYPING_PAUSE);
    return 'you are typing';
  }

  #startTyping(open: Message[], look: Look): void {
    const { profile, terminal, feed } = this.#session;
    const bracketed = terminal.screen().bracketedPaste;
    const size = bracketed ? MAX_MESSAGE_BYTES / 2 : LINE_BYTES;
    const first = open.find(({ wakes }) => wakes);
    // A command goes alone, and so does each message for a program that may read it as one.
    const stop = open.findIndex((each) => each.asCommand || (!feed && each.wakes && each !== first));
    const batch = first?.asCommand ? [first] : open.filter((each, at) => stop < 0 || at < stop || !each.wakes);
    const marked = feed !== undefined && !first?.asCommand;
    const parcel = this.#dispatch(batch, 'typed', { size, singleLine: !bracketed, stretches: bracketed, marked });
    if (!parcel) return;
    const pastes = first?.asCommand ? [parcel.text] : cutIntoPastes(defuse(parcel.text, profile.input), profile.input);
    if (feed) feed.personTyped = false;
    const ids = parcel.messages.map(({ id }) => id);
    this.#beginTyping(parcel.messages, { ids, pastes, bracketed, strokes: terminal.keys.strokes });
    this.#continueTyping(look);
  }

  #beginTyping(messages: Message[], job: TypingJob, earlier?: TypingNotes['typingSteps']): void {
    this.#typing = { typist: new Typist(this.#session, job, this.poke, earlier), messages, stranded: false };
    this.#session.typing = true;
    this.#wakeAt(Date.now() + SECOND);
  }

  #stopTyping(): void {
    this.#typing?.typist.releaseKeys();
    this.#typing = undefined;
    this.#session.typing = false;
  }

  #continueTyping(look: Look): void {
    if (!this.#typing) return;
    const { typist, messages } = this.#typing;
    const taken = messages.some((each) => this.#receipts.wasPrompted(each) || !this.#outbox.has(each));
    const progress = taken ? ({ step: 'submitted' } as const) : typist.advance(look, this.#wakeAt);
    this.#typing.stranded = progress.step === 'stranded';
    this.#session.typing = !this.#typing.stranded;
    if (progress.step === 'busy') return;
    if (progress.step === 'stranded') {
      for (const message of messages) this.#outbox.hold(message, progress.reason);
      return;
    }
    this.#stopTyping();
    this.#session.feed?.catchUp();
    const unsettled = messages.filter((message) => this.#outbox.has(message));
    if (progress.step === 'submitted') this.#receipts.expect(unsettled);
    else if (progress.step === 'withdrawn') this.#outbox.putBack(unsettled, 'the screen changed before it was typed');
    else if (progress.step === 'failed') this.#outbox.settle(unsettled, 'unconfirmed', { reason: progress.reason });
    else if (progress.byPerson && !this.#session.feed?.legible && !this.#session.feed?.hooked) {
      this.#outbox.settle(unsettled, 'unconfirmed', { reason: 'you sent or erased it before kickmux could' });
    } else this.#outbox.putBack(unsettled, 'the text left the composer unsent; it will be typed again');
  }

  #loadHookReply(): string | undefined {
    const open = this.#passGate();
    if (open.some((message) => message.opening && !canRide(message))) return undefined;
    const { replyLimits } = this.#session;
    const riders = this.#detour.mayRide(open.filter(canRide), replyLimits, Date.now());
    const capacity = { ...replyLimits, size: replyLimits.size - HOOK_HEADING.length, marked: true };
    const parcel = riders.length > 0 ? this.#dispatch(riders, 'hook', capacity) : undefined;
    if (!parcel) return undefined;
    this.#receipts.expect(parcel.messages);
    const ids = this.#outbox.messages.filter(({ flight }) => flight?.route === 'hook').map(({ id }) => id);
    this.#session.terminal.note('inHookReplies' satisfies keyof DeliveryNotes, ids);
    return HOOK_HEADING + parcel.text;
  }

  /** Packs what fits and saves the intent to send it. */
  #dispatch(candidates: Message[], route: Route, capacity: Capacity): Parcel | undefined {
    try {
      const parcel = pack(candidates, capacity, this.options.root);
      const going = this.#outbox.depart(parcel.messages, {
        route,
        conversation: this.#session.feed?.conversation,
      });
      if (going.length === parcel.messages.length) return parcel;
      this.#wakeAt(Date.now() + RETRY_AFTER);
      if (going.some((message) => message.wakes || route === 'hook')) return pack(going, capacity, this.options.root);
      this.#outbox.putBack(going, 'it goes with the next prompt or tool call');
    } catch (error) {
      for (const message of candidates) this.#outbox.hold(message, errorMessage(error).replace(/, \w+ '.*/, ''));
      this.#wakeAt(Date.now() + RETRY_AFTER);
    }
    return undefined;
  }
}
