import { formatDuration, MINUTE, SECOND } from '../../common/duration.ts';
import { type ProgressSnapshot, SAMPLE_WORK, snapshotSince, streak } from './progress.ts';
import { backOff, type Decision, type Rule, type RuleFacts } from './rule.ts';

const STORM_WINDOW = 10 * MINUTE;
const MAX_REVIVALS_IN_WINDOW = 5;
/** Ends a crash loop that is too slow for the window. */
const MAX_REVIVALS_WITHOUT_PROGRESS = 10;

interface ReviveState {
  revivedAt: number[];
  /** Crashes since the last progress, and how things stood at the last one. */
  crashes: number;
  seen: ProgressSnapshot | null;
}

/** Decides what an ended process means: finished work, a crash to recover from, or the end. */
export const revive: Rule<ReviveState> = {
  initial: { revivedAt: [], crashes: 0, seen: null },
  forgetsOn: ['person'],
  decide(facts: RuleFacts, state: ReviveState, now: number): Decision<ReviveState> {
    const { exit } = facts;
    if (!exit || facts.retired || facts.checking || facts.hold) return {};
    const finished = exit.finished && !exit.checkFailed;
    // One that waits for the person's answer needs a process to hear it.
    const awaitsAnswer = facts.mark?.kind === 'blocked' && !finished;
    if (exit.byPerson || (facts.mark && !awaitsAnswer)) return { actions: [{ do: 'retire' }] };
    if (exit.code === 0 && !facts.automode && !exit.checkFailed) return { actions: [{ do: 'retire' }] };
    if (finished) return { actions: [{ do: 'check', claim: 'it exited with code 0' }] };
    if (!facts.revivable) return { actions: [{ do: 'retire' }] };
    if (facts.paused) return {};

    const reason = exit.checkFailed ? 'it exited, but the done check failed' : `it ${exit.reason}`;
    const recent = state.revivedAt.filter((at) => at > facts.since - STORM_WINDOW);
    if (recent.length >= MAX_REVIVALS_IN_WINDOW) {
      return {
        actions: [
          { do: 'stall', reason: `${reason} after ${recent.length} restarts in ${formatDuration(STORM_WINDOW)}` },
        ],
      };
    }
    const seen = snapshotSince(facts, facts.since);
    if (!seen) return SAMPLE_WORK;
    const crashes = streak(state.crashes, state.seen, seen);
    if (crashes > MAX_REVIVALS_WITHOUT_PROGRESS)
      return { actions: [{ do: 'stall', reason: `${reason} after ${state.crashes} restarts with no progress` }] };
    const at = facts.since + backOff(SECOND / 2, recent.length, MINUTE);
    if (now < at) return { upcoming: { what: 'revive', from: facts.since, at } };
    return { state: { revivedAt: [...recent, now], crashes, seen }, actions: [{ do: 'revive', reason }] };
  },
};
