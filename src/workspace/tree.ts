import { hash } from 'node:crypto';
import { glob, readdir, realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { HOUR } from '../common/duration.ts';
import { EXCHANGE } from '../common/exchange.ts';
import { gitBytes, tryGit } from './git.ts';
import { beginsWith, contentId, inSlices, statOf } from './tree-content.ts';
import { isRepository, repositoryAt } from './tree-listing.ts';
import { fileIn, SnapshotDraft, TreeScanner, type TreeSnapshot } from './tree-scanner.ts';

/** What a work tree held at one moment. It lives in memory: store its `name`. */
export interface Tree {
  /** A hash of paths, bytes, executable bits and link targets. Times, the index and commits play no part. */
  readonly name: string;
  readonly head: string | undefined;
  readonly snapshot: TreeSnapshot;
}

export interface TreeChange {
  /** Absolute. */
  path: string;
  /** Content ids; null where the file does not exist. */
  before: string | null;
  after: string | null;
  /** The file had content, and has only grown at its end, as a log does. */
  appended: boolean;
  tracked: boolean;
}

const scanners = new Map<string, { scanner: TreeScanner; usedAt: number }>();

/**
 * Names the files that git does not ignore in the whole repository around `cwd`, with its submodules and nested
 * repositories. Outside git, it names those below `cwd`. It only reads, and runs nothing that a repository names.
 */
export async function readTree(cwd: string, options: { skip?: (absolutePath: string) => boolean } = {}): Promise<Tree> {
  const top = await topOf(await realpath(cwd).catch(() => resolve(cwd)));
  const [whole, head] = await Promise.all([scannerOf(top).scan(), headOf(top)]);
  const { skip } = options;
  const skipped: string[] = [];
  if (skip) await inSlices(whole.shards, (shard) => skipped.push(...shard.keys().filter((path) => skip(path))));
  const snapshot = without(whole, skipped);
  return { name: nameOf(snapshot), head, snapshot };
}

/** The files that differ between two readings of one folder, by path. */
export async function treeChanges(before: Tree, after: Tree): Promise<TreeChange[]> {
  const paths: string[] = [];
  await inSlices(after.snapshot.shards.entries(), ([index, shard]) => {
    const old = before.snapshot.shards[index];
    if (old === shard) return;
    for (const path of new Set([...(old?.keys() ?? []), ...shard.keys()]))
      if (old?.get(path)?.id !== shard.get(path)?.id) paths.push(path);
  });
  const changes: TreeChange[] = [];
  await inSlices(paths.sort(), async (path) => {
    const [old, now] = [fileIn(before.snapshot, path), fileIn(after.snapshot, path)];
    const appended =
      !!old && !!now && old.size > 0 && now.size > old.size && (await beginsWith(now.onDisk, old.id, old.size));
    const tracked = !!(old?.tracked || now?.tracked);
    changes.push({ path, before: old?.id ?? null, after: now?.id ?? null, appended, tracked });
  });
  return changes;
}

/** The name that the tree would have if these files did not exist. */
export function nameWithout(tree: Tree, absolutePaths: readonly string[]): string {
  return nameOf(without(tree.snapshot, absolutePaths));
}

/**
 * Content ids of the files that match paths, folders or globs, by path relative to `cwd`. Ignored files count, but what
 * package managers and interpreters fill in is entered only by a pattern that names it.
 */
export async function contentOf(cwd: string, globs: string[]): Promise<Record<string, string>> {
  const ids = new Map<string, string>();
  for (const pattern of globs) {
    const isLeftOut = (path: string): boolean =>
      ['.git', EXCHANGE, 'node_modules', '__pycache__'].includes(basename(path)) &&
      !pattern.split('/').includes(basename(path));
    // A name such as `app/[id].tsx` is a path before it is a glob.
    const matches = statOf(resolve(cwd, pattern))
      ? [pattern]
      : await Array.fromAsync(glob(pattern, { cwd, exclude: isLeftOut }));
    const pending = new Set(matches.map((match) => resolve(cwd, match)));
    await inSlices(pending, async (path) => {
      const stats = isLeftOut(path) ? undefined : statOf(path);
      if (stats?.isDirectory()) for (const name of await readdir(path).catch(() => [])) pending.add(join(path, name));
      const id = stats && (await contentId(path, stats));
      if (id) ids.set(relative(cwd, path), id);
    });
  }
  return Object.fromEntries(ids);
}

/** A folder that the repository around it ignores is no part of that repository. */
async function topOf(cwd: string): Promise<string> {
  let top = cwd;
  while (!isRepository(top)) {
    if (top === dirname(top)) return cwd;
    top = dirname(top);
  }
  return top === cwd || (await tryGit(cwd, 'check-ignore', '--quiet', cwd)) === undefined ? top : cwd;
}

async function headOf(top: string): Promise<string | undefined> {
  if (!isRepository(top)) return undefined;
  const head = await gitBytes(top, ['rev-parse', '--verify', 'HEAD'], repositoryAt(top)).catch(() => undefined);
  return head?.toString().trim();
}

function scannerOf(top: string): TreeScanner {
  const scanner = scanners.get(top)?.scanner ?? new TreeScanner(top);
  const now = performance.now();
  scanners.set(top, { scanner, usedAt: now });
  for (const [folder, { usedAt }] of scanners) if (now - usedAt > 2 * HOUR || !statOf(folder)) scanners.delete(folder);
  return scanner;
}

function without(snapshot: TreeSnapshot, paths: readonly string[]): TreeSnapshot {
  if (paths.length === 0) return snapshot;
  const draft = new SnapshotDraft(snapshot);
  for (const path of paths) draft.put(path, undefined);
  return draft.finish();
}

function nameOf({ sum }: TreeSnapshot): string {
  return hash('sha256', sum.toString(16)).slice(0, 16);
}
