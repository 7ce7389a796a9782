import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../common/errors.ts';
import type { Project } from '../common/project.ts';
import { suggestion } from '../common/suggestion.ts';
import { expandHome } from '../config/command-line.ts';
import { taskStatuses } from '../core/backlog/standing.ts';
import { type Backlog, EMPTY_BACKLOG, isUnderWay } from '../core/backlog/state.ts';
import { DEFAULT_BRANCH, type TaskStatus } from '../protocol/tasks.ts';
import { markedTasks } from '../workspace/landing-marks.ts';
import { MADE_UP_ID } from './named-task.ts';
import { formatOf, readTaskFile } from './read-file.ts';
import type { SavedBacklog } from './saved.ts';
import { backlogsFolder } from './saved-place.ts';
import { foldId, type Task } from './task.ts';

// How a backlog stands, from its file, its saved state and git. No server is asked.

const USUAL_FILES = ['BACKLOG.md', 'backlog.md', 'TODO.md', 'todo.md', 'tasks.md', 'prd.json', 'backlog/tasks'];

export interface Survey {
  /** A path from the project's root. */
  file: string;
  branch: string;
  tasks: TaskStatus[];
  /** The same tasks, as their file has them. */
  written: Task[];
  warnings: string[];
  saved: SavedBacklog | undefined;
  landed: Set<string>;
}

/** Reading saved state takes a schema library, which takes longer to load than a first listing takes. */
async function savedState(root: string): Promise<typeof import('./saved.ts') | undefined> {
  return existsSync(backlogsFolder(root)) ? import('./saved.ts') : undefined;
}

/** The file that is given, else the config's, else the one that was last worked on, else one with a usual name. */
export async function locateBacklog(
  project: Project,
  given?: string,
): Promise<{ file?: string | undefined; branch?: string | undefined }> {
  const { root, configFile } = project;
  const store = await savedState(root);
  const saved = given === undefined ? undefined : store?.savedBacklog(root, resolve(given));
  if (saved) return saved;
  const config = configFile ? (await import('../config/load.ts')).loadConfig(configFile).tasks : undefined;
  const found = (): string | undefined =>
    [store?.latestBacklogFile(root) ?? [], USUAL_FILES].flat().find((name) => existsSync(resolve(root, name)));
  return {
    file: given === undefined ? (config ? expandHome(config.file) : found()) : resolve(given),
    branch: config?.branch,
  };
}

export async function surveyBacklog(project: Project, given?: string): Promise<Survey> {
  const { root } = project;
  const { file, ...located } = await locateBacklog(project, given);
  if (file === undefined)
    throw new UsageError(
      `no backlog in ${root}; name one with --file or under tasks: in kickmux.yaml, or begin one with \`kickmux task add TEXT\``,
    );
  const saved = (await savedState(root))?.savedBacklog(root, file);
  const branch = (saved?.owner ? saved.branch : located.branch) ?? saved?.branch ?? DEFAULT_BRANCH;
  // Git searches while the file is read.
  const searching = landedTasks(root, branch);
  const read = formatOf(resolve(root, file)) === 'folder' ? (await import('./read.ts')).readTasks : readTaskFile;
  const { tasks: written, warnings } = read(root, file);
  const landed = await searching;
  const backlog = saved?.owner ? saved.backlog : atRest(saved?.backlog ?? EMPTY_BACKLOG);
  return { file, branch, tasks: taskStatuses(backlog, { tasks: written, landed }), written, warnings, saved, landed };
}

/** With no supervisor, nothing is running. */
function atRest(backlog: Backlog): Backlog {
  const attempts = Object.entries(backlog.attempts).map(([key, attempt]) => [
    key,
    isUnderWay(attempt) ? { ...attempt, phase: { is: 'open' } } : attempt,
  ]);
  return { ...backlog, attempts: Object.fromEntries(attempts) };
}

/** HEAD counts too, because the person may have merged the branch and deleted it. */
export function landedTasks(root: string, branch: string): Promise<Set<string>> {
  return markedTasks(root, 'HEAD', `refs/heads/${branch}`);
}

/** By its id, or by the start of an id that kickmux made from its title. */
export function findTask<Found extends { id: string }>(tasks: readonly Found[], id: string): Found {
  const wanted = foldId(id);
  const exact = tasks.find((task) => task.id === id) ?? tasks.find((task) => foldId(task.id) === wanted);
  const begun = exact
    ? [exact]
    : tasks.filter((task) => wanted && MADE_UP_ID.test(task.id) && task.id.startsWith(wanted));
  if (begun.length === 1) return begun[0] as Found;
  const ids = (begun.length > 0 ? begun : tasks).map((task) => task.id);
  if (begun.length > 1) throw new UsageError(`"${id}" could be ${ids.slice(0, 5).join(' or ')}`);
  throw new UsageError(
    `no task has the id "${id}"${suggestion(id, ids).replace(/; expected.*/s, '; `kickmux task list` shows the ids')}`,
  );
}
