import { EventEmitter } from 'node:events';
import { createRequire } from 'node:module';
import type { Terminal as Xterm } from '@xterm/headless';
import { isLight, type Palette } from '../../common/palette.ts';
import { WIDTHS } from '../../common/widths.ts';
import { type Screen, type ScreenRow, type Size, screenOf } from '../../protocol/screen.ts';
import { ExtraModes } from './extra-modes.ts';
import { printQuickly } from './fast-print.ts';
import { Links } from './links.ts';
import { answerQueries, themeReport } from './queries.ts';
import { rowStyles, rowText } from './row-text.ts';
import { Scrollback } from './scrollback.ts';
import { coreOf, type XtermCore } from './xterm-core.ts';

// `import` would make Node scan the whole package for export names first.
const headless: typeof import('@xterm/headless') = createRequire(import.meta.url)('@xterm/headless');

const STATUS_CODE = 7501;
const STATUS_SUPPORT = '?:states=idle,working,done,blocked,error:kinds=permission,question,auth';
const MAX_CLIPBOARD_BASE64 = 1024 * 1024;
const MAX_TITLE = 1024;
/** Enough to fill the widest row. */
const MAX_REPEAT = 1000;
/** Bytes that are parsed between two looks at the clock: ordinary output, and output that has just been slow. */
const SLICE = { ordinary: 512, slow: 32 };
const SLOW_SLICE_MS = 0.5;
const NO_BYTES = new Uint8Array(0);

interface EmulatorEvents {
  change: [];
  /** The payload of an OSC 7501 report. */
  status: [report: string];
  /** The answer to a query, for the program's input. */
  reply: [data: string];
  clipboard: [base64: string];
  bell: [];
}

/** A terminal's screen and modes, with no PTY. It answers every query itself, so no viewer is needed. */
export class Emulator extends EventEmitter<EmulatorEvents> {
  readonly xterm: Xterm;
  readonly core: XtermCore;
  readonly extraModes: ExtraModes;
  readonly scrollback: Scrollback;
  readonly links: Links = new Links();
  /** Counts changes. `rowVersions` holds its value when each visible row was last touched. */
  version = 0;
  rowVersions: number[];
  private palette: Palette = {};
  private title = '';
  /** xterm loses some characters, such as a dash, when they reach it in two parts. */
  private cutCharacter: Uint8Array = NO_BYTES;
  private slice = SLICE.ordinary;

  constructor(size: Size, scrollback: number) {
    super();
    this.xterm = new headless.Terminal({
      cols: size.cols,
      rows: size.rows,
      scrollback,
      allowProposedApi: true,
      logLevel: 'off',
      windowOptions: { getWinSizeChars: true, pushTitle: true, popTitle: true },
    });
    this.core = coreOf(this.xterm);
    this.scrollback = new Scrollback(this.core);
    printQuickly(this.core);
    this.rowVersions = new Array(this.xterm.rows).fill(0);
    this.xterm.unicode.register(WIDTHS);
    this.xterm.unicode.activeVersion = WIDTHS.version;
    this.core._inputHandler._oscLinkService = this.links;

    const reply = (data: string): void => void this.emit('reply', data);
    this.extraModes = new ExtraModes(this.xterm.parser, () => this.onAlternateScreen, reply);
    answerQueries(this.xterm, () => this.palette, reply);
    this.xterm.onData(reply);
    this.xterm.onBell(() => this.emit('bell'));
    this.xterm.onTitleChange((title) => {
      this.title = title.slice(0, MAX_TITLE);
    });
    this.xterm.buffer.onBufferChange(() => this.touchRows());
    this.core._inputHandler.onRequestRefreshRows((rows) => this.touchRows(rows?.start, rows?.end));
    this.watchReports(reply);
    this.limitCounts();
    this.mendEraseAbove();
  }

  get size(): Size {
    return { cols: this.xterm.cols, rows: this.xterm.rows };
  }

  get onAlternateScreen(): boolean {
    return this.xterm.buffer.active.type === 'alternate';
  }

  /** The program is in the middle of a synchronized update, so the screen is not meant to be seen. */
  get synchronizing(): boolean {
    return this.core.coreService.decPrivateModes.synchronizedOutput;
  }

  write(data: Uint8Array | string): void {
    this.writeUntil(typeof data === 'string' ? Buffer.from(data) : data, Number.POSITIVE_INFINITY);
  }

