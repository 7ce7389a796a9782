import { relative } from 'node:path';
import type { Command } from 'commander';
import { loadConfig } from '../../../config/load.ts';
import { Catalog } from '../../../lessons/catalog.ts';
import type { Lesson } from '../../../lessons/lesson.ts';
import type { NewLesson } from '../../../lessons/scaffold.ts';
import { findSources } from '../../../lessons/sources.ts';
import { findLessonProject, type Workspace } from '../../../lessons/workspace.ts';
import { warn } from '../../helpers.ts';

export function workspaceOf(command: Command): Workspace {
  const project = findLessonProject(command.optsWithGlobals());
  return { ...project, config: loadConfig(project.configFile).lessons };
}

/** The workspace's lessons and those of its pools. Folders that cannot be read are named on standard error. */
export function catalogOf({ root, config }: Workspace, shipped: boolean = false): Catalog {
  const { sources, problems } = findSources(root, { ...config, shipped });
  const catalog = new Catalog(sources);
  for (const { file, line, message } of [...problems, ...catalog.problems])
    warn(`${relative(root, file)}:${line}: ${message}`);
  return catalog;
}

/** Rows as lines, with each column as wide as its widest cell. */
export function columns(rows: readonly string[][]): string[] {
  const widths: number[] = [];
  for (const row of rows)
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, cell.length);
  return rows.map((row) =>
    row
      .map((cell, index) => cell.padEnd(widths[index] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

export function shownPath({ source, path }: Lesson, { root }: Workspace): string {
  return source.kind === 'shipped' ? path : relative(root, path);
}

/** The options that `lesson new` and `lesson propose` share. */
export function newLessonOf(command: Command, id: string): NewLesson {
  const { keyword = [], in: origins, title, rule, context, guard } = command.opts();
  return { id, keywords: keyword, origins, title, rule, context, guard };
}
