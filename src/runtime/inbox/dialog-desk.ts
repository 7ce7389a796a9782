import type { DialogHooks } from '../../clis/dialog-hooks.ts';
import { SECOND } from '../../common/duration.ts';
import { UserError } from '../../common/errors.ts';
import { randomId } from '../../common/ids.ts';
import { shellWord } from '../../common/text.ts';
import { answersFor, type DialogAnswer, moveFor } from '../../core/dialogs/answer.ts';
import { GONE } from '../../core/dialogs/binding.ts';
import type { DialogRequest, Ruling } from '../../core/dialogs/dialog.ts';
import {
  announce,
  CLOSES_WITHIN,
  type Dialogs,
  markAnswered,
  NO_DIALOGS,
  nextReview,
  type OpenDialog,
  observe,
  type Sight,
  toolFinished,
  withdraw,
} from '../../core/dialogs/watch.ts';
import type { InboxItem } from '../../protocol/inbox.ts';

/** How long an answer waits for the keyboard and the screen to come to rest. */
const PATIENCE = 3 * SECOND;
const LOOK_AGAIN_AFTER = 20;
const HINTS = { allow: '--allow', deny: '--deny [REASON]', reply: '"YOUR ANSWER"' };

export interface DeskPorts {
  hooks: DialogHooks | undefined;
  /** Undefined while the CLI is drawing a frame. */
  look(): Sight | undefined;
  /** Types the key, unless the screen has changed or the person has typed since the latest look. */
  press(key: string): Promise<boolean>;
  changed(open: OpenDialog | undefined): void;
}

export interface Answered {
  dialog: OpenDialog;
  /** A key carries no words, so the agent has yet to be told. */
  byKey: boolean;
  /** Whether the dialog then leaves the screen. */
  closes: Promise<boolean>;
}

/** One launch's dialogs: holds the hooks that wait beside them, and carries answers out. core/dialogs decides. */
export class DialogDesk {
  /** No id of another launch, or of this one under another supervisor, names a dialog here. */
  readonly #prefix = randomId(3);
  readonly #held = new Map<number, (ruling?: Ruling) => void>();
  readonly #ports: DeskPorts;
  #dialogs: Dialogs = NO_DIALOGS;
  #calls = 0;
  #answering: Promise<unknown> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #ended = false;

  constructor(ports: DeskPorts) {
    this.#ports = ports;
  }

  /** Nothing is known that a look at a screen with no dialog could change. */
  get isIdle(): boolean {
    return !this.inHand && !this.#dialogs.unheld && this.#dialogs.announced.length === 0;
  }

  /** The dialog on the screen is open to answers, or has just had one. */
  get inHand(): boolean {
    return this.#dialogs.open !== undefined || this.#dialogs.answered !== undefined;
  }

