import { setTimeout as sleep } from 'node:timers/promises';
import type { Terminal as Xterm } from '@xterm/headless';
// @ts-expect-error This build has no types. It is a copy of its own, untouched by what kickmux does to xterm's lines.
import { Terminal as Bare } from '@xterm/headless/lib-headless/xterm-headless.mjs';
import { spawn } from 'node-pty';
import { WIDTHS } from '../../src/common/widths.ts';
import { copyCellsFrom } from '../../src/host/xterm/lines.ts';
import { coreOf } from '../../src/host/xterm/xterm-core.ts';
import { atEnd } from './cleanup.ts';
import { CLI } from './scratch.ts';

export const PREFIX = '\x11';

export interface Area {
  left: number;
  top: number;
  cols: number;
  rows: number;
}

/** xterm as it comes. With `oldWidths` it counts as Unicode 6 did, and so disagrees with kickmux about emoji. */
export function bareEmulator(cols: number, rows: number, { oldWidths = false, scrollback = 1000 } = {}) {
  const xterm: Xterm = new Bare({ cols, rows, scrollback, allowProposedApi: true, logLevel: 'off' });
  // Its reflow garbles joined characters; the emulator's tests hold the mended one to the right text.
  Object.assign(Object.getPrototypeOf(coreOf(xterm).buffer.lines.get(0)), { copyCellsFrom });
  if (!oldWidths) {
    xterm.unicode.register(WIDTHS);
    xterm.unicode.activeVersion = WIDTHS.version;
  }
  return xterm;
}

/** Writes, and has parsed on return: input makes xterm take the next write at once. */
export function feed(xterm: Xterm, data: string | Uint8Array) {
  xterm.input('', true);
  xterm.write(data);
}

export function linesOf(xterm: Xterm) {
  const { active } = xterm.buffer;
  return Array.from(
    { length: xterm.rows },
    (_, y) => active.getLine(active.baseY + y)?.translateToString(true, 0, xterm.cols) ?? '',
  );
}

/** Each row as text, with every change of colour or attribute spelled out where it happens. */
export function cellsOf(xterm: Xterm, area: Area = { left: 0, top: 0, cols: xterm.cols, rows: xterm.rows }) {
  const { active } = xterm.buffer;
  return Array.from({ length: area.rows }, (_, y) => {
    const line = active.getLine(active.baseY + area.top + y);
    let text = '';
    let lastStyle = '';
    for (let x = 0; x < area.cols; x++) {
      const cell = line?.getCell(area.left + x);
      if (!cell) break;
      const flags = [cell.isBold(), cell.isDim(), cell.isItalic(), cell.isUnderline(), cell.isBlink()]
        .concat([cell.isInverse(), cell.isInvisible(), cell.isStrikethrough(), cell.isOverline()])
        .map((on, index) => (on ? 'BDIUKRHSO'[index] : ''));
      const style = [
        cell.isFgDefault() ? '' : `${cell.isFgRGB() ? '#' : 'f'}${cell.getFgColor()}`,
        cell.isBgDefault() ? '' : `/${cell.isBgRGB() ? '#' : ''}${cell.getBgColor()}`,
        ...flags,
      ].join('');
      // Half of a wide character, or a mark with nothing to sit on, shows as a blank.
      const whole =
        cell.getWidth() > 0 && x + cell.getWidth() <= area.cols && /^[^\p{Mn}\p{Me}\p{Cf}]/u.test(cell.getChars());
      text += `${style === lastStyle ? '' : `⟨${style}⟩`}${whole ? cell.getChars() : ' '}`;
      lastStyle = style;
      if (whole) x += cell.getWidth() - 1;
    }
    return text;
  });
}

export interface TerminalOptions {
  cols?: number;
  rows?: number;
  env?: Record<string, string>;
  /** Runs this instead of the built kickmux. */
  program?: string;
  /** Answers colour queries, by their code: `{ 11: 'rgb:ffff/ffff/ffff' }`. */
  colours?: Record<number, string>;
  oldWidths?: boolean;
}

/** Runs the built CLI in a real PTY, and reads it as a person's terminal would. */
export function openTerminal(
  project: { root: string; env: Record<string, string> },
  args: string[] = [],
  { cols = 120, rows = 30, env, program, colours = {}, oldWidths }: TerminalOptions = {},
) {
  const xterm = bareEmulator(cols, rows, { oldWidths });
  const options = { cols, rows, cwd: project.root, env: { ...project.env, ...env } };
  const pty = program ? spawn(program, args, options) : spawn(process.execPath, [CLI, ...args], options);
  let output = '';
  let running = true;
  const type = (data: string | Buffer) => running && pty.write(data);
  pty.onData((data) => {
    output += data;
    xterm.write(data);
  });
  xterm.onData(type);
  for (const [code, colour] of Object.entries(colours)) {
    xterm.parser.registerOscHandler(Number(code), () => {
      type(`\x1b]${code};${colour}\x1b\\`);
      return true;
    });
  }
  /** The exit code, once all output has been read. */
  const exited = new Promise<number>((resolve) =>
    pty.onExit(({ exitCode, signal }) => {
      running = false;
      xterm.write('', () => resolve(signal ? 128 + signal : exitCode));
    }),
  );
  atEnd(async () => {
    if (running) pty.kill('SIGKILL');
    await exited;
  });

  const lines = () => linesOf(xterm);
  const text = () => lines().join('\n');
  const shows = (wanted: string | RegExp) =>
    typeof wanted === 'string' ? text().includes(wanted) : wanted.test(text());
  /** Waits for a truthy value. A timeout shows the screen. */
  const until = async <Value>(what: string, look: () => Value, timeout = 45_000) => {
    for (const deadline = Date.now() + timeout; Date.now() < deadline; await sleep(15)) {
      const value = look();
      if (value) return value;
    }
    throw new Error(`timed out waiting for ${what}\n${text()}`);
  };
  return {
    xterm,
    pid: pty.pid,
    exited,
    type,
    lines,
    text,
    until,
    /** Every byte that the program has written. */
    output: () => output,
    sees: (wanted: string | RegExp, timeout?: number) => until(`${wanted} on the screen`, () => shows(wanted), timeout),
    loses: (wanted: string | RegExp) => until(`${wanted} to leave the screen`, () => !shows(wanted)),
    /** The prefix, and then these keys. */
    command: (keys: string) => type(PREFIX + keys),
    /** A mouse report at a cell counted from 0. */
    mouse: (button: number, x: number, y: number, end: 'M' | 'm' = 'M') =>
      type(`\x1b[<${button};${x + 1};${y + 1}${end}`),
    resize: (newCols: number, newRows: number) => {
      xterm.resize(newCols, newRows);
      pty.resize(newCols, newRows);
    },
  };
}
