import { appendFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { applyEdits, modify, parse } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';
import { UsageError } from '../common/errors.ts';
import { headingsOf, readMarkdown } from '../common/markdown.ts';
import { plainText } from '../common/text.ts';
import { decodeText, readBytes } from '../common/text-file.ts';
import { taskFolder } from './from-folder.ts';
import { listIn, tasksInJson } from './from-json.ts';
import { tasksInMarkdown } from './from-markdown.ts';
import { readTasks } from './read.ts';
import { formatOf, MAX_BACKLOG_BYTES } from './read-file.ts';
import type { Task, WrittenTask } from './task.ts';

/** Adds a task at the end of a backlog, in the backlog's own format. The rest of the file stays as it is. */
export function addTask(root: string, file: string, given: string): Task {
  const [title = '', ...lines] = plainText(given).trim().split('\n');
  if (!title) throw new UsageError('the task is empty');
  const body = lines.join('\n').trim();
  const path = resolve(root, file);
  const format = formatOf(path);
  if (format === 'folder') {
    const folder = taskFolder(path);
    const id = nextId(tasksOrNone(root, file)) ?? 'task-1';
    const name = `${id.toLowerCase()} - ${title.replace(/[^\p{L}\p{N}]+/gu, '-').slice(0, 50)}.md`;
    const frontmatter = `---\nid: ${JSON.stringify(id)}\ntitle: ${JSON.stringify(title)}\nstatus: To Do\n---\n`;
    writeFileSync(join(folder, name), `${frontmatter}${body && `\n${body}\n`}`, { flag: 'wx' });
    return readTasks(root, file).tasks.find((task) => task.id === id) as Task;
  }
  mkdirSync(dirname(path), { recursive: true });
  const bytes = existsSync(path) ? readBytes(path, { maxBytes: MAX_BACKLOG_BYTES }) : Buffer.alloc(0);
  const text = decodeText(bytes, file);
  const eol = bytes.includes('\r\n') ? '\r\n' : '\n';
  const append = (addition: string): void =>
    appendFileSync(path, `${text === '' || text.endsWith('\n') ? '' : '\n'}${addition}\n`.replaceAll('\n', eol));
  if (format === 'markdown') append(markdownFor(text, file, title, body));
  else if (/l$|ndjson$/i.test(path)) append(JSON.stringify(storyFor(tasksInJson(text, file), title, body)));
  else writeFileAtomic.sync(path, withStory(text.trim() ? text : '[]\n', file, title, body).replaceAll('\n', eol));
  return readTasks(root, file).tasks.at(-1) as Task;
}

function tasksOrNone(root: string, file: string): Task[] {
  try {
    return readTasks(root, file).tasks;
  } catch (error) {
    if (String(error).includes('no tasks found')) return [];
    throw error;
  }
}

/** The one after the highest of those that have the form of the last. */
function nextId(tasks: { id: string | undefined }[]): string | undefined {
  const [, stem, digits = ''] = /^(.*?)(\d+)[a-z]?$/.exec(tasks.at(-1)?.id ?? '') ?? [];
  if (stem === undefined) return undefined;
  const numbers = tasks.map(({ id }) => (id?.startsWith(stem) && Number.parseInt(id.slice(stem.length), 10)) || 0);
  return stem + String(Math.max(...numbers) + 1).padStart(digits.length, '0');
}

function markdownFor(text: string, file: string, title: string, body: string): string {
  const tasks = tasksInMarkdown(text, file);
  const id = nextId(tasks);
  const [, marks] = /^(#+) /.exec(tasks.at(-1)?.text() ?? '') ?? [];
  const item = [
    `- [ ] ${id ? `${id}${/^\d+$/.test(id) ? '.' : ''} ` : ''}${title}`,
    ...(body ? ['', ...body.split('\n')] : []),
  ].join('\n  ');
  const depth = headingsOf(readMarkdown(text)).at(-1)?.depth ?? 2;
  const heading = (label: string): string => `\n${marks} ${label} ${title}${body && `\n\n${body}`}`;
  // The end of the file may be a list of criteria, where a box is no task.
  const forms = marks
    ? [
        ...['Step', 'Task'].map((word) => heading(`${id ? `${word} ${id}` : word}:`)),
        heading(`${id}.`),
        `\n${marks.slice(1)} More tasks\n${heading(`${id}.`)}`,
      ]
    : [item, `\n${'#'.repeat(Math.min(depth, 2))} More tasks\n\n${item}`];
  const form = forms.find((addition) => tasksInMarkdown(`${text}\n${addition}`, file).length > tasks.length);
  if (!form)
    throw new UsageError(`${file}: a task at its end would not be read; does it end in an open code block or comment?`);
  return form;
}

function storyFor(tasks: WrittenTask[], title: string, description: string): object {
  return { id: nextId(tasks), title, description: description || undefined, passes: false };
}

function withStory(text: string, file: string, title: string, body: string): string {
  const tasks = tasksInJson(text, file);
  const document: unknown = parse(text, [], { allowTrailingComma: true });
  const path =
    pathTo(listIn(document).at(-1), document)?.slice(0, -1) ?? (Array.isArray(document) ? [] : ['userStories']);
  const indent = /^[ \t]+/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length, eol: '\n' };
  return applyEdits(text, modify(text, [...path, -1], storyFor(tasks, title, body), { formattingOptions }));
}

function pathTo(wanted: unknown, within: unknown): (string | number)[] | undefined {
  if (wanted === undefined || typeof within !== 'object' || within === null) return undefined;
  for (const [key, value] of Array.isArray(within) ? within.entries() : Object.entries(within)) {
    const rest = value === wanted ? [] : pathTo(wanted, value);
    if (rest) return [key, ...rest];
  }
  return undefined;
}
