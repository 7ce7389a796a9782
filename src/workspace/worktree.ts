import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorMessage, UserError } from '../common/errors.ts';
import type { ShellResult } from '../platform/shell-command.ts';
import { git, tryGit } from './git.ts';
import { addSubmodules, copyIncluded, hasSubmoduleCommits } from './worktree-extras.ts';
import { changesIn, isSetUp, markSetUp } from './worktree-setup.ts';

export interface Worktree {
  /** A folder in the person's checkout. */
  origin: string;
  folder: string;
  /** With none, it is detached, and holds nothing worth keeping. */
  branch?: string | undefined;
}

export class SetupFailure extends UserError {
  readonly result: ShellResult;

  constructor(result: ShellResult) {
    super(`the setup ${result.failure}${result.tail ? `: ${result.tail.split('\n').at(-1)}` : ''}`);
    this.result = result;
  }
}

export interface Opening {
  /** Where a new branch starts. */
  start?: string;
  /** Runs the person's `setup`. */
  setUp?: (() => Promise<ShellResult>) | undefined;
}

/** Git fails when it lists worktrees while another is half made, so changes to them take turns. */
let turn: Promise<unknown> = Promise.resolve();

export function inTurn<Result>(change: () => Promise<Result>): Promise<Result> {
  const result = turn.then(change);
  turn = result.catch(() => {});
  return result;
}

export async function checkoutOf(origin: string): Promise<string> {
  return (await git(origin, 'rev-parse', '--show-toplevel')).replace(/\n$/, '');
}

export function isOpen({ folder }: Worktree): boolean {
  return existsSync(join(folder, '.git'));
}

/**
 * Makes a whole worktree: its files, submodules, what `.worktreeinclude` names, and the setup. What an earlier run left
 * is taken up where it stands, and a setup that was cut short is run again. Gives whether the worktree is new.
 */
export async function openWorktree(worktree: Worktree, { start = 'HEAD', setUp }: Opening = {}): Promise<boolean> {
  const { origin, folder } = worktree;
  const isNew = await inTurn(async () => !isOpen(worktree) && (await add(worktree, start)));
  if (isSetUp(folder)) return isNew;
  const checkout = await checkoutOf(origin);
  await Promise.all([addSubmodules(checkout, folder), copyIncluded(checkout, folder)]);
  const before = isNew ? [] : await changesIn(folder);
  const result = await setUp?.();
  if (result?.failure) throw new SetupFailure(result);
  // Only a branch is committed to, so only there is it worth asking git what the setup made.
  if (worktree.branch) await markSetUp(folder, before);
  return isNew;
}

async function add({ origin, folder, branch }: Worktree, start: string): Promise<true> {
  if (!(await tryGit(origin, 'rev-parse', '--verify', 'HEAD')))
    throw new UserError(`worktree: true needs a git repository with a commit in ${origin}`);
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  const exists = branch && (await tryGit(origin, 'rev-parse', '--verify', `refs/heads/${branch}`));
  const words = exists ? [folder, branch] : [...(branch ? ['--no-track', '-b', branch] : ['--detach']), folder, start];
  await git(origin, 'worktree', 'add', '--quiet', ...words).catch(async (error) => {
    // Git still lists a worktree whose folder was deleted by hand.
    if (existsSync(folder) || (await tryGit(origin, 'worktree', 'remove', '-ff', folder)) === undefined) throw error;
    await add({ origin, folder, branch }, start);
  });
  return true;
}

/** Deletes a worktree with all that is in it. Its branch stays. */
export function discardWorktree({ origin, folder }: Worktree): Promise<void> {
  return inTurn(async () => {
    if (!existsSync(folder) || (await tryGit(origin, 'worktree', 'remove', '-ff', folder)) !== undefined) return;
    rmSync(folder, { recursive: true, force: true });
  });
}

export interface Closing {
  /** What must hold every commit of its branch. */
  mergedInto?: string;
  /** Ignored files are what building and testing left, so they may go. */
  dropIgnored?: boolean;
}

/** Removes a worktree and its branch, unless they hold something that would be lost. Gives why they were kept. */
export async function closeWorktree(worktree: Worktree, closing: Closing = {}): Promise<string | undefined> {
  const { origin, folder, branch } = worktree;
  try {
    const heads = branch ? [`refs/heads/${branch}`] : [];
    if (isOpen(worktree)) {
      // Otherwise ignored files count: git would delete them unasked, and they may be a night's results.
      if ((await changesIn(folder)).some(({ ignored }) => !(ignored && closing.dropIgnored)))
        return 'it has files that are not committed';
      if (await hasSubmoduleCommits(folder)) return 'it has commits in a submodule';
      heads.push((await git(folder, 'rev-parse', 'HEAD')).trim());
    }
    const merged = closing.mergedInto ?? 'HEAD';
    if (await git(origin, 'rev-list', '--max-count=1', '--ignore-missing', ...heads, '--not', merged, '--'))
      return `${branch} has commits that are not merged`;
    await discardWorktree(worktree);
    if (branch) await inTurn(() => tryGit(origin, 'branch', '--delete', '--force', branch));
    return undefined;
  } catch (error) {
    return errorMessage(error);
  }
}
