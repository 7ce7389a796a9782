import { HOUR, SECOND } from '../../common/duration.ts';
import { backOff, type Facts } from './rule.ts';

const PROMPT_KICK_DELAY = 3 * SECOND;
const HURRY = { refresh: 'it only acknowledged a refresh', check: 'its done check failed' } as const;

/** A wait on background work or a tab. Only a tool call or a kick ends it, so reminders cannot prolong it. */
export interface Wait {
  from: number;
  lastToolCallAt: number | null;
}

export interface KickTime {
  from: number;
  at: number;
  /** Why this is not simply `kick.idle` after the turn. */
  cause: string | undefined;
}

function whyPatient({ state, openQuestions, selfResumes, hurry }: Facts): string | undefined {
  if (hurry === 'check') return undefined;
  if (state === 'waiting') return 'it is waiting on its own background work';
  if (openQuestions > 0) return 'it is waiting on a tab';
  return selfResumes ? 'the CLI goes on by itself' : undefined;
}

/** The wait that a resting agent is in, if it has a reason to wait. */
export function currentWait(facts: Facts, earlier: Wait | null): Wait | null {
  if (!whyPatient(facts)) return null;
  const goesOn = earlier !== null && earlier.lastToolCallAt === facts.lastToolCallAt && !facts.selfResumes;
  return goesOn ? earlier : { from: facts.since, lastToolCallAt: facts.lastToolCallAt ?? null };
}

/** When a resting agent is due a kick, after `failures` kicks that brought no progress. */
export function kickTime(facts: Facts, wait: Wait | null, failures: number): KickTime {
  const { since, hurry } = facts;
  const { idle, waiting } = facts.config.kick;
  const rest = hurry ? Math.min(PROMPT_KICK_DELAY, idle) : idle;
  if (wait) {
    const at = Math.max(since + rest, wait.from + backOff(waiting, failures, HOUR));
    return { from: wait.from, at, cause: whyPatient(facts) };
  }
  if (hurry) return { from: since, at: since + rest, cause: HURRY[hurry] };
  const cause = failures > 0 ? 'backing off, as the last kick brought no progress' : undefined;
  return { from: since, at: since + backOff(idle, failures, HOUR), cause };
}
