import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { git, tryGit } from './git.ts';
import { AS_KICKMUX, commitTree, isAncestor, snapshotOf } from './landing.ts';
import { markLine, type TaskMark } from './landing-marks.ts';
import { checkoutOf, type Worktree } from './worktree.ts';
import { followSubmodules } from './worktree-extras.ts';
import { leftBySetup } from './worktree-setup.ts';

// A task's own side of landing: its worktree and its branch.

type TaskWorktree = Worktree & { branch: string };

/**
 * Commits all that is in the worktree to the task's branch, wherever the agent left HEAD, with the line that names the
 * task. Gives nothing, and commits nothing, if it holds no change of its own beside `base`.
 */
export async function sealWork(
  { folder, branch }: TaskWorktree,
  task: TaskMark,
  base: string,
): Promise<string | undefined> {
  const spared = (await leftBySetup(folder)).map((path) => `:(exclude,literal)${path}`);
  await git(folder, 'add', '--all', '--', '.', ...spared);
  const [written, head, merging] = await Promise.all([
    git(folder, 'write-tree'),
    git(folder, 'rev-list', '--max-count=1', '--format=%T%n%B', 'HEAD', '--'),
    snapshotOf(folder, 'MERGE_HEAD'),
  ]);
  const tree = written.trim();
  const [, headCommit = '', headTree] = /^commit (\w+)\n(\w+)/.exec(head) ?? [];
  const parents = merging ? [headCommit, merging.commit] : [headCommit];
  const fork = (await tryGit(folder, 'merge-base', base, ...parents))?.trim();
  if (fork && (await snapshotOf(folder, fork))?.tree === tree) return undefined;

  const isSealed = !merging && headTree === tree && head.includes(markLine(task));
  const commit = isSealed ? headCommit : await commitTree(folder, tree, parents, `${task.title}\n\n${markLine(task)}`);
  await git(folder, 'update-ref', `refs/heads/${branch}`, commit);
  await git(folder, 'symbolic-ref', 'HEAD', `refs/heads/${branch}`);
  if (merging) await git(folder, 'merge', '--quit');
  return commit;
}

/**
 * Merges the landed branch into a task's worktree, and gives the files that are left with conflict markers.
 * An agent that may edit files and not run git can then resolve them.
 */
export async function catchUp({ origin, folder }: Worktree, landedBranch: string): Promise<string[]> {
  const tip = `refs/heads/${landedBranch}`;
  if (await isAncestor(folder, tip, 'HEAD')) return [];
  const incoming = await changedFiles(folder, `HEAD...${tip}`);
  // Git refuses to merge over what the setup has changed, such as a lock file.
  const inTheWay = (await leftBySetup(folder)).flatMap((left) =>
    incoming.filter((path) => path === left || (left.endsWith('/') && path.startsWith(left))),
  );
  for (const path of inTheWay) await putBack(folder, path, 'HEAD');
  const words = ['merge', '--quiet', '--ff', '--no-edit', '--no-gpg-sign', '--no-verify-signatures', tip];
  const isKnown = (await tryGit(folder, 'var', 'GIT_COMMITTER_IDENT')) !== undefined;
  await tryGit(folder, ...(isKnown ? [] : AS_KICKMUX), ...words);
  await followSubmodules(await checkoutOf(origin), folder, incoming);
  return changedFiles(folder, '--diff-filter=U');
}

async function changedFiles(cwd: string, ...words: string[]): Promise<string[]> {
  const options = ['-z', '--name-only', '--no-relative', '--no-renames'];
  return (await git(cwd, 'diff', ...options, ...words, '--')).split('\0').filter(Boolean);
}

/** Makes a file as it is in `source`, which may be gone. */
async function putBack(folder: string, path: string, source: string): Promise<void> {
  await tryGit(folder, 'add', '--', `:(literal)${path}`);
  await tryGit(folder, 'restore', `--source=${source}`, '--staged', '--worktree', '--', `:(literal)${path}`);
}

/** Undoes the edits that a worktree has made to a file beside `base`, if `essence` finds that they change nothing. */
export async function undoIfIdle(
  folder: string,
  path: string,
  base: string,
  essence: (text: string) => string,
): Promise<void> {
  const after = await readFile(join(folder, path), 'utf8').catch(() => '');
  if (essence(after) === after) return;
  const merging = await snapshotOf(folder, 'MERGE_HEAD');
  const fork = merging?.commit ?? (await tryGit(folder, 'merge-base', base, 'HEAD'))?.trim();
  const before = fork && (await tryGit(folder, 'cat-file', 'blob', `${fork}:${path}`));
  if (fork && before && before !== after && essence(before) === essence(after)) await putBack(folder, path, fork);
}

/** The files in which a commit adds the markers of a conflict with the landed branch. */
export async function unresolvedIn(cwd: string, commit: string, landedBranch: string): Promise<string[]> {
  const marker = `^>>>>>>> (refs/heads/)?${landedBranch.replace(/[.+$(){}|]/g, '\\$&')}(:|\r?$)`;
  return changedFiles(cwd, `-G${marker}`, `refs/heads/${landedBranch}...${commit}`);
}
