import type { Cure } from '../../clis/activity.ts';
import { formatDuration, HOUR, MINUTE, SECOND } from '../../common/duration.ts';
import { overBudget } from './budget.ts';
import { type ProgressSnapshot, SAMPLE_WORK, snapshotSince, streak } from './progress.ts';
import {
  type Action,
  backOff,
  type Decision,
  type Facts,
  type Hold,
  note,
  type Rule,
  type RuleFacts,
  whyNotWake,
} from './rule.ts';

/** Banners round the reset time to the minute, and the provider's clock is not ours. */
const RESET_MARGIN = 65 * SECOND;
const FIRST_WAIT_WITH_NO_RESET_TIME = 5 * MINUTE;
const GRACE_FOR_A_CLI_THAT_RESUMES = 10 * MINUTE;

interface Rungs {
  /** Whether this failure brings a new context in place of another try. */
  renews(failures: number): boolean;
  callsAt: number;
  /** Only in a run, where nobody can be called. Elsewhere it is tried for as long as its budgets last. */
  givesUpAt: number;
}

/** What is done for each cure, by the number of failures in a row. */
const LADDER: Record<Cure | 'unknown', Rungs> = {
  wait: { renews: () => false, callsAt: Number.POSITIVE_INFINITY, givesUpAt: Number.POSITIVE_INFINITY },
  retry: { renews: () => false, callsAt: 8, givesUpAt: 8 },
  'new-context': { renews: () => true, callsAt: 3, givesUpAt: 3 },
  person: { renews: () => false, callsAt: 1, givesUpAt: 3 },
  unknown: { renews: (failures) => failures === 3, callsAt: 5, givesUpAt: 8 },
};

const HOLDS: Record<Outage['kind'], Hold> = {
  limited: { reason: 'waiting for the usage limit to reset', except: [], outOfQuota: true },
  error: { reason: 'backing off after an error', except: ['send', 'kick'] },
};

/** One limit or error. It is kept, because a restarted CLI no longer shows it. */
interface Outage {
  kind: 'limited' | 'error';
  since: number;
  /** In wall-clock time, since a limit also resets while the machine sleeps. */
  resetAt: number | null;
  selfResumes: boolean;
}

interface LimitState {
  /** Limits or errors with no progress and no finished turn between them. */
  failures: number;
  seen: ProgressSnapshot | null;
  outage: Outage | null;
  /** The person has been called about this run of failures. */
  called?: boolean;
}

/** After a usage limit or an API error: sends nothing for a while, then tries what cures it. */
export const limit: Rule<LimitState> = {
  initial: { failures: 0, seen: null, outage: null },
  forgetsOn: ['person'],
  decide(facts: RuleFacts, state: LimitState, now: number): Decision<LimitState> {
    if (facts.state === 'working') return { state: { ...state, outage: null } };
    if (facts.state === 'exited') return {};
    // Spent credit is no limit to wait out: the person may mend it at any time.
    if (facts.state === 'limited' || facts.state === 'error')
      return whileFailing(facts, facts.cure === 'person' ? 'error' : facts.state, state, now);
    const remembered = state.outage?.kind === 'limited' && waitOut(facts, state.outage, state.failures, now);
    if (remembered) return remembered;
    const atEase = (facts.state === 'idle' || facts.state === 'waiting') && facts.waking.length === 0;
    return atEase && !facts.delivering ? { state: limit.initial } : {};
  },
};

function rungsOf({ cure, state }: Facts): Rungs {
  return LADDER[cure ?? (state === 'limited' ? 'wait' : 'unknown')];
}

function whileFailing(facts: Facts, kind: Outage['kind'], state: LimitState, now: number): Decision<LimitState> {
  if (state.outage?.since !== facts.since) return begin(facts, kind, state, now);
  const outage = update(facts, state.outage);
  const { renews, callsAt } = rungsOf(facts);
  // Outside automode nothing empties a full context but the person.
  const isStuck = state.failures >= callsAt || (facts.cure === 'new-context' && !facts.automode);
  const needsPerson = isStuck
    ? `${state.failures > 1 ? `${state.failures} errors in a row: ` : ''}${facts.reason}`
    : undefined;
  if (needsPerson && !state.called) {
    const call = note('agent.attention', needsPerson, { cause: 'error', state: facts.state });
    return { state: { ...state, called: true }, actions: [call] };
  }
  const mayRenew = facts.restartAsked ? facts.cure === 'new-context' : renews(state.failures) && !whyNotWake(facts);
  const atOnce = kind === 'error' && (facts.restartAsked || (mayRenew && state.failures === 1));
  const waiting = atOnce ? undefined : waitOut(facts, outage, state.failures, now);
  return {
    state: { ...state, outage },
    needsPerson,
    ...(waiting ?? (mayRenew ? renew(facts, now) : resume(facts, kind))),
  };
}

