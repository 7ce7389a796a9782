import { formatDuration, MINUTE, SECOND } from '../../common/duration.ts';
import { overBudget, timeRunsOutAt } from './budget.ts';
import { type Decision, type Facts, note, type Rule, type RuleFacts, whyNotWake } from './rule.ts';

/** Some dialogs close by themselves, as when another hook allows the call. */
const DIALOG_GRACE = 2 * SECOND;
const UNREADABLE_FOR = 2 * MINUTE;

export type Cause =
  'stalled' | 'question' | 'blocked' | 'exited' | 'budget' | 'draft' | 'unreadable' | 'silent' | 'limited';

interface Need {
  cause: Cause;
  reason: string;
  from: number;
}

export interface AttentionState {
  told: Cause | null;
  /** Since when no prompt has been recognised, through `starting` and `unknown` alike. */
  unreadableSince?: number;
}

/** Tells the person, once, each time only they can help. */
export const attention: Rule<AttentionState> = {
  initial: { told: null },
  forgetsOn: [],
  decide(facts: RuleFacts, state: AttentionState, now: number): Decision<AttentionState> {
    const need = needOf(facts, now, state.unreadableSince ?? facts.since);
    const unreadableSince = need?.cause === 'unreadable' ? (state.unreadableSince ?? facts.since) : undefined;
    if (!need || now < need.from) return { state: { told: null, unreadableSince }, deadline: need?.from };
    if (state.told === need.cause) return { needsPerson: need.reason };
    return {
      state: { told: need.cause, unreadableSince },
      actions: [note('agent.attention', need.reason, { cause: need.cause, state: facts.state })],
    };
  },
};

function needOf(facts: Facts, now: number, unreadableSince: number): Need | undefined {
  const { mark, state, since, reason, exit, draftSince, resetAt } = facts;
  const patience = facts.config.kick;
  if (state === 'blocked') return { cause: 'blocked', reason, from: since + DIALOG_GRACE };
  if (mark?.kind === 'stalled') return { cause: 'stalled', reason: mark.reason, from: now };
  if (mark?.kind === 'blocked') return { cause: 'question', reason: `it asks: ${mark.reason}`, from: now };
  if (exit) {
    const failed = facts.retired && !mark && !exit.byPerson && (exit.code !== 0 || exit.checkFailed || facts.automode);
    return failed
      ? { cause: 'exited', reason: exit.checkFailed ? 'it exited, but the done check failed' : reason, from: now }
      : undefined;
  }
  if (state === 'working') {
    return {
      cause: 'silent',
      reason: `working with no sign of life for over ${formatDuration(patience.silent)}`,
      from: facts.lastSignOfLife + patience.silent,
    };
  }
  const unattended = !whyNotWake(facts);
  if (unattended && state === 'limited' && resetAt !== undefined && resetAt > (timeRunsOutAt(facts) ?? resetAt))
    return { cause: 'limited', reason: `its usage limit outlasts its time budget (${reason})`, from: now };
  if (facts.waking.length === 0 && facts.handoffWrittenAt === undefined) {
    // No kick is queued for a screen that cannot be read, so nothing else would tell.
    if (!unattended || (state !== 'unknown' && state !== 'starting')) return undefined;
    return {
      cause: 'silent',
      reason: `no prompt is recognised, and no sign of life for over ${formatDuration(patience.silent)}`,
      from: facts.lastSignOfLife + patience.silent,
    };
  }
  if (draftSince !== undefined)
    return { cause: 'draft', reason: 'a draft in its composer is holding messages', from: draftSince + patience.draft };
  if (state === 'unknown' || state === 'starting') {
    return {
      cause: 'unreadable',
      reason: `no prompt is recognised, so messages are held (${reason})`,
      from: unreadableSince + Math.min(UNREADABLE_FOR, patience.draft),
    };
  }
  // An automode agent is about to be stopped through a handoff, which says so itself.
  const spent = !facts.automode || mark ? overBudget(facts, now) : undefined;
  return spent && facts.waking.some((kind) => kind !== 'send')
    ? { cause: 'budget', reason: spent, from: now }
    : undefined;
}
