import { matchesGlob } from 'node:path';
import { UserError } from '../common/errors.ts';
import { git, gitResult, tryGit } from './git.ts';
import { markedTasks, markLine, marksIn, type TaskMark } from './landing-marks.ts';
import { inTurn } from './worktree.ts';

// Merges are made from git's objects alone. No checkout or index is touched, and a crash leaves nothing half done.

export interface Snapshot {
  commit: string;
  tree: string;
}

export interface Target {
  /** A folder in the repository. */
  origin: string;
  branch: string;
}

export async function snapshotOf(cwd: string, revision: string): Promise<Snapshot | undefined> {
  const answer = await tryGit(cwd, 'rev-parse', `${revision}^{commit}`, `${revision}^{tree}`, '--');
  const [commit, tree] = answer?.split('\n') ?? [];
  return commit && tree ? { commit, tree } : undefined;
}

export async function tipOf({ origin, branch }: Target): Promise<Snapshot> {
  const tip = await snapshotOf(origin, `refs/heads/${branch}`);
  if (!tip) throw new UserError(`the branch ${branch} has been deleted`);
  return tip;
}

export async function isAncestor(cwd: string, older: string, newer: string): Promise<boolean> {
  return (await tryGit(cwd, 'merge-base', '--is-ancestor', older, newer)) !== undefined;
}

/** In the person's name, or in kickmux's where git knows of nobody, as on a CI runner. */
export async function commitTree(cwd: string, tree: string, parents: string[], message: string): Promise<string> {
  const words = ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent]), '-m', message];
  const commit = await git(cwd, ...words).catch(() => git(cwd, ...AS_KICKMUX, ...words));
  return commit.trim();
}

export const AS_KICKMUX: readonly string[] = ['-c', 'user.name=kickmux', '-c', 'user.email=kickmux@localhost'];

/** `merge-tree --write-tree` came with git 2.38. */
export async function gitCanLand(cwd: string): Promise<boolean> {
  const [, major = 0, minor = 0] = /(\d+)\.(\d+)/.exec((await tryGit(cwd, 'version')) ?? '') ?? [];
  return Number(major) * 1000 + Number(minor) >= 2038;
}

async function mergeTrees(cwd: string, ours: string, theirs: string): Promise<{ tree: string; conflicts: string[] }> {
  const words = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, theirs];
  const { code, stdout, stderr } = await gitResult(cwd, ...words);
  const [tree, ...conflicts] = stdout.split('\0').filter(Boolean);
  if (code > 1 || !tree) throw new UserError(`git merge-tree: ${stderr.trim().split('\n').at(-1)}`);
  return { tree, conflicts };
}

/** Makes the branch at HEAD, or brings it up to HEAD if all its work is there. Gives a warning if it can do neither. */
export async function prepareBranch(target: Target): Promise<string | undefined> {
  const { origin, branch } = target;
  const [head, tip] = await Promise.all(['HEAD', `refs/heads/${branch}`].map((name) => snapshotOf(origin, name)));
  if (!head) throw new UserError(`a backlog needs a git repository with a commit in ${origin}`);
  if (!(await gitCanLand(origin))) throw new UserError('landing needs git 2.38 or later');
  await refuseIfCheckedOut(target);
  if (tip && (await isAncestor(origin, head.commit, tip.commit))) return undefined;
  if (tip && !(await isAncestor(origin, tip.commit, head.commit))) {
    // After a squash or a rebase the commits differ, and a merge would add nothing.
    const merged = await mergeTrees(origin, head.commit, tip.commit).catch(() => undefined);
    if (merged?.tree !== head.tree || merged.conflicts.length > 0)
      return `${branch} has work that you have not merged, so tasks start from it and not from your latest commits`;
  }
  await advance(target, tip?.commit ?? '', tip ? await withMarksOf(origin, tip, head) : head.commit);
  return undefined;
}

/** A squash with a message of the person's own drops the lines that name tasks, so an empty commit keeps them. */
async function withMarksOf(cwd: string, tip: Snapshot, head: Snapshot): Promise<string> {
  const [marks, kept] = await Promise.all([
    marksIn(cwd, `${head.commit}..${tip.commit}`),
    markedTasks(cwd, head.commit),
  ]);
  const lost = [...marks].flatMap(([key, line]) => (kept.has(key) ? [] : line));
  if (lost.length === 0) return head.commit;
  return commitTree(cwd, head.tree, [head.commit], `Remember the tasks that were squashed\n\n${lost.join('\n')}`);
}

