import type { Decision, Rule, RuleFacts } from './rule.ts';

const QUOTED_FAILURE = 1000;

export interface LearnState {
  askedAbout: string | null;
}

/** Asks once for a draft lesson when a failing check has come to pass. The request never starts a turn. */
export const learn: Rule<LearnState> = {
  initial: { askedAbout: null },
  forgetsOn: [],
  decide({ mended, state: agentState }: RuleFacts, state: LearnState): Decision<LearnState> {
    if (!mended || mended.id === state.askedAbout || agentState === 'exited') return {};
    const text = request(mended.failure.trim().slice(-QUOTED_FAILURE));
    return { state: { askedAbout: mended.id }, actions: [{ do: 'send', kind: 'lesson', text, wakes: false }] };
  },
};

function request(failure: string): string {
  return [
    'Your check failed earlier, and passes now. If the cause could catch another agent in this project, propose one ' +
      'lesson for the person to review. If it was a slip or just unfinished work, do nothing. Change no file for this.',
    "kickmux lesson propose SHORT-NAME --keyword 'a phrase copied from the failure' --rule 'What to do, in one sentence.'",
    `The failure ended with:\n${failure}`,
  ].join('\n\n');
}
