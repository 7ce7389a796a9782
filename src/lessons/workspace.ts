import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { EXCHANGE } from '../common/exchange.ts';
import { findProject, type Project, projectAt } from '../common/project.ts';
import type { LessonConfig } from './sources.ts';

export interface Workspace extends Project {
  config: LessonConfig;
}

/** `--dir`, else the kickmux project, else the nearest folder upwards that has lessons or is a repository. */
export function findLessonProject(options: { dir?: string; config?: string }, from: string = process.cwd()): Project {
  const found = findProject(options.config, from);
  const root = options.dir
    ? namedRoot(resolve(options.dir))
    : found.configFile
      ? found.root
      : nearestWithLessons(found.root);
  const project = projectAt(root ?? found.root);
  const configFile = options.config ? found.configFile : project.configFile;
  return { root: project.root, configFile };
}

/** People also name the lessons folder itself. */
function namedRoot(folder: string): string {
  const isLessonFolder = basename(folder) === 'lessons' && !isWorkspace(folder) && !projectAt(folder).configFile;
  return isLessonFolder ? dirname(folder) : folder;
}

function nearestWithLessons(folder: string): string | undefined {
  if (isWorkspace(folder) || ['.git', EXCHANGE].some((name) => existsSync(join(folder, name)))) return folder;
  const parent = dirname(folder);
  return parent === folder || parent === homedir() ? undefined : nearestWithLessons(parent);
}

function isWorkspace(folder: string): boolean {
  const has = (name: string): boolean => existsSync(join(folder, name));
  return has('gptme.toml') || (has('lessons') && basename(folder) !== 'knowledge');
}
