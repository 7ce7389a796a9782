import { overBudget, pastAllowance } from './budget.ts';
import { type Decision, type Rule, type RuleFacts, whyNotWake } from './rule.ts';

interface BackgroundSpendState {
  /** What it had spent when its turn ended. */
  atRest: { cost: number; tokens: number } | null;
}

/** Subagents can go on spending after the turn has ended. An agent that may not be woken is stopped without a word. */
export const backgroundSpend: Rule<BackgroundSpendState> = {
  initial: { atRest: null },
  forgetsOn: ['context', 'person'],
  decide(facts: RuleFacts, { atRest }: BackgroundSpendState, now: number): Decision<BackgroundSpendState> {
    if (facts.state !== 'waiting' || !facts.automode || !whyNotWake(facts)) return { state: backgroundSpend.initial };
    if (!atRest) return { state: { atRest: { cost: facts.spent.cost, tokens: facts.spent.tokens } } };
    if (!pastAllowance(facts, atRest)) return {};
    return {
      actions: [{ do: 'handOver', reason: 'its background work went on spending', stop: overBudget(facts, now) }],
    };
  },
};
