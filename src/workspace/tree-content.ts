import { createHash, hash } from 'node:crypto';
import { closeSync, constants, lstatSync, openSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { open } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';

/** A buffer, where the name is not UTF-8. */
export type DiskPath = string | Buffer;

/** Up to this size, reading at once is quicker than going through the thread pool. */
const SMALL_BYTES = 256 * 1024;
/** Reading more at every change would hold up a turn, so such a file counts as changed whenever it is touched. */
const HUGE_BYTES = 1024 ** 3;
const SLICE_MS = 4;
const READ = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const MAY_BE_MISSING = { throwIfNoEntry: false } as const;

/** Undefined for a file that is gone or out of reach. */
export function statOf(path: DiskPath): Stats | undefined {
  try {
    return lstatSync(path, MAY_BE_MISSING);
  } catch {
    return undefined;
  }
}

/** A letter for the kind of file (`f`, `x` if executable, `l` for a link) and a hash. Folders and pipes have none. */
export async function contentId(path: DiskPath, stats: Stats): Promise<string | undefined> {
  if (!stats.isFile() && !stats.isSymbolicLink()) return undefined;
  const kind = stats.isSymbolicLink() ? 'l' : stats.mode & 0o100 ? 'x' : 'f';
  try {
    if (kind === 'l') return kind + hash('sha256', readlinkSync(path, 'buffer'), 'base64url');
    if (stats.size <= HUGE_BYTES) return kind + (await hashOfStart(path, stats.size));
  } catch {
    if (!statOf(path)) return undefined;
  }
  return `${kind}${stats.size}@${stats.ctimeMs}`;
}

/** Whether the file now begins with the `size` bytes that had this id. */
export async function beginsWith(path: DiskPath, id: string, size: number): Promise<boolean> {
  return size > HUGE_BYTES || (await hashOfStart(path, size).catch(() => undefined)) === id.slice(1);
}

async function hashOfStart(path: DiskPath, size: number): Promise<string> {
  if (size <= SMALL_BYTES && (statOf(path)?.size ?? 0) <= SMALL_BYTES) {
    const descriptor = openSync(path, READ);
    try {
      return hash('sha256', readFileSync(descriptor).subarray(0, size), 'base64url');
    } finally {
      closeSync(descriptor);
    }
  }
  const digest = createHash('sha256');
  await using file = await open(path, READ);
  if (size > 0) for await (const chunk of file.createReadStream({ end: size - 1 })) digest.update(chunk);
  return digest.digest('base64url');
}

/** Visits each item, and lets the event loop run every few milliseconds. */
export async function inSlices<Item>(items: Iterable<Item>, visit: (item: Item) => unknown): Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  for (const item of items) {
    const result = visit(item);
    if (result instanceof Promise) await result;
    if (performance.now() < sliceEnd) continue;
    await setImmediate();
    sliceEnd = performance.now() + SLICE_MS;
  }
}
