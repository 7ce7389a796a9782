import { EventEmitter } from 'node:events';
import { closeSync, constants, openSync, readSync } from 'node:fs';
import { Socket } from 'node:net';
import { type IPty, spawn } from 'node-pty';
import { readDirectly } from '../common/direct-io.ts';
import { VERSION } from '../package.ts';
import type { Screen, Size } from '../protocol/screen.ts';
import { PacedWriter } from './paced-writer.ts';
import { Emulator } from './xterm/emulator.ts';

export interface TerminalOptions {
  command: string[];
  cwd: string;
  env: Record<string, string>;
  size: Size;
  scrollback: number;
}

type UnixPty = IPty & { fd: number; ptsName: string; _socket: Socket };

/** These describe the terminal that kickmux was started in, which is not the one that the program talks to. */
const OUTER_TERMINAL =
  /^(TMUX(_PANE)?|STY|WINDOW(ID)?|TERMCAP|COLUMNS|LINES|VTE_VERSION|WT_SESSION|LC_TERMINAL.*|(ZELLIJ|KITTY|WEZTERM|ITERM|KONSOLE)(_.*)?)$/;

/** A PTY gives at most 4 KB for each read. One that gave this much is likely to have more. */
const FULL_READ = 1024;
/** How long one pane's output is read before keys and other panes get their turn. */
const TURN_MS = 0.25;
/** More than a PTY holds, and a bound for when a child of the program still writes. */
const LAST_READS = 256;
const readBuffer = Buffer.allocUnsafe(16 * 1024);

/** One program in a PTY, and the emulator that its output draws on. */
export class Terminal extends EventEmitter<{ change: []; status: [report: string]; exit: [code: number] }> {
  readonly pid: number;
  readonly emulator: Emulator;
  exited = false;
  lastOutputAt: number = Date.now();
  private readonly pty: UnixPty;
  private readonly writer: PacedWriter;

  constructor({ command: [program = '', ...args], cwd, env, size, scrollback }: TerminalOptions) {
    super();
    const inherited = Object.fromEntries(Object.entries(env).filter(([name]) => !OUTER_TERMINAL.test(name)));
    this.pty = spawn(program, args, {
      name: 'xterm-256color',
      cols: size.cols,
      rows: size.rows,
      cwd,
      env: { ...inherited, TERM_PROGRAM: 'kickmux', TERM_PROGRAM_VERSION: VERSION },
    }) as UnixPty;
    this.pid = this.pty.pid;
    // Linux drops unread output when the last holder of this side closes it.
    const programSide = openSync(this.pty.ptsName, constants.O_RDWR | constants.O_NOCTTY);
    this.pty._socket.once('close', () => closeSync(programSide));
    this.writer = new PacedWriter(() => (this.open ? this.pty.fd : undefined));

    this.emulator = new Emulator(size, scrollback);
    this.emulator.on('reply', (data) => this.write(data));
    this.emulator.on('status', (report) => this.emit('status', report));
    this.emulator.on('change', () => this.emit('change'));
    readDirectly(this.pty._socket, (chunk) => this.takeOutput(chunk));
    // node-pty closes the PTY 200 ms after the program ends, whether or not a busy server has read it all.
    this.pty._socket.destroy = (error) => {
      for (let reads = 0; reads < LAST_READS && this.readMore(); reads++);
      return Socket.prototype.destroy.call(this.pty._socket, error);
    };
    this.pty.onExit(({ exitCode, signal }) => {
      this.exited = true;
      this.emit('exit', signal ? 128 + signal : exitCode);
    });
  }

  get size(): Size {
    return this.emulator.size;
  }

  write(data: string | Buffer): void {
    this.writer.write(data);
  }

  screen(): Screen {
    return this.emulator.screen();
  }

  text(withScrollback: boolean): string {
    return this.emulator.text(withScrollback);
  }

  resize(size: Size): void {
    if (size.cols === this.size.cols && size.rows === this.size.rows) return;
    if (this.open) this.pty.resize(size.cols, size.rows);
    this.emulator.resize(size);
  }

  /** Closes the PTY, which hangs up its program. No event follows. */
  dispose(): void {
    this.removeAllListeners();
    Socket.prototype.destroy.call(this.pty._socket);
    this.emulator.dispose();
  }

  private takeOutput(chunk: Buffer): void {
    this.lastOutputAt = Date.now();
    this.emulator.write(chunk);
    if (chunk.length < FULL_READ) return;
    for (const end = performance.now() + TURN_MS; performance.now() < end && this.readMore() >= FULL_READ; );
  }

  /** Reads without a trip through the event loop, and gives the number of bytes. */
  private readMore(): number {
    let length = 0;
    try {
      if (this.open) length = readSync(this.pty.fd, readBuffer, 0, readBuffer.length, null);
    } catch {
      // Nothing is waiting.
    }
    if (length > 0) this.emulator.write(readBuffer.subarray(0, length));
    return length;
  }

  private get open(): boolean {
    return !this.pty._socket.destroyed;
  }
}