  /** Waits a moment for the person's latest key to show, so that the id which is then listed will last. */
  async settled(): Promise<void> {
    if (this.inHand) this.review();
    for (const giveUpAt = Date.now() + CLOSES_WITHIN; this.#dialogs.open?.unsureUntil && Date.now() < giveUpAt;)
      await pause();
  }

  idOf({ serial }: OpenDialog): string {
    return `${this.#prefix}-${serial}`;
  }

  item(agent: string): InboxItem | undefined {
    const { open } = this.#dialogs;
    if (!open) return undefined;
    const { kind, since, title, text } = open;
    const answers = answersFor(open);
    const hinted = answers.filter((type) => type !== 'reply' || kind === 'question');
    const commands = hinted.map((type) => `kickmux answer ${shellWord(agent)} ${HINTS[type]}`);
    if (kind !== 'question' && !answers.includes('allow')) commands.push('kickmux  # to allow it, in its pane');
    return { id: this.idOf(open), kind, agent, since, title, text, answers, commands };
  }

  /** Promises the hook's reply if the call is to be held. */
  takeHook(payload: unknown, dropped: AbortSignal): Promise<object> | undefined {
    const request = this.#read(payload);
    const sight = request && this.#ports.look();
    if (!request || this.#ended) return undefined;
    const reply = dropped.aborted ? undefined : this.#ports.hooks?.reply;
    const call = ++this.#calls;
    const { promise, resolve } = Promise.withResolvers<object>();
    if (reply) {
      this.#held.set(call, (ruling) => resolve(ruling ? reply(payload, ruling) : {}));
      dropped.addEventListener('abort', () => this.review(withdraw(this.#dialogs, call)));
    }
    const strokes = sight?.strokes.version ?? this.#dialogs.open?.strokes ?? 0;
    this.review(announce(this.#dialogs, { call, request, held: reply !== undefined, at: Date.now(), strokes }));
    return reply && promise;
  }

  toolFinished(): void {
    this.#dialogs = toolFinished(this.#dialogs);
  }

  review(dialogs: Dialogs = this.#dialogs): Sight | undefined {
    if (this.#ended) return undefined;
    const now = Date.now();
    const sight = this.#ports.look();
    this.#become(sight ? observe(dialogs, sight, now) : dialogs);
    clearTimeout(this.#timer);
    const next = sight ? nextReview(this.#dialogs, now) : now + LOOK_AGAIN_AFTER;
    if (next !== undefined) this.#timer = setTimeout(() => this.review(), next - now);
    return sight;
  }

  /** Answers are taken one at a time, and each only if `id` still names what is open. */
  answer(id: string, answer: DialogAnswer): Promise<Answered> {
    const serial = id.startsWith(`${this.#prefix}-`) ? Number(id.slice(this.#prefix.length + 1)) : 0;
    const answered = this.#answering.then(() => this.#carryOut(serial, answer));
    this.#answering = answered.catch(() => {});
    return answered;
  }

  end(): void {
    this.#ended = true;
    clearTimeout(this.#timer);
    this.#become(NO_DIALOGS);
  }

  async #carryOut(serial: number, answer: DialogAnswer): Promise<Answered> {
    for (const giveUpAt = Date.now() + PATIENCE; Date.now() < giveUpAt; await pause()) {
      const sight = this.review();
      const dialog = this.#dialogs.open;
      if (!dialog) throw new UserError(GONE);
      const move = sight && moveFor(this.#dialogs, sight, serial, answer, Date.now());
      if (!sight || !move || move.do === 'wait') continue;
      if (move.do === 'nothing') throw new UserError(GONE);
      if (move.do === 'rule') this.#held.get(move.call)?.(move.ruling);
      else if (!(await this.#ports.press(move.key))) continue;
      this.review(markAnswered(this.#dialogs, sight, dialog.call, Date.now()));
      return { dialog, byKey: move.do === 'press', closes: this.#closes() };
    }
    throw new UserError('someone is typing in its pane, or its screen does not come to rest, so nothing was done');
  }

  async #closes(): Promise<boolean> {
    const { answered } = this.#dialogs;
    const stays = (): boolean => answered !== undefined && this.#dialogs.answered === answered;
    for (const giveUpAt = Date.now() + CLOSES_WITHIN; stays() && Date.now() < giveUpAt;) await pause();
    return !stays();
  }

  #read(payload: unknown): DialogRequest | undefined {
    try {
      const request = this.#ports.hooks?.read(payload);
      // A tool that is not the CLI's own may have an input of a known name and another type.
      return typeof request?.text === 'string' ? request : undefined;
    } catch {
      // The screen still tells of the dialog.
      return undefined;
    }
  }

  #become(dialogs: Dialogs): void {
    const before = this.#dialogs.open;
    this.#dialogs = dialogs;
    for (const [call, release] of this.#held) {
      if (dialogs.announced.some((each) => each.call === call)) continue;
      this.#held.delete(call);
      release();
    }
    if (dialogs.open !== before) this.#ports.changed(dialogs.open);
  }
}

function pause(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, LOOK_AGAIN_AFTER));
}
