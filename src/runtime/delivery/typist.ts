import { isAtRest } from '../../clis/activity.ts';
import type { Look } from '../../clis/detect/observer.ts';
import { matches } from '../../clis/detect/pattern.ts';
import type { AgentSession } from '../../clis/session.ts';
import { SECOND } from '../../common/duration.ts';
import type { Keyboard } from './keyboard.ts';

/** The person's keys wait no longer than this for any one step. */
const KEYS_WAIT = 2 * SECOND;
const ECHO_LIMIT = 30 * SECOND;
/** A composer that stays empty this long after a dialog has lost the paste. */
const LOST_AFTER = SECOND;
/** How long the text must stand unchanged after an Enter before the next one. Then it is left to the person. */
const ENTER_AGAIN_AFTER = [SECOND, 2 * SECOND, 4 * SECOND];
/** So much of the end of the text must show for the whole to have gone in. */
const TAIL = 24;

export type Progress =
  | { step: 'busy' }
  /** The text is in the composer, and cannot be submitted now. */
  | { step: 'stranded'; reason: string }
  /** The text left the composer after kickmux's Enter. */
  | { step: 'submitted' }
  /** The text is gone, and kickmux sent no Enter. */
  | { step: 'vanished'; byPerson: boolean }
  | { step: 'failed'; reason: string };

/** Wrapping changes the spaces, and terminals differ on marks and on what joins an emoji. */
function squash(text: string): string {
  return text.normalize().replace(/[\s\p{M}\p{Cf}]/gu, '');
}

/** Types one text: paste, see the echo, wait, look again, Enter. Each key goes out in the same tick as a fresh look. */
export class Typist {
  enters = 0;
  readonly #strokesAtStart: number;
  #sent = 0;
  #tail = '';
  #actedAt = Date.now();
  /** The composer as it looked with all that has been pasted, and since when. */
  #echo: { text: string; at: number } | undefined;
  #interrupted = false;
  #emptySince: number | undefined;
  private readonly session: AgentSession;
  private readonly keyboard: Keyboard;
  private readonly pastes: string[];
  private readonly bracketed: boolean;

  constructor(session: AgentSession, keyboard: Keyboard, pastes: string[], bracketed: boolean) {
    this.session = session;
    this.keyboard = keyboard;
    this.pastes = pastes;
    this.bracketed = bracketed;
    this.#strokesAtStart = keyboard.strokes;
    this.#paste();
  }

  /** Takes the next step that is safe. `wakeAt` asks for another call, should the screen not change before. */
  advance(look: Look, wakeAt: (time: number) => void): Progress {
    const now = Date.now();
    const touched = this.keyboard.strokes !== this.#strokesAtStart;
    const typed = squash(look.typed);
    const intact = touched ? this.#isUnchanged(look, typed) : this.#endsInPaste(look, typed);
    const due = (time: number): boolean => {
      if (now < time) wakeAt(time);
      return now >= time;
    };
    if (due(this.#actedAt + KEYS_WAIT)) this.keyboard.release();
    const drawn = this.session.profile.composer !== undefined;
    // A long paste can hide the prompt, and then its own echo stands for it.
    const hidesPrompt = drawn ? look.state === 'unknown' : look.signal === 'screen' && look.state !== 'blocked';
    const atRest = isAtRest(look.state) || (intact && hidesPrompt);
    const redrawing = drawn && look.state === 'unknown' && !intact && now < this.#actedAt + KEYS_WAIT;

    if (redrawing) return { step: 'busy' };
    if (this.enters > 0 && !intact) return { step: 'submitted' };
    if (!atRest && (drawn || !hidesPrompt)) {
      // A CLI may begin the turn before it redraws the composer.
      if (this.enters > 0 && look.state !== 'blocked') return { step: 'busy' };
      this.#interrupted = true;
      this.#emptySince = undefined;
      this.keyboard.release();
      return { step: 'stranded', reason: `typed but not submitted: the agent became ${look.state}` };
    }
    if (!intact) return this.#withoutEcho(look, touched, due);

    this.#emptySince = undefined;
    if (this.#echo?.text !== typed) this.#echo = { text: typed, at: now };
    if (touched && !due(this.keyboard.typingUntil)) return { step: 'stranded', reason: 'you are typing' };
    if (this.#sent < this.pastes.length) this.#paste();
    else if (this.enters === 0) {
      if (due(this.#echo.at + (this.session.profile.input.delay ?? 0))) this.#enter();
    } else if (due(this.#actedAt + (ENTER_AGAIN_AFTER[this.enters - 1] ?? 0))) {
      // Where only the cursor's line is known, text that stays there may have been taken all the same.
      if (!drawn || this.enters === ENTER_AGAIN_AFTER.length)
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
    const pasted = this.session.profile.composer?.pasted;
    if (look.scrolled && this.#tail.endsWith(typed)) return true;
    if (typed === '') return false;
    return typed.endsWith(this.#tail) || (pasted !== undefined && matches(`(?:${pasted})\\z`, look.typed));
  }

  /** Once the person has pressed keys, the composer must be exactly as kickmux left it. */
  #isUnchanged({ scrolled }: Look, typed: string): boolean {
    const pasted = squash(this.pastes.slice(0, this.#sent).join(''));
    return typed === this.#echo?.text || (scrolled && typed ? pasted.endsWith(typed) : typed === pasted);
  }

  #paste(): void {
    const text = this.pastes[this.#sent++] ?? '';
    this.#tail = (this.#tail + squash(text.slice(-40 * TAIL))).slice(-TAIL);
    this.#echo = undefined;
    this.#write(this.bracketed ? `\x1b[200~${text}\x1b[201~` : text);
  }

  #enter(): void {
    this.enters++;
    this.#write(this.session.profile.input.submit);
    this.session.expectTurn();
  }

  #write(keys: string): void {
    this.keyboard.hold();
    this.#actedAt = Date.now();
    this.session.terminal.write(keys);
  }
}
