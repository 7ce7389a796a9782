import { existsSync } from 'node:fs';
import { cp, mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { UserError } from '../common/errors.ts';
import { EXCHANGE } from '../common/exchange.ts';
import type { Comparison, Diffstat, Unmerged } from '../protocol/inspection.ts';
import { gitBytes, tryGit } from './git.ts';
import { markOpening } from './landing-marks.ts';
import { changesIn } from './worktree-setup.ts';

const WHOLE_TREE = ['--', ':/', `:(top,exclude,glob)**/${EXCHANGE}/**`];

export async function gitLine(cwd: string, ...words: string[]): Promise<string | undefined> {
  return (await tryGit(cwd, ...words))?.trim() || undefined;
}

/** The last commit of `tip` that any of `others` has too, so that what was merged in does not count as its own work. */
async function forkPoint(cwd: string, tip: string, others: (string | undefined)[]): Promise<string | undefined> {
  const commits = await Promise.all(others.map((name) => name && gitLine(cwd, 'rev-parse', '--verify', name)));
  return gitLine(cwd, 'merge-base', tip, ...commits.flatMap((commit) => commit || []));
}

/** The base of a repository that had no commit yet. */
export async function emptyTree(cwd: string): Promise<string> {
  const tree = await gitLine(cwd, 'rev-parse', '--git-dir').then(
    (found) => found && gitLine(cwd, 'hash-object', '-t', 'tree', '/dev/null'),
  );
  if (!tree) throw new UserError(`${cwd} is not in a git repository, so there is nothing to compare it with`);
  return tree;
}

/** Git's own diff. Files that git does not track yet are included, through a copy of the index. */
export async function diffOf({ cwd, base, tip }: Comparison, options: string[]): Promise<Buffer> {
  const words = ['-c', 'core.quotePath=false', 'diff', '--no-relative', ...options, base];
  if (tip) return gitBytes(cwd, [...words, tip, ...WHOLE_TREE]);
  await using scratch = await mkdtempDisposable(join(tmpdir(), 'kickmux-diff-'));
  const variables = { GIT_INDEX_FILE: join(scratch.path, 'index') };
  const index = resolve(cwd, (await gitLine(cwd, 'rev-parse', '--git-path', 'index')) ?? '.git/index');
  // Git tells by the index's own time which entries it cannot trust. A new repository has no index.
  await cp(index, variables.GIT_INDEX_FILE, { preserveTimestamps: true }).catch(() => {});
  // It fails for a nested repository with no commit, after it has added the rest.
  const add = ['-c', 'core.splitIndex=false', 'add', '--intent-to-add', '--ignore-errors', ...WHOLE_TREE];
  await gitBytes(cwd, add, variables).catch(() => {});
  return await gitBytes(cwd, [...words, ...WHOLE_TREE], variables);
}

export async function diffstatOf(comparison: Comparison): Promise<Diffstat> {
  // In git's summary line, the files come first and the two counts are followed by (+) and (-).
  const summary = (await diffOf(comparison, ['--shortstat'])).toString();
  const count = (pattern: RegExp): number => Number(pattern.exec(summary)?.[1] ?? 0);
  return { files: count(/(\d+)/), added: count(/(\d+)\D*\(\+\)/), removed: count(/(\d+)\D*\(-\)/) };
}

/** What a worktree holds beyond the checkout at `origin`, and beyond the branch where a backlog lands. */
export async function worktreeComparison(folder: string, origin: string, landed?: string): Promise<Comparison> {
  const base = await forkPoint(folder, 'HEAD', [await gitLine(origin, 'rev-parse', 'HEAD'), landed]);
  return { cwd: folder, base: base ?? (await emptyTree(folder)) };
}

/** What a branch holds that has not been merged, with what is not committed in its worktree, if it has one. */
export async function branchComparison(root: string, branch: string, landed?: string): Promise<Comparison | undefined> {
  const found = await gitLine(root, 'for-each-ref', '--format=%(refname)%00%(worktreepath)', `refs/heads/${branch}`);
  const [tip, folder] = found?.split('\0') ?? [];
  if (tip !== `refs/heads/${branch}`) return undefined;
  if (folder && existsSync(folder)) return worktreeComparison(folder, root, landed);
  const base = await forkPoint(root, tip, ['HEAD', landed]);
  return base ? { cwd: root, base, tip } : undefined;
}

/** What the commit that landed a task brought in. */
export async function landingComparison(
  root: string,
  id: string,
  landed: string | undefined,
): Promise<Comparison | undefined> {
  const search = ['--max-count=2', '--topo-order', '--ignore-missing', '--fixed-strings', `--grep=${markOpening(id)}`];
  const found = await gitLine(root, 'rev-list', ...search, `refs/heads/${landed}`, 'HEAD', '--');
  // One landing may merge several tasks, and the task's own last commit is marked too.
  const [landing, tip = landing] = found?.split('\n') ?? [];
  const base = tip && (await forkPoint(root, tip, [`${landing}^`]));
  return base ? { cwd: root, base, tip } : undefined;
}

export async function unmergedIn(
  worktree: { origin: string; folder: string; branch: string },
  landed?: string,
): Promise<Unmerged> {
  const { origin, folder, branch } = worktree;
  // The agent may have checked out something else than its branch.
  const tips = ['--ignore-missing', 'HEAD', `refs/heads/${branch}`];
  const merged = [await gitLine(origin, 'rev-parse', 'HEAD'), landed].flatMap((name) => name ?? []);
  const [commits = 0, changes, { files }] = await Promise.all([
    gitLine(folder, 'rev-list', '--count', ...tips, '--not', ...merged, '--'),
    changesIn(folder),
    diffstatOf({ cwd: folder, base: 'HEAD' }),
  ]);
  const ignoredPaths = changes.filter(({ ignored }) => ignored).length;
  // A new folder is one change, and many files.
  const uncommittedFiles = changes.length > ignoredPaths ? Math.max(files, changes.length - ignoredPaths) : 0;
  return { folder, branch, commits: Number(commits), uncommittedFiles, ignoredPaths };
}
