import { EventEmitter } from 'node:events';
import { createRequire } from 'node:module';
import type { IBufferLine, Terminal as Xterm } from '@xterm/headless';
import { isLight, type Palette } from '../../common/palette.ts';
import { WIDTHS } from '../../common/widths.ts';
import type { Screen, Size, StyledRun } from '../../protocol/screen.ts';
import { ExtraModes } from './extra-modes.ts';
import { printQuickly } from './fast-print.ts';
import { Links } from './links.ts';
import { answerQueries, themeReport } from './queries.ts';
import { rowText } from './row-text.ts';
import { Scrollback } from './scrollback.ts';
import { coreOf, type XtermCore } from './xterm-core.ts';

// `import` would make Node scan the whole package for export names first.
const headless: typeof import('@xterm/headless') = createRequire(import.meta.url)('@xterm/headless');

const STATUS_CODE = 7501;
const STATUS_SUPPORT = '?:states=idle,working,done,blocked,error:kinds=permission,question,auth';
const MAX_CLIPBOARD_BASE64 = 1024 * 1024;
const MAX_TITLE = 1024;
const MAX_REPEAT = 65_535;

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
  /** The visible rows as text, as of `version`. */
  private read: { lines: string[]; version: number } = { lines: [], version: -1 };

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

  /** Parses at once, so the PTY is never read faster than this and never has to be paused. */
  write(data: Uint8Array | string): void {
    this.core._inputHandler.parse(data);
    this.emit('change');
    this.scrollback.noteOutput();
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

  screen(): Screen {
    const { x, y, ybase, lines, _cols: cols } = this.core.buffer;
    const { isCursorHidden, decPrivateModes } = this.core.coreService;
    const before = this.read;
    const texts = this.rowVersions.map((version, row) =>
      version > before.version ? rowText(lines.get(ybase + row), cols) : (before.lines[row] ?? ''),
    );
    this.read = { lines: texts, version: this.version };
    return {
      lines: texts,
      cursor: { x, y, visible: !isCursorHidden },
      title: this.title,
      bracketedPaste: decPrivateModes.bracketedPasteMode,
      runs: (row) => styledRuns(this.xterm.buffer.active.getLine(ybase + row), cols),
    };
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

function styledRuns(line: IBufferLine | undefined, cols: number): StyledRun[] {
  const runs: StyledRun[] = [];
  for (let x = 0; x < cols; x++) {
    const cell = line?.getCell(x);
    if (!cell?.getWidth()) continue;
    const run: StyledRun = {
      text: cell.getChars() || ' ',
      dim: Boolean(cell.isDim()),
      inverse: Boolean(cell.isInverse()),
      rgb: cell.isFgRGB() ? cell.getFgColor() : undefined,
      palette: cell.isFgPalette() ? cell.getFgColor() : undefined,
    };
    const last = runs.at(-1);
    if (last?.dim === run.dim && last.inverse === run.inverse && last.rgb === run.rgb && last.palette === run.palette)
      last.text += run.text;
    else runs.push(run);
  }
  return runs;
}
