import { createHash } from 'node:crypto';
import { existsSync, type Stats } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { tryGit } from '../../workspace/git.ts';

/** Past this many changed files, only their names are compared. Outside git, no more are looked at. */
const MAX_FILES = 20_000;
const NOT_WORK = /^(\..*|node_modules|__pycache__)$/;

export type IsNotWork = (file: string, stats: Stats | undefined) => boolean;

/** Changes whenever HEAD or a file that git does not ignore changes, in submodules too. */
export async function workFingerprint(cwd: string, isNotWork: IsNotWork, outer?: string): Promise<string> {
  const top = (await tryGit(cwd, 'rev-parse', '--show-toplevel'))?.trimEnd();
  if (outer && top === outer) return '';
  const [head, files] = top
    ? await Promise.all([tryGit(top, 'rev-parse', 'HEAD'), changedFiles(top)])
    : ['', await allFiles(cwd)];
  const allStats = await Promise.all(files.slice(0, MAX_FILES).map((file) => lstat(file).catch(() => undefined)));
  const hash = createHash('sha256').update(head ?? '');
  for (const [index, file] of files.entries()) {
    const stats = allStats[index];
    if (stats?.isDirectory() && existsSync(join(file, '.git')))
      hash.update(await workFingerprint(file, isNotWork, top));
    else if (!isNotWork(file, stats)) hash.update(`${file} ${stats?.size} ${stats?.mtimeMs}\0`);
  }
  return hash.digest('hex').slice(0, 16);
}

async function changedFiles(top: string): Promise<string[]> {
  const status = await tryGit(top, 'status', '--porcelain', '-z', '--untracked-files=all', '--no-renames');
  return (status ?? '')
    .split('\0')
    .filter(Boolean)
    .map((entry) => resolve(top, entry.slice(3)));
}

async function allFiles(top: string): Promise<string[]> {
  const files: string[] = [];
  const folders = [top];
  for (const folder of folders) {
    if (files.length + folders.length > MAX_FILES) break;
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      if (!NOT_WORK.test(entry.name)) (entry.isDirectory() ? folders : files).push(join(folder, entry.name));
    }
  }
  return files.sort();
}
