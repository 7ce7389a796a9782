import { readSync } from 'node:fs';
import { Socket } from 'node:net';
import { readDirectly } from '../common/direct-io.ts';
import { ON_TESTED_NODE } from '../common/tested-node.ts';
import type { Emulator } from './xterm/emulator.ts';

/** A PTY gives at most 4 KB for each read. One that gave this much is likely to have more. */
const FULL_READ = 1024;
/** How long one pane's output is read before keys and other panes get their turn. */
const TURN_MS = 0.25;
/** How long output that has been read may be parsed. The rest waits for the next turn, and so does the program. */
const PARSE_MS = 1;
/** More than a PTY holds, and a bound for when a child of the program still writes. */
const LAST_READS = 256;
const readBuffer = Buffer.allocUnsafe(16 * 1024);

/** Takes a PTY's output to its emulator in short turns, so that no output holds up another pane. */
export class OutputReader {
  /** On the clock of `performance.now`. */
  lastOutputAt: number = performance.now();
  #backlog: Buffer[] = [];
  #whenParsed: (() => void) | undefined;
  readonly #socket: Socket;
  readonly #descriptor: number;
  readonly #emulator: Emulator;

  constructor(socket: Socket, descriptor: number, emulator: Emulator) {
    this.#socket = socket;
    this.#descriptor = descriptor;
    this.#emulator = emulator;
    readDirectly(socket, (chunk) => this.#takeTurn(chunk));
    // node-pty closes the PTY 200 ms after the program ends, whether or not a busy host has read it all.
    socket.destroy = (error) => {
      for (let reads = 0; reads < LAST_READS && this.#readMore(); reads++);
      return Socket.prototype.destroy.call(socket, error);
    };
  }

  /** Calls back once all that has been read is on the screen. */
  afterBacklog(callback: () => void): void {
    if (this.#backlog.length === 0) callback();
    else this.#whenParsed = callback;
  }

  /** Closes the PTY, and drops what has not been parsed. */
  close(): void {
    this.#backlog = [];
    Socket.prototype.destroy.call(this.#socket);
  }

  #takeTurn(chunk: Buffer): void {
    const turnEnds = performance.now() + TURN_MS;
    this.#parse(chunk);
    // Where the stream buffers or decodes, a read behind its back would overtake it.
    if (!ON_TESTED_NODE || chunk.length < FULL_READ) return;
    while (performance.now() < turnEnds && this.#readMore() >= FULL_READ);
  }

  /** Reads without a trip through the event loop, and gives the number of bytes. */
  #readMore(): number {
    let length = 0;
    try {
      if (!this.#socket.destroyed) length = readSync(this.#descriptor, readBuffer, 0, readBuffer.length, null);
    } catch {
      // Nothing is waiting.
    }
    if (length > 0) this.#parse(readBuffer.subarray(0, length));
    return length;
  }

  #parse(chunk: Buffer): void {
    this.lastOutputAt = performance.now();
    const parsed = this.#backlog.length > 0 ? 0 : this.#emulator.writeUntil(chunk, this.lastOutputAt + PARSE_MS);
    if (parsed === chunk.length || this.#backlog.push(Buffer.from(chunk.subarray(parsed))) > 1) return;
    this.#socket.pause();
    setImmediate(() => this.#workOffBacklog());
  }

  #workOffBacklog(): void {
    const [chunk] = this.#backlog;
    if (!chunk) return;
    this.lastOutputAt = performance.now();
    const parsed = this.#emulator.writeUntil(chunk, this.lastOutputAt + PARSE_MS);
    if (parsed < chunk.length) this.#backlog[0] = chunk.subarray(parsed);
    else this.#backlog.shift();
    if (this.#backlog.length > 0) return void setImmediate(() => this.#workOffBacklog());
    this.#socket.resume();
    this.#whenParsed?.();
  }
}
