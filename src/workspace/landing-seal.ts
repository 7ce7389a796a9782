import { git, tryGit } from './git.ts';
import { AS_KICKMUX, commitTree, snapshotOf } from './landing.ts';
import { markLine, type TaskMark } from './landing-marks.ts';
import type { Worktree } from './worktree.ts';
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
export async function catchUp({ folder }: Worktree, landedBranch: string): Promise<string[]> {
  const words = [
    'merge',
    '--quiet',
    '--ff',
    '--no-edit',
    '--no-gpg-sign',
    '--no-verify-signatures',
    `refs/heads/${landedBranch}`,
  ];
  const isKnown = (await tryGit(folder, 'var', 'GIT_COMMITTER_IDENT')) !== undefined;
  await tryGit(folder, ...(isKnown ? [] : AS_KICKMUX), ...words);
  return (await git(folder, 'diff', '-z', '--name-only', '--diff-filter=U')).split('\0').filter(Boolean);
}

/** The files in which a commit adds the markers of a conflict with the landed branch. */
export async function unresolvedIn(cwd: string, commit: string, landedBranch: string): Promise<string[]> {
  const marker = `^>>>>>>> (refs/heads/)?${landedBranch.replace(/[.+$(){}|]/g, '\\$&')}(:|\r?$)`;
  const words = ['-z', '--name-only', '--no-relative', `-G${marker}`, `refs/heads/${landedBranch}...${commit}`, '--'];
  return (await git(cwd, 'diff', ...words)).split('\0').filter(Boolean);
}
