import { closeSync, constants, openSync, readSync, type Stats } from 'node:fs';
import { SECOND } from '../../common/duration.ts';
import type { Journal } from '../../store/journal.ts';

const TAIL_BYTES = 64 * 1024;

/** Tells files that kickmux's own events are being written to, as by `kickmux run | tee run.log`. They are no progress. */
export class OwnLogs {
  private readonly known = new Set<string>();
  private readonly journal: Journal;

  constructor(journal: Journal) {
    this.journal = journal;
  }

  includes(file: string, stats: Stats | undefined): boolean {
    const latest = this.journal.recent.findLast(({ type }) => type === 'message.queued');
    if (!this.known.has(file) && latest && stats?.isFile() && stats.mtimeMs > Date.parse(latest.at) - SECOND) {
      const tail = tailOf(file, stats.size);
      if (tail.includes(`${latest.id} queued: `) || tail.includes(`"id":"${latest.id}","kind"`)) this.known.add(file);
    }
    return this.known.has(file);
  }
}

function tailOf(file: string, size: number): Buffer {
  const tail = Buffer.alloc(Math.min(size, TAIL_BYTES));
  try {
    const descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      readSync(descriptor, tail, 0, tail.length, size - tail.length);
    } finally {
      closeSync(descriptor);
    }
  } catch {
    // It has gone, or it is not ours to read.
  }
  return tail;
}
