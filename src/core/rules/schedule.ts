import type { Schedule } from '../../config/schema.ts';
import type { Upcoming } from '../../protocol/status.ts';
import type { Facts } from './rule.ts';

/** One period of a schedule, in wall-clock time, so that a run missed during sleep or downtime is due at once. */
export interface Period {
  /** The schedule that it was planned from. */
  plan: string;
  from: number;
  at: number;
}

/** The period that starts now. `stretch` lengthens or shortens an `every:` period. */
export function nextPeriod(schedule: Schedule, facts: Facts, now: number, stretch: number = 1): Period {
  const from = now + facts.clockOffset;
  const at =
    'every' in schedule ? from + Math.round(schedule.every * stretch) : facts.nextCronTime(schedule.cron, from);
  return { plan: JSON.stringify(schedule), from, at };
}

/** False once the schedule has been edited, or the clock has been set back. */
export function stillHolds(period: Period | null, schedule: Schedule, facts: Facts, now: number): period is Period {
  return period !== null && period.plan === JSON.stringify(schedule) && period.from <= now + facts.clockOffset;
}

export function countdown(what: string, { from, at }: Period, { clockOffset }: Facts): Upcoming {
  return { what, from: from - clockOffset, at: at - clockOffset };
}
