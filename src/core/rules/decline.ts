import { formatDuration, MINUTE, SECOND } from '../../common/duration.ts';
import { type Decision, type Facts, note, type Rule, type RuleFacts } from './rule.ts';

const IN_AUTOMODE = 10 * MINUTE;
const CLOSING = 10 * SECOND;
/** Past these, declining is a loop. They count from when the person last stepped in. */
const AT_MOST = { alike: 3, inAll: 20 };

export interface DeclineState {
  /** The summary of each refused request. */
  refused: string[];
  /** The latest dialog that has been declined, or left. */
  dealtWith: string | null;
  /** When the latest refusal was decided, for as long as its dialog may take to close. */
  closingSince?: number;
}

/** How long a dialog waits for the person, if it is ever declined. */
export function patienceWithDialogs({
  config,
  automode,
  headless,
}: Pick<Facts, 'config' | 'automode' | 'headless'>): number | undefined {
  const { declineAfter = automode && !headless && IN_AUTOMODE } = config;
  return declineAfter === false ? undefined : declineAfter;
}

/** Declines a dialog that nobody has touched, so that the agent can go on. It never allows. */
export const decline: Rule<DeclineState> = {
  initial: { refused: [], dealtWith: null },
  forgetsOn: ['person'],
  decide(facts: RuleFacts, { refused, dealtWith, closingSince }: DeclineState, now: number): Decision<DeclineState> {
    if (closingSince !== undefined) {
      const moved = facts.state !== 'blocked' || (facts.dialog !== undefined && facts.dialog.id !== dealtWith);
      if (moved) return { state: { refused, dealtWith } };
      if (now < closingSince + CLOSING) return { deadline: closingSince + CLOSING };
      // The key never went in, as the screen did not come to rest. The next try counts as one more refusal.
      return { state: { refused, dealtWith: null }, deadline: now + SECOND };
    }
    const { dialog, paused, mark } = facts;
    const patience = patienceWithDialogs(facts);
    if (!dialog || patience === undefined || dialog.touched || dialog.id === dealtWith || paused || mark) return {};
    const { id, kind, summary, since } = dialog;
    const alike = refused.filter((each) => each === summary).length;
    if (alike >= AT_MOST.alike || refused.length >= AT_MOST.inAll) {
      const reason =
        alike >= AT_MOST.alike ? `it has been declined ${alike} times` : `${refused.length} dialogs have been declined`;
      return {
        state: { refused, dealtWith: id },
        actions: [note('dialog.left', reason, { request: id, dialog: kind, summary })],
      };
    }
    if (now < since + patience) return { upcoming: { what: 'decline', from: since, at: since + patience } };
    return {
      state: { refused: [...refused, summary], dealtWith: id, closingSince: now },
      actions: [{ do: 'decline', id, reason: `nobody answered within ${formatDuration(patience)}` }],
    };
  },
};
