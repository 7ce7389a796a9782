import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { parseJsonLines } from '../common/json-lines.ts';
import type { TranscriptRow } from './activity.ts';

/** The most that is read at once. A transcript that grew by more is read from its last part. */
const MAX_READ = 32 * 1024 * 1024;

/** Follows a CLI's JSON Lines transcript as it grows. */
export class Transcript {
  #offset = 0;
  #size = 0;
  readonly path: string;
  private readonly readRow: (row: never) => TranscriptRow;

  constructor(path: string, readRow: (row: never) => TranscriptRow) {
    this.path = path;
    this.readRow = readRow;
  }

  /** The complete rows added since the last call, within the last `limit` bytes. */
  read(limit: number = MAX_READ): TranscriptRow[] {
    return this.#parse(this.#readNewLines(limit));
  }

  /** Those of `needles` that the model has been given. */
  findHeard(needles: string[]): string[] {
    const mentions = this.#readNewLines(MAX_READ)
      .split('\n')
      .filter((line) => needles.some((needle) => line.includes(needle)));
    const rows = this.#parse(mentions.join('\n'));
    return needles.filter((needle) => rows.some(({ heard }) => heard?.includes(needle)));
  }

  #parse(lines: string): TranscriptRow[] {
    return parseJsonLines<never>(lines).map((row) => {
      try {
        return this.readRow(row);
      } catch {
        return {};
      }
    });
  }

  #readNewLines(limit: number): string {
    let descriptor: number | undefined;
    try {
      descriptor = openSync(this.path, constants.O_RDONLY | constants.O_NONBLOCK);
      const { size } = fstatSync(descriptor);
      if (size === this.#size) return '';
      this.#size = size;
      const from = Math.max(size < this.#offset ? 0 : this.#offset, size - limit);
      const buffer = Buffer.allocUnsafe(size - from);
      const bytes = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, from));
      const whole = bytes.lastIndexOf('\n') + 1;
      this.#offset = from + whole;
      return bytes.toString('utf8', 0, whole);
    } catch {
      // CLIs create the file with the first message, and it may be removed at any time.
      return '';
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }
}
