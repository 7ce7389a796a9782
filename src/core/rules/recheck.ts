import { effortBetween, SAMPLE_WORK, type Snapshot, snapshotSince } from './progress.ts';
import { type Decision, type Rule, type RuleFacts, turnIsOver } from './rule.ts';

interface RecheckState {
  /** When the agent was last found done, and how things stood then. */
  doneAt: number | null;
  seen: Snapshot | null;
}

/** A done agent can be woken by a nudge. If it then changes the work tree, its check has to pass again. */
export const recheck: Rule<RecheckState> = {
  initial: { doneAt: null, seen: null },
  forgetsOn: [],
  decide(facts: RuleFacts, { doneAt, seen }: RecheckState, now: number): Decision<RecheckState> {
    if (facts.mark?.kind !== 'done' || facts.checking) return { state: recheck.initial };
    if (doneAt === null) return { state: { doneAt: now, seen: null } };
    if (!facts.config.done.check || facts.state === 'exited' || (seen && !turnIsOver(facts.state))) return {};
    const snapshot = snapshotSince(facts, seen ? Math.max(doneAt, facts.since) : doneAt);
    if (!snapshot) return SAMPLE_WORK;
    if (!seen) return { state: { doneAt, seen: snapshot } };
    return effortBetween(seen, snapshot) === 'progress'
      ? { actions: [{ do: 'check', claim: 'it changed the work tree after it was done' }] }
      : {};
  },
};
