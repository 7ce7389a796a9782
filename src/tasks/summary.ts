import { EXIT } from '../common/errors.ts';
import { plural, shellWord } from '../common/text.ts';
import type { Backlog } from '../core/backlog/state.ts';
import type { EventDetails } from '../protocol/events.ts';
import { type BacklogStatus, TASK_STATES, type TaskState, type TaskStatus } from '../protocol/tasks.ts';

const SHOWN_OF_A_STATE = 200;
const SHOWN_PARKED = 10;

export const takeCommand = (branch: string): string => `git merge ${shellWord(branch)}`;

export function countStates(tasks: TaskStatus[]): Record<TaskState, number> {
  const counts = Object.fromEntries(TASK_STATES.map((state) => [state, 0])) as Record<TaskState, number>;
  for (const { state } of tasks) counts[state]++;
  return counts;
}

export function backlogStatus(
  { file, branch }: { file: string; branch: string },
  { hold }: Backlog,
  tasks: TaskStatus[],
  hasWorkToTake: boolean,
): BacklogStatus {
  const shown = countStates([]);
  return {
    file,
    branch,
    counts: countStates(tasks),
    tasks: tasks.filter(({ state }) => state === 'parked' || ++shown[state] <= SHOWN_OF_A_STATE),
    hold: hold?.reason ?? null,
    take: hasWorkToTake ? takeCommand(branch) : null,
  };
}

export interface Outcome {
  exitCode: number;
  /** One line, and then one for each task that needs the person. */
  text: string;
  /** For `backlog.finished`. */
  details: EventDetails;
}

/** How a backlog has ended, for the tasks that it was to work on. */
export function outcomeOf(tasks: TaskStatus[], { branch, hold, take }: BacklogStatus): Outcome {
  const { done, parked, skipped, running, review, landing } = countStates(tasks);
  const left = tasks.length - done - parked - skipped;
  const parts = [
    `${done} of ${plural(tasks.length, 'task')} done`,
    parked > 0 && `${parked} parked`,
    skipped > 0 && `${skipped} skipped`,
    left > 0 &&
      `${left} not ${hold ? `done, because ${hold}` : running + review + landing > 0 ? 'finished' : 'started'}`,
  ];
  const reason = `${parts.filter(Boolean).join(', ')}${take ? `; take the work with \`${take}\`` : ''}`;
  const waiting =
    tasks.length === 1 && tasks[0]?.state === 'waiting'
      ? [`${tasks[0].id} waits for ${tasks[0].needs.join(', ')}`]
      : [];
  const lines = tasks
    .filter(({ state }) => state === 'parked')
    .map((task) => `${task.id} is parked${task.branch === task.id ? '' : ` on ${task.branch}`}: ${task.reason}`);
  return {
    exitCode: parked + left === 0 ? EXIT.ok : EXIT.needsPerson,
    text: [reason, ...waiting, ...lines.slice(0, SHOWN_PARKED)].join('\n'),
    details: { reason, landed: done, parked, branch, take: take ?? undefined },
  };
}
