import type { MessageKind } from '../../protocol/events.ts';
import { KINDS } from '../messages/kinds.ts';
import { overBudget } from './budget.ts';
import { type Facts, type Hold, turnIsOver } from './rule.ts';

/** Why supervision keeps a message from the agent for now, if it does. */
export function whyHeld(
  message: { kind: MessageKind; wakes: boolean; opening?: boolean },
  facts: Facts,
  hold: Hold | undefined,
  now: number,
): string | undefined {
  const { kind, wakes, opening } = message;
  if (hold && !hold.except.includes(kind) && (!opening || hold.outOfQuota)) return hold.reason;
  // A successor that was stalled at its start waits for the person.
  if (opening && kind === 'handoff' && facts.mark) return `the agent is ${facts.mark.kind}`;
  const { from } = KINDS[kind];
  if (from === 'person' || from === 'handoff') return undefined;
  if (facts.paused) return 'automation is paused';
  // One that was on its way when the agent stopped could not be withdrawn then.
  if (facts.mark && wakes && from === 'timer') return `the agent is ${facts.mark.kind}`;
  return turnIsOver(facts.state) ? overBudget(facts, now) : undefined;
}
