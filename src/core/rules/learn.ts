import type { Decision, Rule, RuleFacts } from './rule.ts';

const QUOTED_FAILURE = 1000;

export interface LearnState {
  askedAbout: string | null;
}

/**
 * Asks once for a draft lesson when a failing check has come to pass. The request never starts a turn, so with a slow
 * check it comes before the verdict, and the draft waits for that.
 */
export const learn: Rule<LearnState> = {
  initial: { askedAbout: null },
  forgetsOn: [],
  decide({ setback, state: agentState }: RuleFacts, state: LearnState): Decision<LearnState> {
    if (!setback || setback.id === state.askedAbout || agentState === 'exited') return {};
    const passed = setback.success !== undefined;
    if (!passed && !setback.checkIsSlow) return {};
    const text = request(setback.failure.trim().slice(-QUOTED_FAILURE), passed);
    return { state: { askedAbout: setback.id }, actions: [{ do: 'send', kind: 'lesson', text, wakes: false }] };
  },
};

function request(failure: string, passed: boolean): string {
  return [
    `Your check failed earlier, and ${passed ? 'passes now' : 'is running again'}. ` +
      'If the cause could catch another agent in this project, propose one ' +
      'lesson for the person to review. If it was a slip or just unfinished work, do nothing. Change no file for this.',
    "kickmux lesson propose SHORT-NAME --keyword 'a phrase copied from the failure' --rule 'What to do, in one sentence.'",
    `The failure ended with:\n${failure}`,
  ].join('\n\n');
}
