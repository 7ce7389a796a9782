import { formatDuration, HOUR, MINUTE, SECOND } from '../../common/duration.ts';
import { SAMPLE_WORK, type Snapshot, snapshotSince, streak } from './progress.ts';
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
const MAX_ERRORS_IN_A_ROW = 8;

const HOLDS: Record<Outage['kind'], Hold> = {
  limited: { reason: 'waiting for the usage limit to reset', except: [], outOfQuota: true },
  error: { reason: 'backing off after an error', except: ['send'] },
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
  seen: Snapshot | null;
  outage: Outage | null;
}

/** After a usage limit or an API error: sends nothing for a while, then resumes the agent once. */
export const limit: Rule<LimitState> = {
  initial: { failures: 0, seen: null, outage: null },
  forgetsOn: ['person'],
  decide(facts: RuleFacts, state: LimitState, now: number): Decision<LimitState> {
    if (facts.state === 'working') return { state: { ...state, outage: null } };
    if (facts.state === 'exited') return {};
    if (facts.state === 'limited' || facts.state === 'error') return whileFailing(facts, facts.state, state, now);
    const remembered = state.outage?.kind === 'limited' && waitOut(facts, state.outage, state.failures, now);
    if (remembered) return remembered;
    const atEase = (facts.state === 'idle' || facts.state === 'waiting') && facts.waking.length === 0;
    return atEase && !facts.delivering ? { state: limit.initial } : {};
  },
};

function whileFailing(facts: Facts, kind: Outage['kind'], state: LimitState, now: number): Decision<LimitState> {
  if (state.outage?.since !== facts.since) return begin(facts, kind, state, now);
  const outage = update(facts, state.outage);
  const waiting = waitOut(facts, outage, state.failures, now);
  if (waiting) return { ...waiting, state: { ...state, outage } };
  if (whyNotWake(facts) || facts.checking) return {};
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
  const action: Action =
    kind === 'error' && !obstacle && failures >= MAX_ERRORS_IN_A_ROW
      ? { do: 'stall', reason: `${failures} errors in a row: ${facts.reason}` }
      : note('kick.skipped', obstacle ?? `${facts.reason}; resuming in ${wait}`);
  return { state: { failures, seen, outage }, actions: [action] };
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
