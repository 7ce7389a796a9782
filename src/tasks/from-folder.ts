import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../common/errors.ts';
import { readFrontmatter } from '../common/frontmatter.ts';
import { headingsOf, readMarkdown } from '../common/markdown.ts';
import { readTextFile } from '../common/text-file.ts';
import { fieldsOf, NEEDS, taskFromFields } from './from-fields.ts';
import { dependenciesIn, KnownIds, mayNameDependencies } from './references.ts';
import { foldId, stateStatedIn, type WrittenTask } from './task.ts';

const MAX_TASK_BYTES = 1024 * 1024;
const NOT_A_TASK = /^(?:[._].*|readme|index|template|agents|claude|license)\.(?:md|markdown)$/i;

/** Backlog.md keeps its tasks in `backlog/tasks`, and people name either folder. */
export function taskFolder(folder: string): string {
  return taskFilesIn(folder).length === 0 && existsSync(join(folder, 'tasks')) ? join(folder, 'tasks') : folder;
}

export function taskFilesIn(folder: string): string[] {
  // Numbers count by their value, and a collator would take longer to start than the sort takes.
  const padded = (name: string): string => name.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(12, '0'));
  return readdirSync(folder)
    .filter((name) => /\.(?:md|markdown)$/i.test(name) && !NOT_A_TASK.test(name))
    .map((name) => ({ name, order: padded(name) }))
    .sort((one, other) => (one.order < other.order ? -1 : 1))
    .map(({ name }) => name);
}

/** One task for each Markdown file. The boxes in a file are its criteria. */
export function tasksInFolder(folder: string, name: string): WrittenTask[] {
  const read = taskFilesIn(folder).map((file) => readTask(join(folder, file), file, join(name, file)));
  if (read.every(({ ordinal }) => Number.isFinite(ordinal))) read.sort((one, other) => one.ordinal - other.ordinal);
  const names = read.flatMap(({ task }) => [task.id ?? '', ...(task.aliases ?? [])]);
  const present = new Set(names.map(foldId));
  const filedAway = new Set(
    ['../completed', '../archive/tasks', 'completed', 'done']
      .map((place) => join(folder, place))
      .flatMap((place) => (existsSync(`${place}/.`) ? taskFilesIn(place) : []))
      .flatMap((file) => namesOf(file).map(foldId)),
  );
  let known: KnownIds | undefined;
  for (const { task, body } of read) {
    if (body !== undefined && mayNameDependencies(body)) {
      known ??= new KnownIds(names);
      const own = [task.id ?? '', ...(task.aliases ?? [])].map(foldId);
      task.needs = dependenciesIn(body, known).filter((id) => !own.includes(foldId(id)));
    }
    task.needs = task.needs.filter((id) => present.has(foldId(id)) || !filedAway.has(foldId(id)));
  }
  return read.map(({ task }) => task);
}

/** `007-login.md` is also `007-login`, `007` and `7`. */
function namesOf(file: string): string[] {
  const [id] = splitFileName(file);
  const [numbered] = /^(?:[a-z]+[-_]?)?\d+(?:\.\d+)*(?=[-_ ])/i.exec(id) ?? [];
  return [file, id, ...(numbered ? [numbered, numbered.replace(/^0+(?=\d)/, '')] : [])];
}

/** `back-12 - Allow-clearing.md` has an id and a title. Any other name is both. */
function splitFileName(file: string): [id: string, title: string] {
  const stem = file.replace(/\.\w+$/, '');
  const [, id = stem, title = stem] = /^(\S+) - (.+)$/.exec(stem) ?? [];
  return [id, title.replace(/[-_]+/g, ' ')];
}

interface TaskInFile {
  task: WrittenTask;
  ordinal: number;
  /** Given only if the frontmatter says nothing of dependencies. */
  body: string | undefined;
}

function readTask(path: string, file: string, place: string): TaskInFile {
  const { data, body, error } = readFrontmatter(readTextFile(path, { maxBytes: MAX_TASK_BYTES }));
  if (error) throw new UsageError(`${place}:${error.line}: ${error.message}`);
  const fields = fieldsOf(data);
  const task = taskFromFields(data, place);
  const [id, title] = splitFileName(file);
  return {
    task: {
      ...task,
      id: task.id ?? id,
      aliases: namesOf(file),
      title: task.title || headingsOf(readMarkdown(body)).find(({ depth }) => depth === 1)?.text || title,
      state: fields.has('status') ? task.state : (stateStatedIn(body) ?? task.state),
      text: () => [fields.get('description'), body].filter(Boolean).join('\n\n').trim(),
    },
    ordinal: Number(fields.get('ordinal')),
    body: NEEDS.some((name) => fields.has(name)) ? undefined : body,
  };
}
