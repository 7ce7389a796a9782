import { isAtRest } from '../../clis/activity.ts';
import type { Look } from '../../clis/detect/observer.ts';
import { findMatch } from '../../clis/detect/pattern.ts';
import type { AgentSession } from '../../clis/session.ts';
import { SECOND } from '../../common/duration.ts';

/** The person's keys wait no longer than this for any one step. */
const KEYS_WAIT = 2 * SECOND;
/** The host ends the wait by itself after this long, should the supervisor be stuck or gone. */
const LEASE = KEYS_WAIT + SECOND;
/** A person who pressed a key this recently is still typing. */
export const TYPING_PAUSE: number = 2 * SECOND;
const ECHO_LIMIT = 30 * SECOND;
/** A composer that stays empty this long after a dialog has lost the paste. */
const LOST_AFTER = SECOND;
/** How long the text must stand unchanged after an Enter before the next one. Then it is left to the person. */
const ENTER_AGAIN_AFTER = [SECOND, 2 * SECOND, 4 * SECOND];
/** So much of the end of the text must show for the whole to have gone in. */
const TAIL = 24;

export type Progress =
  | { step: 'busy' }
  /** The screen changed before anything was typed. */
  | { step: 'withdrawn' }
  /** The text is in the composer, and cannot be submitted now. */
  | { step: 'stranded'; reason: string }
  /** The text left the composer after kickmux's Enter. */
  | { step: 'submitted' }
  /** The text is gone, and kickmux sent no Enter. */
  | { step: 'vanished'; byPerson: boolean }
  | { step: 'failed'; reason: string };

export interface TypingJob {
  /** Of its messages. */
  ids: string[];
  pastes: string[];
  bracketed: boolean;
  /** The person's strokes so far, when the job began. */
  strokes: number;
}

/** The host keeps these in the same step as it types, so the next supervisor knows exactly what went in. */
export interface TypingNotes {
  typingJob?: TypingJob;
  typingSteps?: { pastes: number; enters: number };
}

/** Wrapping changes the spaces, and terminals differ on marks and on what joins an emoji. */
function squash(text: string): string {
  return text.normalize().replace(/[\s\p{M}\p{Cf}]/gu, '');
}

/** Types one text: paste, see the echo, wait, look again, Enter. The host types a key only at the screen that was seen. */
export class Typist {
  #sent: number;
  #enters: number;
  /** What the host has been asked to type, and has not answered for. */
  #asked: 'paste' | 'enter' | undefined;
  #holdsKeys = false;
  #tail: string;
  #actedAt = Date.now();
  /** The composer as it looked with all that has been pasted, and since when. */
  #echo: { text: string; at: number } | undefined;
  #interrupted: boolean;
  #emptySince: number | undefined;
  private readonly session: AgentSession;
  private readonly job: TypingJob;
  private readonly onAnswer: () => void;

  /** `onAnswer` asks for `advance`. `earlier` is what a former supervisor typed of the job. */
  constructor(session: AgentSession, job: TypingJob, onAnswer: () => void, earlier?: TypingNotes['typingSteps']) {
    this.session = session;
    this.job = job;
    this.onAnswer = onAnswer;
    this.#sent = earlier?.pastes ?? 0;
    this.#enters = earlier?.enters ?? 0;
    this.#tail = this.#tailOfPasted();
    this.#interrupted = earlier !== undefined;
  }

  get mayHaveEntered(): boolean {
    return this.#enters > 0 || this.#asked === 'enter';
  }

  /** The person's keys are waiting for its next step. */
  get holdsKeys(): boolean {
    return this.#holdsKeys || this.#asked !== undefined;
  }

  releaseKeys(): void {
    if (this.holdsKeys) this.session.terminal.releaseKeys({ flush: false });
    this.#holdsKeys = false;
  }

