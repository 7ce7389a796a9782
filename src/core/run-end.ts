import { MINUTE, SECOND } from '../common/duration.ts';
import { EXIT } from '../common/errors.ts';
import { type Agent, exitOf } from './agent/state.ts';
import type { Cause } from './rules/attention.ts';
import { turnIsOver } from './rules/rule.ts';

/** How long a turn may go on once every agent has finished: one that shows no sign of life, and any. */
const LAST_TURN = { silent: 30 * SECOND, longest: 30 * MINUTE };
/** Only a person at the keyboard can end these. */
const BLOCKING: readonly Cause[] = ['blocked', 'draft', 'unreadable'];

export interface RunEnd {
  exitCode: number;
  reason: string;
}

/**
 * What a headless run does next. It ends in two steps, so that its verdict is true of what it leaves: `confirm` checks
 * the trees while the agents can still mend them, and `finished` checks them again once no process is left.
 */
export type RunStep =
  | { next: 'wait'; until?: number }
  | { next: 'confirm' | 'finished' }
  | { next: 'blocked'; agent: string; reason: string }
  | ({ next: 'end' } & RunEnd);

export function nextRunStep(agents: readonly Agent[], now: number): RunStep {
  const blocked = agents.find(isBlocked);
  if (blocked) return { next: 'blocked', agent: blocked.name, reason: blocked.live.outlook.needsPerson ?? '' };
  if (!agents.every(hasFinished)) return { next: 'wait' };
  const restless = agents.filter((agent) => !isAtRest(agent));
  if (restless.length > 0) {
    const until = Math.max(...restless.map(lastTurnEndsAt));
    return now < until ? { next: 'wait', until } : { next: 'finished' };
  }
  if (!agents.every(isSettled)) return { next: 'wait' };
  const latestChange = Math.max(...agents.map(({ live }) => live.since));
  if (agents.some(({ live }) => (live.confirmAfter ?? -1) < latestChange)) return { next: 'confirm' };
  return agents.every(exitOf) ? { next: 'end', ...verdict(agents) } : { next: 'finished' };
}

function isBlocked({ rules, mark, live }: Agent): boolean {
  const declining =
    rules.decline?.closingSince !== undefined || live.outlook.upcoming.some(({ what }) => what === 'decline');
  if (declining) return false;
  return BLOCKING.some((cause) => cause === rules.attention?.told) && mark?.kind !== 'done';
}

function hasFinished({ mark, lifecycle, check }: Agent): boolean {
  return (mark !== null || lifecycle.phase === 'retired') && (check === undefined || check.phase === 'due');
}

function isAtRest({ lifecycle, live, messages }: Agent): boolean {
  return lifecycle.phase === 'retired' || (turnIsOver(live.observation.state) && !messages.some(({ wakes }) => wakes));
}

function lastTurnEndsAt({ live, mark }: Agent): number {
  const began = Math.max(live.stateSince, mark && 'at' in mark ? mark.at : 0);
  const wasWoken = mark?.kind === 'done' && live.observation.state === 'working' && live.stateSince > mark.at;
  const isBusy =
    wasWoken || (mark?.kind === 'done' && live.observation.state === 'working' && live.calls.open.length > 0);
  const quietAt = Math.max(began, live.lastActivityAt) + LAST_TURN.silent;
  return isBusy ? began + LAST_TURN.longest : Math.min(quietAt, began + LAST_TURN.longest);
}

/** Nothing that is under way could still change its mark, and the person has been told of a stall. */
function isSettled({ mark, check, live }: Agent): boolean {
  if (check || live.sampling || (mark?.kind === 'done' && mark.outdated)) return false;
  return mark?.kind !== 'stalled' || live.outlook.needsPerson !== undefined;
}

function verdict(agents: readonly Agent[]): RunEnd {
  const unfinished = agents.filter(({ mark }) => mark?.kind !== 'done');
  if (unfinished.length === 0) return { exitCode: EXIT.ok, reason: 'every agent is done' };
  const reason = unfinished
    .map((agent) => `${agent.name}: ${agent.mark?.reason ?? agent.live.outlook.needsPerson ?? exitOf(agent)?.reason}`)
    .join('; ');
  return { exitCode: unfinished.some(({ mark }) => mark) ? EXIT.needsPerson : EXIT.failure, reason };
}
