import { formatDuration } from '../../common/duration.ts';
import { plural } from '../../common/text.ts';
import type { Facts } from './rule.ts';

/** What writing a handoff may take once the budget is spent, if that is more than a tenth of the budget. */
const HANDOFF_ALLOWANCE = { cost: 1, tokens: 200_000 };

/** Which budget is used up, if one is. Time is spent only in automode. */
export function overBudget(
  { config, spent, automode, state }: Pick<Facts, 'config' | 'spent' | 'automode' | 'state'>,
  now: number,
): string | undefined {
  const { time, wakeups, cost, tokens } = config.budget;
  if (automode && time !== false && spent.time + now - (spent.countingSince ?? now) >= time)
    return `out of budget: ${formatDuration(time)} of time`;
  if (cost !== undefined && spent.cost >= cost)
    return `out of budget: $${spent.cost.toFixed(2)} of $${cost.toFixed(2)}`;
  if (tokens && spent.tokens >= tokens)
    return `out of budget: ${spent.tokens.toLocaleString('en')} of ${tokens.toLocaleString('en')} tokens`;
  // The turn that the last wake-up bought may finish.
  if (wakeups !== false && spent.wakeups >= wakeups && state !== 'working')
    return `out of budget: ${plural(wakeups, 'wake-up')}`;
  return undefined;
}

export function timeRunsOutAt({ config, spent }: Facts): number | undefined {
  const { time } = config.budget;
  return time !== false && spent.countingSince !== null ? spent.countingSince + time - spent.time : undefined;
}

/** It has spent more than a handoff can need, since it had used `then` and was asked for one. */
export function pastAllowance({ config, spent }: Facts, then: { cost: number; tokens: number }): boolean {
  return (['cost', 'tokens'] as const).some((what) => {
    const budget = config.budget[what];
    return budget && spent[what] >= Math.max(budget, then[what]) + Math.max(budget / 10, HANDOFF_ALLOWANCE[what]);
  });
}

export function mayAsk({ config, spent }: Pick<Facts, 'config' | 'spent'>): boolean {
  return config.budget.asks === false || spent.asks < config.budget.asks;
}