  /** Takes the next step that is safe. `wakeAt` asks for another call, should the screen not change before. */
  advance(look: Look, wakeAt: (time: number) => void): Progress {
    if (this.#asked) return { step: 'busy' };
    const now = Date.now();
    const { keys, pressedAt } = this.session.terminal;
    const touched = keys.strokes !== this.job.strokes;
    if (this.#sent === 0) {
      if (touched || !isAtRest(look.state) || look.composer !== 'empty') return { step: 'withdrawn' };
      this.#paste();
      return { step: 'busy' };
    }
    const typed = squash(look.typed);
    const intact = touched ? this.#isUnchanged(look, typed) : this.#endsInPaste(look, typed);
    const due = (time: number): boolean => {
      if (now < time) wakeAt(time);
      return now >= time;
    };
    if (due(this.#actedAt + KEYS_WAIT)) this.releaseKeys();
    const drawn = this.session.profile.composer !== undefined;
    // A long paste can hide the prompt, and then its own echo stands for it.
    const hidesPrompt = drawn ? look.state === 'unknown' : look.signal === 'screen' && look.state !== 'blocked';
    const atRest = isAtRest(look.state) || (intact && hidesPrompt);
    const redrawing = drawn && look.state === 'unknown' && !intact && now < this.#actedAt + KEYS_WAIT;

    if (redrawing) return { step: 'busy' };
    if (this.#enters > 0 && !intact) return { step: 'submitted' };
    if (!atRest && (drawn || !hidesPrompt)) {
      // A CLI may begin the turn before it redraws the composer.
      if (this.#enters > 0 && look.state !== 'blocked') return { step: 'busy' };
      this.#interrupted = true;
      this.#emptySince = undefined;
      this.releaseKeys();
      return { step: 'stranded', reason: `typed but not submitted: the agent became ${look.state}` };
    }
    if (!intact) return this.#withoutEcho(look, touched, due);

    this.#emptySince = undefined;
    if (this.#echo?.text !== typed) this.#echo = { text: typed, at: now };
    if (touched && !due(pressedAt + TYPING_PAUSE)) return { step: 'stranded', reason: 'you are typing' };
    if (this.#sent < this.job.pastes.length) this.#paste();
    else if (this.#enters === 0) {
      if (due(this.#echo.at + (this.session.profile.input.delay ?? 0))) this.#enter();
    } else if (due(this.#actedAt + (ENTER_AGAIN_AFTER[this.#enters - 1] ?? 0))) {
      // Where only the cursor's line is known, text that stays there may have been taken all the same.
      if (!drawn || this.#enters === ENTER_AGAIN_AFTER.length)
        return { step: 'failed', reason: 'Enter did not submit it' };
      this.#enter();
    }
    wakeAt(now + SECOND);
    return { step: 'busy' };
  }

  #withoutEcho(look: Look, touched: boolean, due: (time: number) => boolean): Progress {
    const disturbed = this.#interrupted || touched || this.#echo !== undefined;
    if (look.composer === 'empty' && disturbed) {
      this.#emptySince ??= Date.now();
      return due(this.#emptySince + LOST_AFTER) ? { step: 'vanished', byPerson: touched } : { step: 'busy' };
    }
    this.#emptySince = undefined;
    if (touched) return { step: 'stranded', reason: 'typed but not submitted: you have edited it' };
    return due(this.#actedAt + ECHO_LIMIT) ? { step: 'failed', reason: 'the text never showed' } : { step: 'busy' };
  }

  #endsInPaste(look: Look, typed: string): boolean {
    const { pasted, scrolled } = this.session.profile.composer ?? {};
    const { pastes } = this.job;
    if (look.scrolled && this.#tail.endsWith(typed)) return true;
    if (typed !== '' && typed.endsWith(this.#tail)) return true;
    // Less than the tail is in sight after a placeholder, or where a composer shows only its last rows and they are short.
    const placeholder = pasted === undefined ? undefined : findMatch(`(?s:.*)(?:${pasted})`, look.typed);
    const inSight = squash(look.typed.slice(placeholder?.end));
    if (placeholder && inSight === '') return true;
    const mayBeBlank = scrolled === undefined && this.#sent < pastes.length && !this.#interrupted;
    return (
      isAtRest(look.state) &&
      (inSight !== '' || mayBeBlank) &&
      this.#tail.endsWith(inSight) &&
      inSight.endsWith(squash(pastes[this.#sent - 1] ?? ''))
    );
  }

  /** Once the person has pressed keys, the composer must be exactly as kickmux left it. */
  #isUnchanged({ scrolled }: Look, typed: string): boolean {
    const pasted = squash(this.job.pastes.slice(0, this.#sent).join(''));
    return typed === this.#echo?.text || (scrolled && typed ? pasted.endsWith(typed) : typed === pasted);
  }

  #tailOfPasted(): string {
    const lastPastes = this.job.pastes.slice(Math.max(0, this.#sent - TAIL), this.#sent);
    return squash(lastPastes.join('').slice(-40 * TAIL)).slice(-TAIL);
  }

  #paste(): void {
    const { pastes, bracketed } = this.job;
    const text = pastes[this.#sent] ?? '';
    this.#type('paste', bracketed ? `\x1b[200~${text}\x1b[201~` : text, () => {
      this.#sent++;
      this.#tail = this.#tailOfPasted();
      this.#echo = undefined;
    });
  }

  #enter(): void {
    this.#type('enter', this.session.profile.input.submit, () => {
      this.#enters++;
      this.session.expectTurn();
    });
  }

  /** After a refusal nothing has changed here, and the next `advance` decides again from the new screen. */
  #type(what: 'paste' | 'enter', keys: string, onTyped: () => void): void {
    this.#asked = what;
    const notes = {
      typingJob: this.#sent === 0 ? this.job : undefined,
      typingSteps: { pastes: this.#sent + Number(what === 'paste'), enters: this.#enters + Number(what === 'enter') },
    } satisfies TypingNotes;
    const onAnswer = (typed: boolean): void => {
      this.#asked = undefined;
      if (typed) {
        this.#holdsKeys = true;
        this.#actedAt = Date.now();
        onTyped();
      }
      this.onAnswer();
    };
    void this.session.terminal.writeIfUnchanged(keys, { lease: LEASE, notes, onAnswer });
  }
}
