import { SECOND } from '../../common/duration.ts';
import type { Screen } from '../../protocol/screen.ts';
import { isAtRest, type Observation } from '../activity.ts';
import type { Profile } from '../profile.ts';
import { overflowingText } from './composer.ts';
import { type Detection, detect, type Signals, type TurnFacts } from './detect.ts';
import { withNewPlaceholder, withNewPromptSign } from './disguise.ts';
import { findMatch } from './pattern.ts';
import { parseResetTime } from './reset-time.ts';
import { asShell } from './shell.ts';
import { StatusReports } from './status-report.ts';

/** After this long with no prompt, a CLI is no longer just starting. */
const START_LIMIT = 30 * SECOND;
/** Once a hook has called, a first prompt need stand no longer than this. */
const AFTER_FIRST_HOOK = SECOND;
/** How long a prompt counts as a turn while no signal says so. */
const TURN_GRACE = { adapted: 3 * SECOND, other: 300 };
/** A program with only a `ready:` pattern is working for this long after its last output. */
const RECENT_OUTPUT = 10 * SECOND;

export interface Look extends Observation {
  /** What stands in the composer, or, for a program with no drawn composer, all text up to the cursor. */
  typed: string;
  /** `typed` is only the end of what stands there. */
  scrolled?: boolean;
  /** The key that leaves a limit dialog which does not say when the limit ends. */
  leaveKey?: string;
  /** When this could change with no new output. */
  expiresAt?: number;
}

/** What the screen alone would not tell a new observer of a running launch. */
export interface ObserverMemory {
  turn: TurnFacts;
  started: boolean;
  composerSeen: boolean;
  /** The profile as the screen has amended it. */
  learnt?: Profile;
  limit?: { reason: string; resetAt: number | undefined };
}

/** Adds time to detection: start-up, the first moments of a turn, and the reset time as it was first read. */
export class Observer {
  readonly #reports = new StatusReports();
  #turn: TurnFacts = {};
  #turnBeganAt = 0;
  #started = false;
  #promptSince: number | undefined;
  #firstHookAt = Number.POSITIVE_INFINITY;
  #limit: { reason: string; resetAt: number | undefined } | undefined;
  #composerSeen = false;
  #learnt: Profile | undefined;
  private profile: Profile;
  private readonly startedAt: number;
  private readonly timeZone: string | undefined;

  constructor(profile: Profile, startedAt: number, timeZone?: string) {
    this.profile = profile;
    this.startedAt = startedAt;
    this.timeZone = timeZone;
  }

