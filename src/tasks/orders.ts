import { UserError } from '../common/errors.ts';
import type { BacklogEvent } from '../core/backlog/messages.ts';
import type { TaskOrder, TaskState } from '../protocol/tasks.ts';
import type { Task } from './task.ts';

/** The event for the person's `task retry` or `task skip`, and what to tell them. Throws if it would do nothing. */
export function eventFor(
  order: TaskOrder,
  task: Task,
  { state, isHeld }: { state: TaskState | undefined; isHeld: boolean },
): { event: BacklogEvent & { type: TaskOrder['do'] }; text: string } {
  if (task.state !== 'open') throw new UserError(`${task.id} is marked ${task.state} in its file; change it there`);
  if (state === 'done') throw new UserError(`${task.id} has landed already`);
  if (order.do === 'skip') return { event: { type: 'skip', task }, text: `skipped ${task.id}` };
  if (state !== 'parked' && state !== 'skipped' && !isHeld)
    throw new UserError(`${task.id} is ${state}, not parked or skipped`);
  return { event: { type: 'retry', task, note: order.note || undefined }, text: `${task.id} is open again` };
}
