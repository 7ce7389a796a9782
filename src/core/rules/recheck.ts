import { MINUTE, SECOND } from '../../common/duration.ts';
import type { AgentConfig } from '../../config/schema.ts';
import { SAMPLE_WORK } from './progress.ts';
import type { Decision, Rule, RuleFacts } from './rule.ts';

/** A done agent's tree is looked at often at first, while what it left running may still write, and then seldom. */
const LOOK_AGAIN = { soonest: 2 * SECOND, latest: 10 * MINUTE };

/** Whether there is anything to hold a claim of being done against. */
export function isVerified({ done }: AgentConfig): boolean {
  return done.check !== undefined || done.protect.length > 0;
}

/** Done holds only for the tree that was checked. Whoever changes it, the check has to pass again. */
export const recheck: Rule<object> = {
  initial: {},
  forgetsOn: [],
  decide(facts: RuleFacts, _state: object, now: number): Decision<object> {
    const { mark, work, checkDue, confirmAfter = 0, config } = facts;
    if (facts.checking) return {};
    const mayCheck = facts.state !== 'working' && facts.state !== 'starting';
    if (checkDue !== undefined) return mayCheck ? { actions: [{ do: 'check', claim: checkDue }] } : {};
    if (mark?.kind !== 'done' || !isVerified(config)) return {};
    if (mark.outdated) {
      // A neighbour's half-made change says nothing about this agent's work.
      if (facts.neighbourIsWorking) return { deadline: now + LOOK_AGAIN.soonest };
      return mayCheck ? { actions: [{ do: 'check', claim: 'the work tree changed after it was done' }] } : {};
    }
    if (!work || work.at < Math.max(facts.since, confirmAfter)) return SAMPLE_WORK;
    const deadline = work.at + Math.min(Math.max((work.at - mark.at) / 2, LOOK_AGAIN.soonest), LOOK_AGAIN.latest);
    return now < deadline ? { deadline } : SAMPLE_WORK;
  },
};