/** Moving a branch that is checked out would leave that checkout's files and index behind it. */
async function refuseIfCheckedOut({ origin, branch }: Target): Promise<void> {
  const listed = await inTurn(() => git(origin, 'worktree', 'list', '--porcelain'));
  const holder = listed.split('\n\n').find((entry) => entry.split('\n').includes(`branch refs/heads/${branch}`));
  if (holder)
    throw new UserError(
      `${branch} is checked out in ${/^worktree (.*)/.exec(holder)?.[1]}, and kickmux changes no checkout; switch to another branch there`,
    );
}

/** Moves the branch in one step, if it is still at `from`. Gives whether it was. */
export async function advance(target: Target, from: string, to: string): Promise<boolean> {
  const { origin, branch } = target;
  await refuseIfCheckedOut(target);
  try {
    await git(origin, 'update-ref', '--create-reflog', '-m', 'kickmux', `refs/heads/${branch}`, to, from);
    return true;
  } catch (error) {
    if (((await snapshotOf(origin, `refs/heads/${branch}`))?.commit ?? '') === from) throw error;
    return false;
  }
}

export type Obstacle = { conflicts: string[] } | { protectedFiles: string[] } | { unmergeable: string };

export interface Merged {
  tip: Snapshot;
  /** One commit on the tip, so that each of the branch's own commits is one that was checked. */
  result: Snapshot;
  /** How many went in. The first that has an obstacle ends the batch. */
  count: number;
  obstacle: Obstacle | undefined;
}

/** `protect` are paths, folders or globs from the top of the repository. */
export async function mergeOnto(
  target: Target,
  candidates: { task: TaskMark; commit: string }[],
  protect: string[],
): Promise<Merged> {
  const { origin } = target;
  const tip = await tipOf(target);
  const merged: Merged = { tip, result: tip, count: 0, obstacle: undefined };
  for (const { commit } of candidates) {
    const { result } = merged;
    if (!(await tryGit(origin, 'merge-base', tip.commit, commit)))
      return { ...merged, obstacle: { unmergeable: `it has no history in common with ${target.branch}` } };
    const { tree, conflicts } = await mergeTrees(origin, result.commit, commit);
    if (conflicts.length > 0) return { ...merged, obstacle: { conflicts } };
    const protectedFiles = await changedAmong(origin, result.tree, tree, protect);
    if (protectedFiles.length > 0) return { ...merged, obstacle: { protectedFiles } };
    const batch = candidates.slice(0, ++merged.count);
    const parents = [tip.commit, ...batch.map((candidate) => candidate.commit)];
    merged.result = {
      tree,
      commit: await commitTree(origin, tree, parents, landingMessage(batch.map(({ task }) => task))),
    };
  }
  return merged;
}

function landingMessage(tasks: TaskMark[]): string {
  const titles = tasks.map(({ title }) => title);
  const summary =
    tasks.length === 1 ? [`Land: ${titles[0]}`] : [`Land ${tasks.length} tasks`, `- ${titles.join('\n- ')}`];
  return [...summary, tasks.map(markLine).join('\n')].join('\n\n');
}

async function changedAmong(cwd: string, before: string, after: string, patterns: string[]): Promise<string[]> {
  if (patterns.length === 0) return [];
  const words = [
    '-r',
    '-z',
    '--name-only',
    '--no-renames',
    '--no-relative',
    '--diff-filter=a',
    before,
    after,
    '--',
    ':/',
  ];
  const changed = (await git(cwd, 'diff-tree', ...words)).split('\0').filter(Boolean);
  // A glob's star passes over names that begin with a dot, and `test/**` should not.
  const undotted = (path: string): string => path.replace(/(^|[/{,])\./g, '$1·');
  return changed.filter((path) =>
    patterns.some(
      (pattern) =>
        `${path}/`.startsWith(`${pattern}/`) ||
        [pattern, `${pattern}/**`].some((glob) => matchesGlob(undotted(path), undotted(glob))),
    ),
  );
}