/** No handoff is asked for, since the model cannot answer. kickmux puts one together. */
function renew(facts: Facts, now: number): Decision<LimitState> {
  if (facts.draftSince !== undefined || facts.delivering || facts.checking) return { hold: HOLDS.error };
  const reason = `its context cannot go on: ${facts.reason}`;
  return { actions: [{ do: 'handOver', reason, stop: overBudget({ ...facts, state: 'idle' }, now) }] };
}

function resume(facts: Facts, kind: Outage['kind']): Decision<LimitState> {
  if (whyNotWake(facts) || facts.checking || (kind === 'error' && facts.restartAsked)) return {};
  if (kind === 'limited' && !facts.showsPrompt)
    return { actions: [{ do: 'revive', reason: 'its usage limit has reset' }] };
  // A message that is waiting anyway starts the turn.
  if (facts.waking.length > 0 || facts.delivering) return {};
  const text = `${kind === 'limited' ? 'The usage limit has reset' : 'Your last turn ended in an API error'}. Go on from where you were interrupted, with your next action.`;
  return { actions: [{ do: 'send', kind: 'resume', text, wakes: true }] };
}

function begin(facts: Facts, kind: Outage['kind'], state: LimitState, now: number): Decision<LimitState> {
  const seen = snapshotSince(facts, facts.since);
  if (!seen) return { ...SAMPLE_WORK, hold: HOLDS[kind] };
  const failures = streak(state.failures, state.seen, seen);
  const outage = update(facts, { kind, since: facts.since, resetAt: null, selfResumes: false });
  const obstacle = whyNotWake(facts);
  const wait = formatDuration(resumeTime(facts, outage, failures) - now);
  const next = facts.cure === 'new-context' ? 'a new context follows' : `resuming in ${wait}`;
  const action: Action =
    kind === 'error' && facts.headless && !obstacle && failures >= rungsOf(facts).givesUpAt
      ? { do: 'stall', reason: `${failures} errors in a row: ${facts.reason}` }
      : note('kick.skipped', obstacle ?? `${facts.reason}; ${next}`);
  return { state: { failures, seen, outage, called: state.called && failures > 1 }, actions: [action] };
}

/** The banner may come after the state. Its first reading holds: read later, "3pm" would mean tomorrow. */
function update({ resetAt, selfResumes, clockOffset }: Facts, outage: Outage): Outage {
  // A reset time that has passed belongs to an old banner.
  const announced = resetAt !== undefined && resetAt > outage.since ? resetAt + clockOffset : null;
  return { ...outage, resetAt: outage.resetAt ?? announced, selfResumes: outage.selfResumes || selfResumes };
}

/** Undefined once the wait is over. */
function waitOut(facts: Facts, outage: Outage, failures: number, now: number): Decision<LimitState> | undefined {
  const at = resumeTime(facts, outage, failures);
  if (now >= at) return undefined;
  const timing = whyNotWake(facts) ? { deadline: at } : { upcoming: { what: 'resume', from: outage.since, at } };
  return { hold: HOLDS[outage.kind], ...timing };
}

function resumeTime({ config, clockOffset }: Facts, outage: Outage, failures: number): number {
  const { kind, since, resetAt } = outage;
  const grace = outage.selfResumes ? GRACE_FOR_A_CLI_THAT_RESUMES : 0;
  if (kind === 'error') return since + backOff(config.kick.idle, failures - 1, HOUR / 2) + grace;
  if (resetAt !== null) return resetAt - clockOffset + Math.min(RESET_MARGIN, config.kick.idle) + grace;
  return since + backOff(FIRST_WAIT_WITH_NO_RESET_TIME, failures - 1, HOUR) + grace;
}
