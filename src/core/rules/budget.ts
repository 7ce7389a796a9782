import { formatDuration } from '../../common/duration.ts';
import { plural } from '../../common/text.ts';
import type { Facts } from './rule.ts';

/** Which budget is used up, if one is. Time is spent only in automode. */
export function overBudget(
  { config, spent, automode, state }: Pick<Facts, 'config' | 'spent' | 'automode' | 'state'>,
  now: number,
): string | undefined {
  const { time, wakeups, cost } = config.budget;
  if (automode && time !== false && now >= spent.since + time) return `out of budget: ${formatDuration(time)} of time`;
  if (cost !== undefined && spent.cost >= cost)
    return `out of budget: $${spent.cost.toFixed(2)} of $${cost.toFixed(2)}`;
  // The turn that the last wake-up bought may finish.
  if (wakeups !== false && spent.wakeups >= wakeups && state !== 'working')
    return `out of budget: ${plural(wakeups, 'wake-up')}`;
  return undefined;
}

export function timeRunsOutAt({ config, spent, automode }: Facts): number | undefined {
  return automode && config.budget.time !== false ? spent.since + config.budget.time : undefined;
}

export function mayAsk({ config, spent }: Pick<Facts, 'config' | 'spent'>): boolean {
  return config.budget.asks === false || spent.asks < config.budget.asks;
}
