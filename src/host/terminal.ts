import { EventEmitter } from 'node:events';
import { closeSync, constants, openSync } from 'node:fs';
import type { Socket } from 'node:net';
import { type IPty, spawn } from 'node-pty';
import { VERSION } from '../package.ts';
import type { Size } from '../protocol/screen.ts';
import { OutputReader } from './output-reader.ts';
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

/** Ctrl+Z: plain, under the kitty keyboard protocol, and with modifyOtherKeys. */
const SUSPEND_KEY = /\x1a|\x1b\[(122(:\d*)*;5(:\d)?u|27;5;122~)/;
/** A program may take a while to put its terminal in order before it goes to sleep. */
const CONTINUE_AFTER_MS = [200, 1000, 4000];
/** A program that asks and never reads gets no more answers than this. */
const MAX_UNREAD_REPLIES = 256 * 1024;

/** One program in a PTY, and the emulator that its output draws on. */
export class Terminal extends EventEmitter<{ change: []; status: [report: string]; exit: [code: number] }> {
  readonly pid: number;
  readonly emulator: Emulator;
  private exited = false;
  private readonly reader: OutputReader;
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
    this.emulator.on('reply', (data) => this.writer.write(data, MAX_UNREAD_REPLIES));
    this.emulator.on('status', (report) => this.emit('status', report));
    this.emulator.on('change', () => this.emit('change'));
    this.reader = new OutputReader(this.pty._socket, this.pty.fd, this.emulator);
    this.pty.onExit(({ exitCode, signal }) => {
      this.exited = true;
      this.reader.afterBacklog(() => this.emit('exit', signal ? 128 + signal : exitCode));
    });
  }

  get size(): Size {
    return this.emulator.size;
  }

  /** On the clock of `performance.now`. */
  get lastOutputAt(): number {
    return this.reader.lastOutputAt;
  }

  write(data: string | Buffer): void {
    this.writer.write(data);
  }

  /** Keys from the person. No shell stands behind a pane to say `fg`, so a program that they suspend is woken. */
  type(data: string | Buffer): void {
    this.write(data);
    if (!SUSPEND_KEY.test(data.toString())) return;
    for (const delay of CONTINUE_AFTER_MS) setTimeout(() => this.wake(), delay).unref();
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
    this.reader.close();
    this.emulator.dispose();
  }

  /** Only the program's own group: the jobs of a shell in the pane are that shell's to continue. */
  private wake(): void {
    try {
      if (!this.exited) process.kill(-this.pid, 'SIGCONT');
    } catch {
      // It has just ended.
    }
  }

  private get open(): boolean {
    return !this.pty._socket.destroyed;
  }
}
