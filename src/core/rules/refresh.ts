import type { Decision, Rule, RuleFacts } from './rule.ts';
import { countdown, nextPeriod, type Period, stillHolds } from './schedule.ts';

interface RefreshState {
  period: Period | null;
  compactions: number;
}

/** Sends the skills' digests on schedule, and right after a compaction. A new context has the skills in full. */
export const refresh: Rule<RefreshState> = {
  initial: { period: null, compactions: 0 },
  forgetsOn: ['context'],
  decide(facts: RuleFacts, state: RefreshState, now: number): Decision<RefreshState> {
    const { refresh: schedule, skills } = facts.config;
    if (facts.state === 'exited' || facts.paused) return {};
    if (facts.compactions > state.compactions) {
      return {
        state: { period: null, compactions: facts.compactions },
        actions: [{ do: 'refresh', afterCompaction: true }],
      };
    }
    if (schedule === false || skills.length === 0) return {};
    if (!stillHolds(state.period, schedule, facts, now))
      return { state: { ...state, period: nextPeriod(schedule, facts, now) } };
    const upcoming = countdown('refresh', state.period, facts);
    if (now < upcoming.at) return { upcoming };
    return { state: { ...state, period: null }, actions: [{ do: 'refresh', afterCompaction: false }] };
  },
};
