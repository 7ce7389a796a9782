import { firstLine } from '../../common/text.ts';
import type { Repetition } from '../work/repetition.ts';
import { SAMPLE_WORK, snapshotSince } from './progress.ts';
import { type Action, type Decision, note, type Rule, type RuleFacts, whyNotWake } from './rule.ts';

/** In 273 real conversations, no call came four times in twenty with the same result. */
const FIRST_STRIKE_AT = 4;
/** The next call may have done its work before the first look at the tree, so only the one after it must show. */
const REPEATS_BETWEEN_LOOKS = 2;
const REPEATS_BETWEEN_STRIKES = 4;

interface LoopState {
  /** Since the last progress: 1 once it was told, 2 once it was interrupted, 3 once it was stalled. */
  strikes: number;
  progress: number | null;
  /** The repetition that is being watched, the count at which it is judged next, and when it got there. */
  watched: number | null;
  judgeAt: number;
  reachedAt: number | null;
}

/** The same call with the same result, again and again in one turn: the agent is told, interrupted, then stalled. */
export const loop: Rule<LoopState> = {
  initial: { strikes: 0, progress: null, watched: null, judgeAt: 0, reachedAt: null },
  forgetsOn: ['person'],
  decide(facts: RuleFacts, state: LoopState, now: number): Decision<LoopState> {
    const { repetition } = facts;
    if (
      !repetition ||
      facts.state !== 'working' ||
      facts.paused ||
      repetition.times < FIRST_STRIKE_AT - REPEATS_BETWEEN_LOOKS
    )
      return {};
    // A slow call may be how it waits for a build.
    const patientUntil = repetition.slow ? repetition.since + facts.config.kick.waiting : 0;
    if (now < patientUntil) return { deadline: patientUntil };
    const isNew = state.watched !== repetition.since;
    if (!isNew && repetition.times < state.judgeAt) return {};
    if (state.reachedAt === null) return { state: { ...state, reachedAt: now } };

    // The same command can do new work each time, as one that appends to a file does.
    const progress = snapshotSince(facts, state.reachedAt)?.progress;
    if (progress === undefined) return SAMPLE_WORK;
    const strikes = progress === state.progress ? state.strikes : 0;
    const next = { strikes, progress, watched: repetition.since, reachedAt: null };
    if (isNew) return { state: { ...next, judgeAt: repetition.times + REPEATS_BETWEEN_LOOKS } };
    const judgeAt = repetition.times + REPEATS_BETWEEN_STRIKES;
    if (progress !== state.progress) return { state: { ...next, judgeAt } };
    return { state: { ...next, judgeAt, strikes: strikes + 1 }, actions: strike(facts, repetition, strikes + 1) };
  },
};

function strike(facts: RuleFacts, { summary, times }: Repetition, strikes: number): Action[] {
  const reason = `it ran the same call ${times} times with the same result: ${summary}`;
  const advice = `You have run \`${firstLine(summary)}\` ${times} times with the same result. Running it again will change nothing. Think about why, and do something different. If you are waiting for something, use \`sleep\` between looks.`;
  if (strikes === 1) return [note('loop.told', reason), { do: 'send', kind: 'loop', text: advice, wakes: false }];
  if (strikes === 2) {
    const text = `Your turn was interrupted, because it was going round in a loop. ${advice}`;
    return [
      note('loop.interrupted', reason),
      { do: 'interrupt' },
      { do: 'send', kind: 'resume', text, wakes: !whyNotWake(facts) },
    ];
  }
  const stop = `it is in a loop: ${reason}`;
  // A CLI that Esc does not stop loses its process.
  return strikes === 3 ? [{ do: 'stall', reason: stop }, { do: 'interrupt' }] : [{ do: 'handOver', reason, stop }];
}
