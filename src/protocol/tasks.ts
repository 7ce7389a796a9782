export const TASK_STATES = ['open', 'waiting', 'running', 'review', 'landing', 'parked', 'skipped', 'done'] as const;
export type TaskState = (typeof TASK_STATES)[number];

export interface TaskStatus {
  id: string;
  title: string;
  state: TaskState;
  /** The ids of the tasks that must land first. */
  needs: string[];
  /** The agent that works on it or reviews it now. */
  agent?: string;
  /** Holds its work, from its start until it lands. */
  branch?: string;
  /** Why it is parked or waiting, or what it was last sent back for. */
  reason?: string;
  /** When it came into this state, in milliseconds since the epoch. */
  since?: number;
}

export interface BacklogStatus {
  file: string;
  /** Where checked work lands. */
  branch: string;
  counts: Record<TaskState, number>;
  /** In the file's order. Of a long backlog: all that are under way or parked, and the first 200 in each other state. */
  tasks: TaskStatus[];
  /** Why no task is being started, when only the person can mend it. */
  hold: string | null;
  /** The command that takes the landed work, once there is some. */
  take: string | null;
}

export const DEFAULT_BRANCH: string = 'kickmux/landed';

/** The person's word on one task. A `note` goes to its next agent. */
export interface TaskOrder {
  do: 'retry' | 'skip';
  id: string;
  note?: string | undefined;
}

export interface TaskMethods {
  task(params: TaskOrder): { text: string };
}
