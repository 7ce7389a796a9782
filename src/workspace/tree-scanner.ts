import { hash } from 'node:crypto';
import type { Stats } from 'node:fs';
import { crc32 } from 'node:zlib';
import { SECOND } from '../common/duration.ts';
import { contentId, inSlices, statOf } from './tree-content.ts';
import { filesIn, type ListedFile, type Listing, listFolder } from './tree-listing.ts';

const SHARDS = 256;

export interface TreeFile extends ListedFile {
  id: string;
  size: number;
}

/** Files by absolute path. They are spread over shards, and snapshots share each shard in which they do not differ. */
export interface TreeSnapshot {
  top: string;
  shards: readonly ReadonlyMap<string, TreeFile>[];
  /** Of the files' weights, so that one file is added or taken away without a look at the rest. */
  sum: bigint;
}

export function fileIn({ shards }: TreeSnapshot, path: string): TreeFile | undefined {
  return shards[crc32(path) % SHARDS]?.get(path);
}

/** Builds a snapshot from another, which stays as it is. */
export class SnapshotDraft {
  private readonly top: string;
  private readonly shards: ReadonlyMap<string, TreeFile>[];
  private readonly copies = new Map<number, Map<string, TreeFile>>();
  private sum: bigint;

  constructor({ top, shards, sum }: TreeSnapshot) {
    this.top = top;
    this.shards = [...shards];
    this.sum = sum;
  }

  put(path: string, file: TreeFile | undefined): void {
    const index = crc32(path) % SHARDS;
    const old = this.shards[index]?.get(path);
    if (old?.id === file?.id && old?.tracked === file?.tracked) return;
    const shard = this.copies.getOrInsertComputed(index, () => new Map(this.shards[index]));
    this.shards[index] = shard;
    if (file) shard.set(path, file);
    else shard.delete(path);
    this.sum += this.weight(file) - this.weight(old);
  }

  finish(): TreeSnapshot {
    return { top: this.top, shards: this.shards, sum: this.sum };
  }

  private weight(file: TreeFile | undefined): bigint {
    return file ? BigInt(`0x${hash('sha512', `${file.path.slice(this.top.length)}\0${file.id}`)}`) : 0n;
  }
}

/** A listed file, and how it stood when it was last read. No program can set a ctime back. */
interface Watched {
  file: ListedFile;
  ctimeMs: number;
  ino: number;
  size: number;
}

/** Reads one folder again and again, and opens only the files that were touched in between. */
export class TreeScanner {
  private snapshot: TreeSnapshot;
  private listing: Listing | undefined;
  private watched = new Map<string, Watched>();
  private turn: Promise<unknown> = Promise.resolve();

  constructor(top: string) {
    this.snapshot = { top, shards: Array.from({ length: SHARDS }, () => new Map()), sum: 0n };
  }

  scan(): Promise<TreeSnapshot> {
    const result = this.turn.then(() => this.scanNow());
    this.turn = result.catch(() => {});
    return result;
  }

  private async scanNow(): Promise<TreeSnapshot> {
    const draft = new SnapshotDraft(this.snapshot);
    // The known files are looked at while git lists the names, which seldom change.
    const [listing] = await Promise.all([
      listFolder(this.snapshot.top, this.listing),
      inSlices(this.watched.values(), (watched) => refresh(watched, draft)),
    ]);
    if (listing !== this.listing) await this.adopt(listing, draft);
    this.snapshot = draft.finish();
    return this.snapshot;
  }

  private async adopt(listing: Listing, draft: SnapshotDraft): Promise<void> {
    const listed = new Map<string, Watched>();
    await inSlices(filesIn(listing), (file) => {
      const known = this.watched.get(file.path);
      const watched = known?.file.tracked === file.tracked ? known : { file, ctimeMs: Number.NaN, ino: 0, size: 0 };
      listed.set(file.path, watched);
      return watched === known ? undefined : refresh(watched, draft);
    });
    await inSlices(this.watched.keys(), (path) => listed.has(path) || draft.put(path, undefined));
    this.watched = listed;
    this.listing = listing;
  }
}

function refresh(watched: Watched, draft: SnapshotDraft): Promise<void> | undefined {
  const stats = statOf(watched.file.onDisk);
  if (stats?.ctimeMs === watched.ctimeMs && stats.ino === watched.ino && stats.size === watched.size) return undefined;
  return reread(watched, stats, draft);
}

async function reread(watched: Watched, stats: Stats | undefined, draft: SnapshotDraft): Promise<void> {
  const { path, onDisk, tracked } = watched.file;
  watched.ctimeMs = stats && hasSettled(stats) ? stats.ctimeMs : Number.NaN;
  watched.ino = stats?.ino ?? 0;
  watched.size = stats?.size ?? 0;
  const id = stats && (await contentId(onDisk, stats));
  draft.put(path, id ? { path, onDisk, tracked, id, size: watched.size } : undefined);
}

/** A second write within one tick of the file system's clock would leave the ctime as it is. Some tick in seconds. */
function hasSettled({ ctimeMs }: Stats): boolean {
  return Date.now() - ctimeMs > (ctimeMs % SECOND === 0 ? 2 * SECOND : 50);
}
