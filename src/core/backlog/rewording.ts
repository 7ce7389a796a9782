import type { Task } from '../../tasks/task.ts';
import type { TaskLabel } from './state.ts';

// A task's key changes with its title, because the next plan reuses its ids. A corrected title is still the same task.

const pairsOf = (title: string): Set<string> =>
  new Set(
    title
      .toLowerCase()
      .matchAll(/(?=(..))/g)
      .map(([, pair]) => pair as string),
  );

export function isRewording(before: TaskLabel, after: TaskLabel): boolean {
  if (before.id !== after.id || before.key === after.key) return false;
  const [old, fresh] = [pairsOf(before.title), pairsOf(after.title)];
  return old.intersection(fresh).size >= 0.7 * Math.min(old.size, fresh.size);
}

/** Of the tasks that a save has brought into the file, those that stand in the place of a landed one much like them. */
export function rewordedAfterLanding(
  landed: ReadonlyMap<string, Task>,
  before: readonly Task[],
  after: readonly Task[],
): Task[] {
  if (landed.size === 0) return [];
  const [known, kept] = [before, after].map((tasks) => new Set(tasks.map(({ key }) => key)));
  return after.filter((task) => {
    const old = landed.get(task.id);
    return old && task.state === 'open' && !known?.has(task.key) && !kept?.has(old.key) && isRewording(old, task);
  });
}
