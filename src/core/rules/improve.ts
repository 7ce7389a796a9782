import { HOUR, MINUTE } from '../../common/duration.ts';
import type { Schedule } from '../../config/schema.ts';
import { type Action, type Decision, type Facts, type Rule, type RuleFacts, turnIsOver, whyNotWake } from './rule.ts';
import { countdown, nextPeriod, type Period, stillHolds } from './schedule.ts';

const DEFAULT_SCHEDULE: Schedule = { every: 3 * HOUR };
/** How long one agent may keep others that share a skill from their own cycle. */
const LONGEST_CYCLE = 15 * MINUTE;
/** No fact of this agent changes when another one's cycle ends. */
const LOOK_AGAIN_AFTER = MINUTE / 2;

export interface ImproveState {
  period: Period | null;
  /** When the cycle that is still open began. */
  openSince: number | null;
  /** Its request has yet to reach the agent. */
  queued: boolean;
}

/** Asks for learned tactics. Agents take turns, so that no two cycles run on one skill at once. */
export const improve: Rule<ImproveState> = {
  initial: { period: null, openSince: null, queued: false },
  forgetsOn: [],
  decide(facts: RuleFacts, state: ImproveState, now: number): Decision<ImproveState> {
    if (state.openSince !== null) return close(facts, state, state.openSince, now);
    const schedule = facts.config.improve ?? (facts.automode && DEFAULT_SCHEDULE);
    if (!schedule || facts.config.skills.length === 0 || facts.state === 'exited' || facts.paused || facts.mark)
      return {};
    if (!stillHolds(state.period, schedule, facts, now)) {
      // First runs spread over one period around the first full one, which staggers all that follow.
      const stretch = facts.improvePhase <= 0.5 ? 1 + facts.improvePhase : facts.improvePhase;
      return { state: { ...state, period: nextPeriod(schedule, facts, now, stretch) } };
    }
    const upcoming = countdown('improve', state.period, facts);
    if (now < upcoming.at) return { upcoming };
    const reachable = facts.state === 'working' || (turnIsOver(facts.state) && !whyNotWake(facts) && !facts.checking);
    if (!reachable || facts.hold) return { upcoming };
    if (facts.skillsInUse) return { upcoming, deadline: now + LOOK_AGAIN_AFTER };
    return {
      state: { period: nextPeriod(schedule, facts, now), openSince: now, queued: true },
      actions: [{ do: 'improve' }],
    };
  },
};

function close(facts: Facts, state: ImproveState, openSince: number, now: number): Decision<ImproveState> {
  // The agent gets its full time from when the request arrives.
  if (state.queued && !facts.waking.includes('improve')) return { state: { ...state, openSince: now, queued: false } };
  const answered = !state.queued && facts.since > openSince && facts.state !== 'working' && facts.state !== 'blocked';
  const deadline = openSince + LONGEST_CYCLE;
  if (!answered && now < deadline)
    return { deadline, upcoming: state.period ? countdown('improve', state.period, facts) : undefined };
  const withdraw: Action = { do: 'withdraw', kind: 'improve', reason: 'its turn in the cycle has passed' };
  return { state: { ...state, openSince: null }, actions: [withdraw] };
}
