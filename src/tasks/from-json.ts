import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { UsageError } from '../common/errors.ts';
import { fieldsOf, taskFromFields } from './from-fields.ts';
import type { WrittenTask } from './task.ts';

const LISTS = ['userstories', 'stories', 'tasks', 'features', 'items', 'issues', 'backlog'];

/** prd.json and its variants, Task Master's tasks.json, and an export of beads with one task on each line. */
export function tasksInJson(text: string, name: string): WrittenTask[] {
  const rows = /\.(?:jsonl|ndjson)$/i.test(name)
    ? text.split('\n').flatMap((line, index) => (line.trim() ? [parseJson(line, name, index)] : []))
    : listIn(parseJson(text, name, 0));
  return rows.map((row, index) => {
    const written = typeof row === 'string' ? { title: row } : row;
    const task = taskFromFields(written, `${name}, task ${index + 1}`);
    if (!task.title && !task.id) throw new UsageError(`${task.place}: has no title, description or id`);
    task.title ||= task.id ?? '';
    // Task Master lets a task depend on subtask 2.1, which is done with the rest of task 2.
    const subtasks: unknown = written && Reflect.get(Object(written), 'subtasks');
    if (Array.isArray(subtasks)) {
      task.aliases = subtasks.map((part) => `${task.id}.${part?.id}`);
      task.needs = task.needs.filter((id) => !task.aliases?.includes(id));
    }
    return task;
  });
}

/** The tasks are at the top, under one of the usual keys, under a tag such as `master`, or split among phases. */
export function listIn(document: unknown, depth = 0): unknown[] {
  if (Array.isArray(document)) return document;
  const fields = fieldsOf(document);
  const list = LISTS.map((key) => fields.get(key)).find(Array.isArray);
  if (list || depth > 1) return list ?? [];
  const inner = [fields.get('master'), ...fields.values()].map((value) =>
    (Array.isArray(value) ? value : [value]).flatMap((part) => (Array.isArray(part) ? [] : listIn(part, depth + 1))),
  );
  return inner.find(({ length }) => length > 0) ?? [];
}

function parseJson(text: string, name: string, linesAbove: number): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // A file that was edited by hand has comments and trailing commas, and one from a chat no-break spaces or a fence.
    const errors: ParseError[] = [];
    const value = parse(
      text.replaceAll('\u00a0', ' ').replace(/^```.*$/gm, (fence) => ' '.repeat(fence.length)),
      errors,
      { allowTrailingComma: true },
    );
    const [error] = errors;
    if (!error) return value;
    const problem = printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&');
    throw new UsageError(
      `${name}:${linesAbove + text.slice(0, error.offset).split('\n').length}: not valid JSON: ${problem.toLowerCase()}`,
    );
  }
}
