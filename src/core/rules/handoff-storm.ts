import { SAMPLE_WORK, snapshotSince } from './progress.ts';
import type { Decision, Rule, RuleFacts } from './rule.ts';

const MAX_HANDOFFS_WITHOUT_PROGRESS = 5;

interface StormState {
  /** The context that was counted last, and the agent's progress as it began. */
  context: number | null;
  progress: number | null;
  fruitless: number;
}

/** Stops an agent that only ever hands off. */
export const handoffStorm: Rule<StormState> = {
  initial: { context: null, progress: null, fruitless: 0 },
  forgetsOn: ['person'],
  decide(facts: RuleFacts, state: StormState): Decision<StormState> {
    const context = facts.contextStartedAt;
    if (state.context === context || facts.mark) return {};
    if (state.context === null) return { state: { ...state, context } };
    const progress = snapshotSince(facts, context)?.progress;
    if (progress === undefined) return SAMPLE_WORK;
    const fruitless = progress === state.progress ? state.fruitless + 1 : 0;
    return {
      state: { context, progress, fruitless },
      actions:
        fruitless >= MAX_HANDOFFS_WITHOUT_PROGRESS
          ? [{ do: 'stall', reason: `${fruitless} handoffs in a row brought no progress` }]
          : [],
    };
  },
};