  /** Gives how many bytes it parsed before the deadline. A few can cost as much as a whole screen. */
  writeUntil(chunk: Uint8Array, deadline: number): number {
    const held = this.cutCharacter.length;
    const data = held > 0 ? Buffer.concat([this.cutCharacter, chunk]) : chunk;
    const end = lastCharacterEnd(data, data.length);
    let parsed = 0;
    let now = performance.now();
    do {
      const [from, began] = [parsed, now];
      parsed = from + this.slice < end ? lastCharacterEnd(data, from + this.slice) : end;
      this.core._inputHandler.parse(parsed - from === data.length ? data : data.subarray(from, parsed));
      now = performance.now();
      if (now - began > SLOW_SLICE_MS) this.slice = SLICE.slow;
      else if (now - began < SLOW_SLICE_MS / 2) this.slice = Math.min(this.slice * 2, SLICE.ordinary);
    } while (parsed < end && now < deadline);
    this.cutCharacter = parsed === end && end < data.length ? Buffer.from(data.subarray(end)) : NO_BYTES;
    this.emit('change');
    this.scrollback.noteOutput();
    return parsed === end ? chunk.length : parsed - held;
  }

  resize({ cols, rows }: Size): void {
    this.scrollback.unpackAll();
    this.xterm.resize(cols, rows);
    this.rowVersions = new Array(this.xterm.rows).fill(++this.version);
    this.emit('change');
  }

  /** Takes the colours of the terminal that the person is looking at. */
  setPalette(palette: Palette): void {
    const themeChanged = isLight(palette) !== isLight(this.palette);
    this.palette = palette;
    if (themeChanged && this.extraModes.themeReports) this.emit('reply', themeReport(palette));
  }

  row(index: number): ScreenRow {
    const { ybase, lines, _cols: cols } = this.core.buffer;
    const line = lines.get(ybase + index);
    return [rowText(line, cols), rowStyles(line, cols)];
  }

  beyondRows(): Omit<Screen, 'lines' | 'runs'> {
    const { x, y } = this.core.buffer;
    const { isCursorHidden, decPrivateModes } = this.core.coreService;
    return {
      cursor: { x, y, visible: !isCursorHidden },
      title: this.title,
      bracketedPaste: decPrivateModes.bracketedPasteMode,
    };
  }

  screen(): Screen {
    return screenOf(
      this.rowVersions.map((_, index) => this.row(index)),
      this.beyondRows(),
    );
  }

  /** The screen as text, without the blank rows at its end. */
  text(withScrollback: boolean): string {
    const { ybase } = this.core.buffer;
    const rows: string[] = [];
    for (let index = withScrollback ? 0 : ybase; index < ybase + this.xterm.rows; index++) {
      rows.push(rowText(this.scrollback.line(index), this.xterm.cols));
    }
    return rows.join('\n').trimEnd();
  }

  dispose(): void {
    this.removeAllListeners();
    this.scrollback.dispose();
    this.xterm.dispose();
  }

  private touchRows(first: number = 0, last: number = this.xterm.rows): void {
    this.rowVersions.fill(++this.version, first, last + 1);
  }

  private watchReports(reply: (data: string) => void): void {
    this.xterm.parser.registerOscHandler(STATUS_CODE, (report) => {
      if (report === '?') reply(`\x1b]${STATUS_CODE};${STATUS_SUPPORT}\x1b\\`);
      // With the PTY still echoing, our own answer comes back as output.
      else if (!report.startsWith('?')) this.emit('status', report);
      return true;
    });
    this.xterm.parser.registerOscHandler(52, (data) => {
      const base64 = data.slice(data.indexOf(';') + 1);
      // A program may set the clipboard, and always finds it empty.
      if (base64 === '?') reply('\x1b]52;c;\x1b\\');
      else if (base64.length <= MAX_CLIPBOARD_BASE64 && /^[\w+/]+={0,2}$/.test(base64)) this.emit('clipboard', base64);
      return true;
    });
  }

  /** Erasing up to the last cell of the last row, xterm looks for a row below it and throws. */
  private mendEraseAbove(): void {
    for (const prefix of [undefined, '?']) {
      this.core._inputHandler.registerCsiHandler({ prefix, final: 'J' }, ({ params }) => {
        const { x, y, _cols } = this.core.buffer;
        if (params[0] === 1 && x + 1 >= _cols && y + 1 >= this.rowVersions.length) params[0] = 2;
        return false;
      });
    }
  }

  /** xterm loops as often as these sequences say, so one with a count of two billion would stop every pane. */
  private limitCounts(): void {
    for (const final of 'bILMSTZ') {
      this.core._inputHandler.registerCsiHandler({ final }, ({ params }) => {
        const limit = final === 'b' ? MAX_REPEAT : Math.max(this.xterm.rows, this.xterm.cols);
        params[0] = Math.min(params[0] ?? 0, limit);
        return false;
      });
    }
  }
}

/** `end`, or where the UTF-8 character starts that it would cut. */
function lastCharacterEnd(bytes: Uint8Array, end: number): number {
  for (let start = end - 1; start >= Math.max(0, end - 3); start--) {
    const byte = bytes[start] as number;
    if (byte < 0x80) break;
    if (byte >= 0xc0) return end - start < (byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : 2) ? start : end;
  }
  return end;
}
