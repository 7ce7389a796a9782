import {
  type BrowseAction,
  type Frame,
  MAX_VIEW,
  MOUSE,
  type MouseReport,
  type PaneState,
  type PaneView,
} from '../../protocol/view.ts';
import type { Emulator } from '../xterm/emulator.ts';
import { encodeRow } from '../xterm/encode-row.ts';
import { rowText } from '../xterm/row-text.ts';
import { encodeInput, encodeMouse } from './pane-input.ts';
import { ScrollbackCursor } from './scrollback-cursor.ts';

const WHEEL_LINES = 3;

/** `typed` is false for what the person did not mean as input: focus changes and mouse movement. */
export type PaneInput = (data: string | Buffer, typed: boolean) => void;

export interface ViewportEvents {
  input: PaneInput;
  copy(text: string): void;
  notFound(text: string): void;
}

// Cheap stand-ins for comparing, as every echo passes here.
const cursorKey = ({ x, y, visible, shape }: Frame['cursor']): number =>
  ((y * MAX_VIEW.cols + x) * 8 + shape) * 2 + Number(visible);
const stateKey = ({ modes, scroll }: PaneState): string =>
  `${modes.applicationCursor} ${modes.applicationKeypad} ${modes.mouseMotion} ${modes.kittyFlags} ${modes.modifyOtherKeys} ${scroll?.offset} ${scroll?.total}`;

/** One pane as one viewer sees it: what that viewer has been sent, and where it has scrolled to. */
export class Viewport {
  bell = false;
  private readonly sentRows: string[] = [];
  private sent = { version: -1, crop: 0, pan: 0, cursor: -1, state: '' };
  private browser: ScrollbackCursor | undefined;
  private pressed: MouseReport | undefined;
  private dragging = false;
  readonly view: PaneView;
  readonly emulator: Emulator;
  private readonly events: ViewportEvents;

  constructor(view: PaneView, emulator: Emulator, events: ViewportEvents) {
    this.view = view;
    this.emulator = emulator;
    this.events = events;
  }

  get browsing(): boolean {
    return this.browser !== undefined;
  }

  /** What changed since the last call, if anything did. */
  frame(): Frame | undefined {
    const { core, rowVersions, links, version, extraModes, size, scrollback } = this.emulator;
    const { left, cols } = this.view;
    if (this.browser && this.browser.buffer !== core.buffer) this.stopBrowsing();
    const { browser, crop } = this;
    const top = browser ? browser.top : core.buffer.ybase + crop;
    const at = browser?.cursor ?? {
      line: core.buffer.ybase + core.buffer.y,
      x: Math.min(core.buffer.x, size.cols - 1),
    };
    const shown = browser ? browser.showsCursor : !core.coreService.isCursorHidden;
    const pan = shown ? this.panFor(at.x) : browser ? this.sent.pan : 0;
    const sentVersion = browser || crop !== this.sent.crop || pan !== this.sent.pan ? -1 : this.sent.version;

    const rows: Frame['rows'] = [];
    for (let row = 0; row < this.view.rows; row++) {
      if ((rowVersions[row + crop] ?? version) <= sentVersion) continue;
      const line = top + row < core.buffer.ybase + size.rows ? scrollback.line(top + row) : undefined;
      const place = { left, pan, cols: Math.min(cols, size.cols), selected: browser?.selectedColumns(top + row) };
      let text = encodeRow(line, place, links);
      if (place.cols < cols) text += `\x1b[${left + place.cols + 1}G\x1b[${cols - place.cols}X`;
      if (text !== this.sentRows[row]) rows.push([row, text]);
      this.sentRows[row] = text;
    }

    const cursor = {
      x: Math.max(0, Math.min(at.x - pan, cols - 1)),
      y: Math.max(0, Math.min(at.line - top, this.view.rows - 1)),
      visible: shown,
      shape: browser ? 0 : extraModes.cursorShape,
    };
    const frame: Frame = { pane: this.view, rows, cursor };
    const state = this.state();
    const before = this.sent;
    this.sent = { version: browser ? -1 : version, crop, pan, cursor: cursorKey(cursor), state: stateKey(state) };
    if (this.sent.state !== before.state) frame.state = state;
    if (this.bell) frame.bell = true;
    this.bell = false;
    return rows.length > 0 || frame.state || frame.bell || this.sent.cursor !== before.cursor ? frame : undefined;
  }

  type(data: string, paste: boolean): void {
    this.stopBrowsing();
    this.events.input(encodeInput(this.emulator, data, paste), true);
  }

  browse(action: BrowseAction): void {
    const browser = this.startBrowsing();
    browser.showsCursor = true;
    if (action.type === 'copy') this.events.copy(browser.selectedText());
    if (action.type === 'copy' || action.type === 'leave') this.stopBrowsing();
    else if (action.type !== 'search') browser.act(action);
    else if (!browser.search(action.text, action.backwards)) this.events.notFound(action.text);
  }

