import { KINDS } from '../messages/kinds.ts';
import { drop, queue } from '../messages/outbox.ts';
import { refreshMessages } from '../messages/prompts.ts';
import type { Mark } from '../rules/rule.ts';
import { forget } from '../rules/supervise.ts';
import type { ContextEnd } from './effects.ts';
import { nothingSpent } from './state.ts';
import type { Step } from './transition.ts';

// A mark keeps timers from waking an agent. These are the ways that one is set and lifted.

export function setMark(step: Step, mark: Mark, end: ContextEnd | undefined): Step {
  const { live, context } = step.state;
  const tree = mark.kind === 'done' ? mark.tree : undefined;
  return step
    .set({ mark })
    .record(`agent.${mark.kind}`, { state: live.observation.state, reason: mark.reason, tree })
    .pipe(withdrawTimers, `the agent is ${mark.kind}`)
    .when(end, (next) => next.perform({ type: 'recordContextEnd', context: context.id, end: end as ContextEnd }));
}

export function reopen(step: Step, cause: string): Step {
  const { mark } = step.state;
  return mark
    ? step.set({ mark: null }).record('agent.reopened', { reason: `it was ${mark.kind}, and ${cause}` })
    : step;
}

/** The person has seen to the agent, so its budgets and breakers start again. New work also `reopens` a done one. */
export function stepIn(step: Step, { reopens }: { reopens: boolean }): Step {
  const { mark, lifecycle, rules } = step.state;
  return step
    .when(reopens, overtakeClaim)
    .set({ spent: nothingSpent(), rules: forget(rules, 'person') })
    .when(lifecycle.phase !== 'retired' && (reopens || mark?.kind === 'stalled'), reopen, 'the person stepped in');
}

/** The person's words are on their way to the model. A claim of being done that came before them does not cover them. */
export function beforeNewWords(step: Step): Step {
  return overtakeClaim(step).when(step.state.mark?.kind === 'done', reopen, 'the person has asked for more');
}

function overtakeClaim(step: Step): Step {
  const { check } = step.state;
  return check ? step.set({ check: check.phase === 'due' ? undefined : { ...check, overtaken: true } }) : step;
}

/** Takes back what timers have queued, once they may no longer wake the agent. Its refresh waits for its next prompt. */
export function withdrawTimers(step: Step, reason: string): Step {
  const { messages, context } = step.state;
  const owesRefresh = messages.some(({ kind, wakes, flight }) => kind === 'refresh' && wakes && !flight);
  return step
    .pipe(drop, ({ kind, wakes, opening }) => wakes && !opening && KINDS[kind].from === 'timer', reason)
    .when(owesRefresh, queueRefresh, { afterCompaction: context.owesReminder ?? false, wakes: false });
}

/** A refresh replaces one that still waits, so it keeps that one's reminder of the task. */
export function queueRefresh(
  step: Step,
  { afterCompaction, wakes, forced }: { afterCompaction: boolean; wakes: boolean; forced?: boolean },
): Step {
  const { messages, context } = step.state;
  const owesReminder = afterCompaction || (context.owesReminder === true && messages.some(isRefresh));
  return refreshMessages(step, owesReminder).reduce(
    (next, text, part) => queue(next, { kind: 'refresh', text, wakes, forced, continues: part > 0 }),
    step.setContext({ owesReminder }),
  );
}

function isRefresh({ kind }: { kind: string }): boolean {
  return kind === 'refresh';
}
