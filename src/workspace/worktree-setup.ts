import { execFile } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { git } from './git.ts';

// What the setup made is not the agent's work: it is not committed for it, and it does not keep a worktree alive.

export interface Change {
  /** From the top of the worktree. */
  path: string;
  ignored: boolean;
}

/** It lies in the worktree's own git folder, so it goes when the worktree does. */
function markOf(folder: string): string {
  const gitFolder = readFileSync(join(folder, '.git'), 'utf8').replace(/^gitdir: |\n$/g, '');
  return resolve(folder, gitFolder, 'kickmux-set-up');
}

export function isSetUp(folder: string): boolean {
  return existsSync(markOf(folder));
}

/** `earlier` was there before the setup. */
export async function markSetUp(folder: string, earlier: Change[]): Promise<void> {
  const made = (await status(folder)).filter(({ path }) => !earlier.some((change) => change.path === path));
  writeFileSync(markOf(folder), made.map(({ path }) => path).join('\0'));
}

async function status(folder: string): Promise<Change[]> {
  const options = ['--ignored', '--no-renames', '--untracked-files=normal', '--ignore-submodules=none'];
  const entries = (await git(folder, 'status', '--porcelain', '-z', ...options)).split('\0').filter(Boolean);
  return entries.map((entry) => ({ path: entry.slice(3), ignored: entry.startsWith('!!') }));
}

/** Of these paths, those that the setup made and nobody has touched since. */
async function madeBySetup(folder: string, changes: Change[]): Promise<Change[]> {
  if (changes.length === 0 || !isSetUp(folder)) return [];
  const mark = markOf(folder);
  const made = new Set(readFileSync(mark, 'utf8').split('\0'));
  const untouched: Change[] = [];
  for (const change of changes.filter(({ path }) => made.has(path))) {
    const newer = await promisify(execFile)('find', [
      join(folder, change.path),
      '-cnewer',
      mark,
      '-print',
      '-quit',
    ]).then(
      ({ stdout }) => stdout,
      () => 'unknown',
    );
    if (!newer) untouched.push(change);
  }
  return untouched;
}

/** What is not committed in a worktree, but for what its setup left there. */
export async function changesIn(folder: string): Promise<Change[]> {
  const changes = await status(folder);
  const left = await madeBySetup(folder, changes);
  return changes.filter((change) => !left.includes(change));
}

/** What the setup left that `git add --all` would take. */
export async function leftBySetup(folder: string): Promise<string[]> {
  if (!isSetUp(folder) || readFileSync(markOf(folder), 'utf8') === '') return [];
  const visible = (await status(folder)).filter(({ ignored }) => !ignored);
  return (await madeBySetup(folder, visible)).map(({ path }) => path);
}
