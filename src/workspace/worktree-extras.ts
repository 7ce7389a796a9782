import { constants, existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { EXCHANGE } from '../common/exchange.ts';
import { git, gitBytes, tryGit } from './git.ts';

// What `git worktree add` leaves out.

interface Submodule {
  name: string;
  path: string;
}

async function submodulesOf(folder: string): Promise<Submodule[]> {
  if (!existsSync(join(folder, '.gitmodules'))) return [];
  const [listed = '', index] = await Promise.all([
    tryGit(folder, 'config', '--null', '--file', '.gitmodules', '--get-regexp', String.raw`^submodule\..*\.path$`),
    git(folder, 'ls-files', '-z', '--stage'),
  ]);
  const linked = new Set(index.matchAll(/(?:^|\0)160000 [^\t]*\t([^\0]*)/g).map(([, path]) => path));
  return [...listed.matchAll(/submodule\.([^\n]*)\.path\n([^\0]*)\0/g)]
    .map(([, name = '', path = '']) => ({ name, path }))
    .filter(({ path }) => linked.has(path));
}

const isCheckedOut = (folder: string, { path }: Submodule): boolean => existsSync(join(folder, path, '.git'));

function updateSubmodule(folder: string, { name, path }: Submodule, url: string, protocols?: string): Promise<unknown> {
  const settings = ['-c', `submodule.${name}.url=${url}`, '-c', `submodule.${name}.active=true`];
  const variables = { GIT_ALLOW_PROTOCOL: protocols, GIT_TERMINAL_PROMPT: '0' };
  return gitBytes(folder, [...settings, 'submodule', 'update', '--quiet', '--checkout', '--', path], variables);
}

/** Clones each from the person's own copy, which needs no network. The repository's config is not written to. */
export async function addSubmodules(checkout: string, folder: string): Promise<void> {
  for (const submodule of await submodulesOf(folder)) {
    const { name, path } = submodule;
    const [source, copy] = [join(checkout, path), join(folder, path)];
    if (isCheckedOut(checkout, submodule) && !isCheckedOut(folder, submodule)) {
      const upstream = (await tryGit(source, 'config', 'remote.origin.url'))?.trim() || source;
      const hasCommit = await updateSubmodule(folder, submodule, source, 'file').then(Boolean, () => false);
      if (isCheckedOut(folder, submodule)) await git(copy, 'config', 'remote.origin.url', upstream);
      if (!hasCommit) await updateSubmodule(folder, submodule, upstream);
    } else if (!isCheckedOut(folder, submodule)) {
      // The person does without this one, so a worktree can if it is out of reach.
      const url = await tryGit(folder, 'config', '--file', '.gitmodules', `submodule.${name}.url`);
      if (url) await updateSubmodule(folder, submodule, url.trim()).catch(() => {});
    }
    if (isCheckedOut(folder, submodule)) await addSubmodules(source, copy);
  }
}

/** A merge moves a submodule's pointer and not its files, so the next commit would move the pointer back. */
export async function followSubmodules(checkout: string, folder: string, changed: string[]): Promise<void> {
  const moved = (await submodulesOf(folder)).filter(({ path }) => changed.includes(path));
  for (const submodule of moved.filter((each) => isCheckedOut(folder, each))) {
    const [source, copy] = [join(checkout, submodule.path), join(folder, submodule.path)];
    await gitBytes(copy, ['fetch', '--quiet', source, '+HEAD:refs/remotes/kickmux/checkout'], {
      GIT_ALLOW_PROTOCOL: 'file',
    }).catch(() => {});
    await updateSubmodule(folder, submodule, source);
  }
  if (moved.length > 0) await addSubmodules(checkout, folder);
}

/** Repositories inside a worktree that are no submodules. Git would commit a pointer to each, and none of its files. */
export async function nestedRepositories(folder: string): Promise<string[]> {
  const [listed, submodules] = await Promise.all([
    git(folder, 'ls-files', '-z', '--stage', '--others', '--exclude-standard'),
    submodulesOf(folder),
  ]);
  return [...listed.matchAll(/(?<=^|\0)(?:160000 [^\t]*\t([^\0]*)|([^\0]*)\/)\0/g)]
    .map(([, linked, untracked]) => linked ?? untracked ?? '')
    .filter((path) => existsSync(join(folder, path, '.git')) && !submodules.some((known) => known.path === path));
}

async function someSubmodule(folder: string, test: (copy: string) => Promise<unknown>): Promise<string | undefined> {
  for (const submodule of await submodulesOf(folder)) {
    const copy = join(folder, submodule.path);
    if (isCheckedOut(folder, submodule) && ((await test(copy)) || (await someSubmodule(copy, test))))
      return submodule.path;
  }
  return undefined;
}

/** A submodule's objects are deleted with the worktree. */
export async function hasSubmoduleCommits(folder: string): Promise<boolean> {
  const committed = (copy: string): Promise<unknown> =>
    tryGit(copy, 'log', '-g', '--all', '-1', '--grep-reflog=^commit');
  return (await someSubmodule(folder, committed)) !== undefined;
}

/** The first submodule with edits to its tracked files. */
export function editedSubmodule(folder: string): Promise<string | undefined> {
  return someSubmodule(folder, (copy) => git(copy, 'status', '--porcelain', '--untracked-files=no'));
}

/** Copies the ignored files that `.worktreeinclude` names, in the syntax of `.gitignore`. */
export async function copyIncluded(checkout: string, folder: string): Promise<void> {
  if (!existsSync(join(checkout, '.worktreeinclude'))) return;
  const list = async (...options: string[]): Promise<string[]> =>
    (await git(checkout, 'ls-files', '-z', '--others', '--ignored', ...options)).split('\0').filter(Boolean);
  const [named, ignored] = await Promise.all([
    list('--exclude-from=.worktreeinclude'),
    list('--exclude-standard', '--directory').then((paths) => new Set(paths)),
  ]);
  for (const path of named) {
    const parts = path.split('/');
    const isIgnored = ignored.has(path) || parts.some((_, end) => ignored.has(`${parts.slice(0, end).join('/')}/`));
    // A name that ends in a slash is a repository of its own.
    if (!isIgnored || parts.includes(EXCHANGE) || path.endsWith('/')) continue;
    const options = {
      force: false,
      verbatimSymlinks: true,
      preserveTimestamps: true,
      mode: constants.COPYFILE_FICLONE,
    };
    await cp(join(checkout, path), join(folder, path), options);
  }
}
