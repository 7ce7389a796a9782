import { writeSync } from 'node:fs';
import { errorCode } from '../common/errors.ts';

/** Input beyond this is dropped while the program reads none. */
const MAX_PENDING_BYTES = 16 * 1024 * 1024;
const MAX_RETRY_MS = 100;

/** Writes to a PTY as fast as its program reads. node-pty's writer goes through a thread, and spins on a full PTY. */
export class PacedWriter {
  private queue: Buffer[] = [];
  private pendingBytes = 0;
  private retryMs = 1;
  private timer: NodeJS.Timeout | undefined;
  private readonly descriptor: () => number | undefined;

  /** `descriptor` gives undefined once the PTY is closed, as the number may then belong to another file. */
  constructor(descriptor: () => number | undefined) {
    this.descriptor = descriptor;
  }

  write(data: string | Buffer, maxPending: number = MAX_PENDING_BYTES): void {
    const bytes = typeof data === 'string' ? Buffer.from(data) : data;
    if (bytes.length === 0 || this.pendingBytes + bytes.length > maxPending) return;
    this.queue.push(bytes);
    this.pendingBytes += bytes.length;
    if (!this.timer) this.flush();
  }

  private flush(): void {
    this.timer = undefined;
    const descriptor = this.descriptor();
    try {
      for (let bytes = this.queue[0]; bytes && descriptor !== undefined; bytes = this.queue[0]) {
        const written = writeSync(descriptor, bytes);
        this.retryMs = 1;
        this.pendingBytes -= written;
        if (written === bytes.length) this.queue.shift();
        else this.queue[0] = bytes.subarray(written);
      }
    } catch (error) {
      if (errorCode(error) === 'EAGAIN') {
        this.timer = setTimeout(() => this.flush(), this.retryMs).unref();
        this.retryMs = Math.min(this.retryMs * 2, MAX_RETRY_MS);
        return;
      }
    }
    this.queue = [];
    this.pendingBytes = 0;
  }
}
