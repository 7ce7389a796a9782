import { statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { readTextFile } from '../common/text-file.ts';
import { tasksInJson } from './from-json.ts';
import { tasksInMarkdown } from './from-markdown.ts';
import { linkTasks, type TaskFile, type TaskFormat } from './link.ts';

export const MAX_BACKLOG_BYTES: number = 16 * 1024 * 1024;

export function formatOf(path: string): TaskFormat {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return 'folder';
  return /\.(?:json[cl5]?|ndjson)$/i.test(path) ? 'json' : 'markdown';
}

/** A backlog that is one file. This needs no YAML reader, which a folder's frontmatter does. */
export function readTaskFile(root: string, file: string): TaskFile {
  const path = resolve(root, file);
  const name = relative(root, path);
  const format = formatOf(path);
  const read = format === 'json' ? tasksInJson : tasksInMarkdown;
  return linkTasks(name, format, () => read(readTextFile(path, { maxBytes: MAX_BACKLOG_BYTES }), name));
}
