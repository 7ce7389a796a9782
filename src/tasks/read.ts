import { hash } from 'node:crypto';
import { statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { errorMessage, UsageError } from '../common/errors.ts';
import { firstLine } from '../common/text.ts';
import { readTextFile } from '../common/text-file.ts';
import { taskFilesIn, taskFolder, tasksInFolder } from './from-folder.ts';
import { tasksInJson } from './from-json.ts';
import { tasksInMarkdown } from './from-markdown.ts';
import { foldId, type Task, type WrittenTask } from './task.ts';

export const MAX_BACKLOG_BYTES: number = 16 * 1024 * 1024;
const MAX_TASKS = 20_000;
const MAX_TITLE = 500;

export interface TaskFile {
  tasks: Task[];
  warnings: string[];
}

export function formatOf(path: string): 'folder' | 'json' | 'markdown' {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return 'folder';
  return /\.(?:json[cl5]?|ndjson)$/i.test(path) ? 'json' : 'markdown';
}

/** Reads a backlog in any of its formats. `file` is a path from `root`. Nothing in it is run. */
export function readTasks(root: string, file: string): TaskFile {
  const format = formatOf(resolve(root, file));
  const path = format === 'folder' ? taskFolder(resolve(root, file)) : resolve(root, file);
  const name = relative(root, path) || '.';
  let written: WrittenTask[];
  try {
    written =
      format === 'folder'
        ? tasksInFolder(path, name)
        : (format === 'json' ? tasksInJson : tasksInMarkdown)(
            readTextFile(path, { maxBytes: MAX_BACKLOG_BYTES }),
            name,
          );
  } catch (error) {
    throw new UsageError(error instanceof RangeError ? `${name}: it is nested too deeply` : errorMessage(error));
  }
  if (written.length === 0) throw new UsageError(`${name}: no tasks found; ${EXPECTED[format]}`);
  if (written.length > MAX_TASKS) throw new UsageError(`${name}: over the limit of ${MAX_TASKS} tasks`);
  // Finished tasks are often moved out of a folder, so there a missing one holds up only the tasks that need it.
  return link(written, name, { missingIsFatal: format !== 'folder' });
}

const EXPECTED = {
  markdown: 'write each as a line like "- [ ] Add a login form", or under a heading like "## Task 1: Add a login form"',
  json: 'expected a list of tasks, alone or under a key such as "userStories" or "tasks"',
  folder: 'expected a Markdown file for each task',
};

/** Changes whenever the backlog is saved. */
export function stampOf(path: string): string {
  const folder = formatOf(path) === 'folder' && taskFolder(path);
  return [path, ...(folder ? taskFilesIn(folder).map((file) => join(folder, file)) : [])]
    .map((file) => {
      const stats = statSync(file, { throwIfNoEntry: false });
      return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
    })
    .join();
}

const digest = (text: string): string => hash('sha1', text, 'hex');

/** A task with no id is named after its title, so that it keeps its id when lines are added above it. */
function idFromTitle(title: string): string {
  const words = title
    .slice(0, 80)
    .toLowerCase()
    .match(/[a-z\d]+/g) ?? ['task'];
  return `${words.slice(0, 3).join('-').slice(0, 24).replace(/-$/, '')}-${digest(title).slice(0, 5)}`;
}

function link(written: WrittenTask[], file: string, { missingIsFatal }: { missingIsFatal: boolean }): TaskFile {
  const warnings: string[] = [];
  const byId = new Map<string, Task[]>();
  const linked = new Map<WrittenTask, Task>();
  for (const source of written) {
    const title = /^[ -~]{1,500}$/.test(source.title) ? source.title : firstLine(source.title, MAX_TITLE);
    const given = source.id === undefined ? idFromTitle(title) : firstLine(source.id, 100);
    const namesakes = byId.getOrInsert(foldId(given), []);
    const id = namesakes.length === 0 ? given : `${given}~${namesakes.length + 1}`;
    if (id !== given)
      warnings.push(`${source.place}: the ${source.id ? `id ${given}` : 'title'} is repeated, so this task is ${id}`);
    // Two tasks that share an id differ in their titles, and keep their keys when the other is deleted.
    const twins = namesakes.filter((other) => other.title === title).length;
    const key = digest(`${file}\0${foldId(given)}\0${title}\0${twins}`).slice(0, 12);
    const name =
      source.id === undefined && id === given
        ? id
        : `${given.replace(/\W+/g, '-').slice(0, 24).replace(/^-|-$/g, '') || 'task'}-${key.slice(0, 4)}`;
    const priority = source.priority ?? Number.MAX_SAFE_INTEGER;
    const task = { id, key, name, title, text: source.text, state: source.state, needs: [], priority };
    namesakes.push(task);
    linked.set(source, task);
  }
  for (const [source, task] of linked) {
    if (source.needs.length === 0 && !source.follows) continue;
    const named = source.needs.flatMap((id) => {
      const found = byId.get(foldId(id));
      if (found || task.state !== 'open') return found?.map((needed) => needed.id) ?? [];
      const problem = `${source.place}: ${task.id} depends on ${id}, and no task has that id`;
      if (missingIsFatal) throw new UsageError(problem);
      warnings.push(`${problem}, so it waits`);
      return id;
    });
    task.needs = [
      ...new Set([...(source.follows ?? []).flatMap((earlier) => linked.get(earlier)?.id ?? []), ...named]),
    ];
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