  /** A program that asked for the mouse gets it, unless Shift is down or the viewer is in the scrollback. */
  mouse(inView: MouseReport): void {
    const report = { ...inView, x: inView.x + this.sent.pan };
    const { xterm, size } = this.emulator;
    if (xterm.modes.mouseTrackingMode !== 'none' && !this.browser && !(report.button & MOUSE.shift)) {
      const x = Math.max(0, Math.min(report.x, size.cols - 1));
      const y = Math.max(0, Math.min(report.y + this.crop, size.rows - 1));
      const data = encodeMouse(this.emulator, { ...report, x, y });
      if (data) this.events.input(data, !(report.button & (MOUSE.motion | MOUSE.wheel)));
    } else if (report.button & MOUSE.wheel) {
      if ((report.button & MOUSE.buttons) < 2) this.wheel(report.button & 1 ? WHEEL_LINES : -WHEEL_LINES);
    } else if ((report.button & MOUSE.buttons) === 0) this.drag(report);
  }

  /** Keeps the place in the scrollback through a change of size. */
  takePlaceOf(earlier: Viewport | undefined): void {
    if (!earlier?.browser || earlier.emulator !== this.emulator) return;
    const { top, cursor, showsCursor } = earlier.browser;
    Object.assign(this.startBrowsing(), { top, showsCursor }).moveTo(cursor);
  }

  stopBrowsing(): void {
    this.browser?.dispose();
    this.browser = undefined;
    this.dragging = false;
  }

  /** Rows hidden at the top when the terminal is taller than this view. The cursor, and then the last text, stay in it. */
  private get crop(): number {
    const { core, rowVersions } = this.emulator;
    const { y, ybase, lines, _cols } = core.buffer;
    if (rowVersions.length <= this.view.rows) return 0;
    let last = rowVersions.length - 1;
    while (last > y && !rowText(lines.get(ybase + last), _cols)) last--;
    const crop = Math.max(0, last + 1 - this.view.rows);
    return core.coreService.isCursorHidden ? crop : Math.min(crop, y);
  }

  /** Columns hidden on the left when the terminal is wider than this view. It moves by half a view, to show `x`. */
  private panFor(x: number): number {
    const { cols } = this.view;
    if (x < cols) return 0;
    const step = Math.ceil(cols / 2);
    return Math.min(Math.ceil((x + 1 - cols) / step) * step, this.emulator.size.cols - cols);
  }

  private state(): PaneState {
    const { core, extraModes } = this.emulator;
    const { applicationCursorKeys, applicationKeypad } = core.coreService.decPrivateModes;
    const total = this.browser?.lowestTop ?? 0;
    return {
      modes: {
        applicationCursor: applicationCursorKeys,
        applicationKeypad,
        mouseMotion: core.coreMouseService.activeProtocol === 'ANY',
        kittyFlags: extraModes.kittyFlags,
        modifyOtherKeys: extraModes.modifyOtherKeys,
      },
      scroll: this.browser ? { offset: Math.max(0, total - this.browser.top), total } : null,
    };
  }

  private startBrowsing(): ScrollbackCursor {
    this.browser ??= new ScrollbackCursor(this.emulator, this.view.rows, this.emulator.core.buffer.ybase + this.crop);
    return this.browser;
  }

  private returnToLiveAtBottom({ showsCursor, top, lowestTop }: ScrollbackCursor): void {
    if (!showsCursor && !this.dragging && top >= Math.min(lowestTop, this.emulator.core.buffer.ybase + this.crop))
      this.stopBrowsing();
  }

  private wheel(lines: number): void {
    const { xterm, extraModes, onAlternateScreen } = this.emulator;
    if (onAlternateScreen && extraModes.alternateScroll && !this.browser) {
      const arrow = `\x1b${xterm.modes.applicationCursorKeysMode ? 'O' : '['}${lines < 0 ? 'A' : 'B'}`;
      this.events.input(arrow.repeat(WHEEL_LINES), true);
      return;
    }
    const browser = this.startBrowsing();
    browser.scroll(lines);
    this.returnToLiveAtBottom(browser);
  }

  private drag(report: MouseReport): void {
    if (report.released) {
      const { browser, dragging } = this;
      this.pressed = undefined;
      this.dragging = false;
      if (!browser || !dragging) return;
      this.events.copy(browser.selectedText());
      browser.select(false);
      this.returnToLiveAtBottom(browser);
    } else if (!(report.button & MOUSE.motion)) this.pressed = report;
    else if (this.pressed) {
      const browser = this.startBrowsing();
      if (!this.dragging) {
        browser.moveTo({ line: browser.top + this.pressed.y, x: this.pressed.x });
        browser.select(true);
        this.dragging = true;
      }
      browser.moveTo({ line: browser.top + report.y, x: report.x });
    }
  }
}
