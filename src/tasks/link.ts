import { errorMessage, UsageError } from '../common/errors.ts';
import { firstLine } from '../common/text.ts';
import { idFromTitle, NamedTask } from './named-task.ts';
import { foldId, type Task, type WrittenTask } from './task.ts';

const MAX_TASKS = 20_000;
const MAX_TITLE = 500;

export interface TaskFile {
  tasks: Task[];
  warnings: string[];
}

const EXPECTED = {
  markdown: 'write each as a line like "- [ ] Add a login form", or under a heading like "## Task 1: Add a login form"',
  json: 'expected a list of tasks, alone or under a key such as "userStories" or "tasks"',
  folder: 'expected a Markdown file for each task',
};

export type TaskFormat = keyof typeof EXPECTED;

/** Gives the tasks that `read` finds their ids, and checks what they need. */
export function linkTasks(file: string, format: TaskFormat, read: () => WrittenTask[]): TaskFile {
  let written: WrittenTask[];
  try {
    written = read();
  } catch (error) {
    throw new UsageError(error instanceof RangeError ? `${file}: it is nested too deeply` : errorMessage(error));
  }
  if (written.length === 0) throw new UsageError(`${file}: no tasks found; ${EXPECTED[format]}`);
  if (written.length > MAX_TASKS) throw new UsageError(`${file}: over the limit of ${MAX_TASKS} tasks`);
  // Finished tasks are often moved out of a folder, so there a missing one holds up only the tasks that need it.
  return link(written, file, { missingIsFatal: format !== 'folder' });
}

/** Most text is plain already, and asking is quicker than making it so. */
const oneLine = (text: string, limit: number): string =>
  text.length <= limit && /^[ -~]+$/.test(text) ? text : firstLine(text, limit);

function link(written: WrittenTask[], file: string, { missingIsFatal }: { missingIsFatal: boolean }): TaskFile {
  const warnings: string[] = [];
  const byId = new Map<string, Task[]>();
  const linked = new Map<WrittenTask, Task>();
  for (const source of written) {
    const title = oneLine(source.title, MAX_TITLE);
    const given = source.id === undefined ? idFromTitle(title) : oneLine(source.id, 100);
    const namesakes = byId.getOrInsert(foldId(given), []);
    const id = namesakes.length === 0 ? given : `${given}~${namesakes.length + 1}`;
    if (id !== given)
      warnings.push(`${source.place}: the ${source.id ? `id ${given}` : 'title'} is repeated, so this task is ${id}`);
    const twins = id === given ? 0 : namesakes.filter((other) => other.title === title).length;
    const task = new NamedTask(source, { file, given, id, title, twins });
    namesakes.push(task);
    linked.set(source, task);
  }
  // An id counts before another task's alias.
  const byAlias = new Map<string, Task[]>();
  for (const [{ aliases = [] }, task] of linked)
    for (const alias of new Set(aliases.map(foldId))) byAlias.getOrInsert(alias, []).push(task);
  const find = (id: string): Task[] | undefined => byId.get(foldId(id)) ?? byAlias.get(foldId(id));
  for (const [{ parent, needs }, task] of linked)
    for (const whole of (parent && find(parent)) || [])
      if (whole !== task && !needs.some((id) => find(id)?.includes(whole))) whole.needs.push(task.id);
  for (const [source, task] of linked) {
    if (source.needs.length === 0 && !source.follows) continue;
    const named = source.needs.flatMap((id) => {
      const found = find(id);
      if (found || task.state !== 'open') return found?.map((needed) => needed.id) ?? [];
      const problem = `${source.place}: ${task.id} depends on ${id}, and no task has that id`;
      if (missingIsFatal) throw new UsageError(problem);
      warnings.push(`${problem}, so it waits`);
      return id;
    });
    const earlier = (source.follows ?? []).flatMap((other) => linked.get(other)?.id ?? []);
    task.needs = [...new Set([...task.needs, ...earlier, ...named])];
  }
  const tasks = [...linked.values()];
  refuseCycles(tasks, file);
  return { tasks, warnings };
}

/** Without recursion, because a plan may be one chain of thousands. A ticked task waits for nothing. */
function refuseCycles(tasks: Task[], file: string): void {
  const unvisited = new Map(
    tasks.filter(({ state, needs }) => state !== 'done' && needs.length > 0).map(({ id, needs }) => [id, [...needs]]),
  );
  for (const start of unvisited.keys()) {
    const path = [start];
    const onPath = new Set(path);
    for (let here = path.at(-1); here !== undefined; here = path.at(-1)) {
      const next = unvisited.get(here)?.pop();
      if (next === undefined) {
        unvisited.delete(here);
        onPath.delete(here);
        path.pop();
      } else if (onPath.has(next)) {
        const cycle = [...path.slice(path.indexOf(next)), next];
        const shown = cycle.length > 12 ? [...cycle.slice(0, 10), '…', next] : cycle;
        throw new UsageError(`${file}: its dependencies form a cycle: ${shown.join(' needs ')}`);
      } else if (unvisited.has(next)) {
        path.push(next);
        onPath.add(next);
      }
    }
  }
}
