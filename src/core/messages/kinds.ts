import type { MessageKind } from '../../protocol/events.ts';

interface KindRules {
  /**
   * The person's words are never paused or counted against a budget. A timer's may wake only an unmarked automode agent.
   * A handoff's go whatever the budget, since they are how it is enforced.
   */
  from: 'person' | 'peer' | 'timer' | 'handoff' | 'lesson';
  /** It holds others' words, which kickmux could not write again: it is saved or refused, and crosses a handoff. */
  irreplaceable?: true;
  /** Only the newest waiting one is worth sending. */
  replacesOlder?: true;
  /** When it wakes the agent, it speaks of a turn that has ended, so it cannot ride in a hook's reply. */
  betweenTurns?: true;
}

/** What each kind of message may do. */
export const KINDS: Record<MessageKind, KindRules> = {
  prompt: { from: 'person', betweenTurns: true },
  send: { from: 'person', irreplaceable: true },
  nudge: { from: 'peer', irreplaceable: true },
  kick: { from: 'timer', replacesOlder: true, betweenTurns: true },
  resume: { from: 'timer', betweenTurns: true },
  tabs: { from: 'timer', replacesOlder: true },
  refresh: { from: 'timer', replacesOlder: true },
  improve: { from: 'timer', replacesOlder: true },
  loop: { from: 'timer', replacesOlder: true },
  handoff: { from: 'handoff' },
  lesson: { from: 'lesson' },
};
