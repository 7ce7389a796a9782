import type { TaskState, TaskStatus } from '../../protocol/tasks.ts';
import type { Task } from '../../tasks/task.ts';
import { type Attempt, type Backlog, type BacklogWorld, branchOf, reviewerOf, type TaskPhase } from './state.ts';

const STATE_OF_PHASE: Partial<Record<TaskPhase['is'], TaskState>> = {
  starting: 'running',
  working: 'running',
  sealing: 'landing',
  review: 'review',
  queued: 'landing',
  parked: 'parked',
  skipped: 'skipped',
};

type Known = Pick<BacklogWorld, 'tasks' | 'landed' | 'elsewhere'>;

/** The state of each task, in the order of `tasks`. */
export function statesOf({ attempts }: Backlog, { tasks, landed, elsewhere }: Known): TaskState[] {
  const isUntouched = landed.size === 0 && Object.keys(attempts).length === 0;
  const own = tasks.map((task): TaskState => {
    if (task.state !== 'open' || isUntouched) return task.state;
    const { key } = task;
    const phase = attempts[key]?.phase.is;
    return landed.has(key) ? 'done' : ((phase && STATE_OF_PHASE[phase]) ?? 'open');
  });
  const isInPlace = (task: Task, place: number): boolean =>
    own[place] === 'done' && (task.state === 'done' || !elsewhere?.has(task.key));
  const settled = new Set(tasks.filter(isInPlace).map(({ id }) => id));
  const isFree = ({ needs }: Task): boolean => needs.every((id) => settled.has(id));
  // A skipped task holds nothing up, but what it waited for still does.
  const skipped = new Set(tasks.filter((_, place) => own[place] === 'skipped'));
  for (let before = -1; before !== skipped.size;) {
    before = skipped.size;
    for (const task of skipped) if (isFree(task) && skipped.delete(task)) settled.add(task.id);
  }
  return tasks.map((task, place) => (own[place] === 'open' && !isFree(task) ? 'waiting' : (own[place] as TaskState)));
}

export function taskStatuses(backlog: Backlog, world: Known): TaskStatus[] {
  const states = statesOf(backlog, world);
  const started = new Set(Object.values(backlog.attempts).map(({ task }) => task.title));
  return world.tasks.map((task, place) => {
    const { id, title, needs } = task;
    const state = states[place] as TaskState;
    const attempt = state !== 'done' && started.has(title) && backlog.attempts[task.key];
    return attempt ? { id, title, state, needs, ...detailsOf(attempt) } : { id, title, state, needs };
  });
}

function detailsOf({ task, phase, reason, since }: Attempt): Partial<TaskStatus> {
  const hasAgent = phase.is === 'working' || phase.is === 'sealing' || phase.is === 'queued';
  return {
    since,
    ...(phase.is !== 'skipped' && { branch: branchOf(task) }),
    ...(reason && { reason }),
    ...(hasAgent && { agent: task.name }),
    ...(phase.is === 'review' && { agent: reviewerOf(task) }),
  };
}