  get memory(): ObserverMemory {
    const turn = { ...this.#turn, beginning: undefined };
    return { turn, started: this.#started, composerSeen: this.#composerSeen, learnt: this.#learnt, limit: this.#limit };
  }

  recall({ turn, started, composerSeen, learnt, limit }: ObserverMemory): void {
    this.#learnt = learnt;
    this.profile = learnt ?? this.profile;
    this.#turn = turn;
    this.#started = started;
    this.#composerSeen = composerSeen;
    this.#limit = limit;
  }

  takeReport(payload: string): void {
    const before = this.#reports.main;
    this.#reports.take(payload);
    if (this.#reports.main !== before) this.#turn.beginning = false;
  }

  takeHookCall(now: number): void {
    this.#firstHookAt = Math.min(this.#firstHookAt, now);
  }

  takeTurn(facts: TurnFacts, now: number): void {
    this.#turn = { ...facts };
    if (!facts.beginning) return;
    this.#turnBeganAt = now;
    this.#limit = undefined;
  }

  look(screen: Screen, now: number, lastOutputAt: number): Look {
    const graceEnds = this.#turnBeganAt + TURN_GRACE[this.profile.adapter ? 'adapted' : 'other'];
    const signals = { screen, reports: this.#reports, turn: this.#turn };
    if (this.#turn.beginning) {
      const { state } = detect(this.profile, { ...signals, turn: {} });
      this.#turn.beginning = now < graceEnds && state !== 'working' && state !== 'blocked';
    }
    const detection = this.#detect(signals);
    const { state, signal, reason, composer, selfResumes, limitDialog, cure } = detection;
    const shape = this.profile.composer;
    const look: Look = {
      state,
      signal,
      reason,
      composer: composer ? (composer.text || composer.scrolled ? 'draft' : 'empty') : 'none',
      resetAt: this.#resetAt(detection, now),
      selfResumes: selfResumes || undefined,
      limitDialog,
      cure,
      typed: shape
        ? (composer?.text ?? overflowingText(screen, shape))
        : screen.lines.slice(0, screen.cursor.y + 1).join('\n'),
      scrolled: composer?.scrolled,
      expiresAt: this.#turn.beginning ? graceEnds : undefined,
    };
    if (limitDialog && look.resetAt === undefined) look.leaveKey = this.#leaveKey(detection);
    const startsAt = this.#startsAt(detection, now);
    if (now < startsAt) return { ...look, state: 'starting', reason: 'no prompt yet', expiresAt: startsAt };
    this.#started ||= isAtRest(state);
    const quietAt = lastOutputAt + RECENT_OUTPUT;
    if (state !== 'unknown' || !this.profile.ready || now >= quietAt) return look;
    return { ...look, state: 'working', reason: 'it is writing, and shows no prompt', expiresAt: quietAt };
  }

  #detect(signals: Signals): Detection {
    const detection = asShell(this.profile, signals.screen, detect(this.profile, signals));
    const { state, composer } = detection;
    const atRest = ['idle', 'done'].includes(this.#reports.main?.state ?? '');
    // Only the first composer can be trusted to hold nothing that was typed.
    const firstText = this.#composerSeen ? undefined : composer?.text;
    const learnt =
      state === 'unknown' && signals.screen.bracketedPaste
        ? withNewPromptSign(this.profile, signals.screen, atRest)
        : firstText && withNewPlaceholder(this.profile, signals.screen, firstText);
    // A frame may be read before its cursor is in place, so the chance lasts until the CLI has started.
    this.#composerSeen ||= this.#started || Boolean(learnt) || composer?.text === '';
    if (!learnt) return detection;
    this.profile = learnt;
    this.#learnt = learnt;
    return detect(learnt, signals);
  }

  /** The match ends in the choice, whose number is its key. */
  #leaveKey({ banner = '' }: Detection): string | undefined {
    const choice = this.profile.leaveLimit && findMatch(this.profile.leaveLimit, banner);
    return choice ? banner.slice(choice.start, choice.end).match(/\d(?=\D*$)/)?.[0] : undefined;
  }

  /** A first prompt must stay a while, unless the CLI vouches for it: start-up dialogs can come after it. */
  #startsAt({ state }: Detection, now: number): number {
    if (this.#started) return 0;
    this.#promptSince = isAtRest(state) ? (this.#promptSince ?? now) : undefined;
    if (this.#promptSince !== undefined) {
      const vouchedAt = this.#reports.main ? 0 : Math.max(this.#promptSince, this.#firstHookAt) + AFTER_FIRST_HOOK;
      return Math.min(vouchedAt, this.#promptSince + this.profile.input.startup);
    }
    if (state !== 'unknown') return 0;
    return this.startedAt + (this.profile.composer || this.profile.ready ? START_LIMIT : SECOND);
  }

  /** A banner outlives the limit, and read again later its "3pm" would mean tomorrow. */
  #resetAt({ state, reason, limitDialog, banner = '' }: Detection, now: number): number | undefined {
    if (state !== 'limited' && !limitDialog) return undefined;
    if (this.#limit?.reason !== reason || this.#limit.resetAt === undefined) {
      this.#limit = { reason, resetAt: parseResetTime(banner, now, this.timeZone) };
    }
    return this.#limit.resetAt;
  }
}
