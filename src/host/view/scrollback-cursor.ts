import type { IDisposable } from '@xterm/headless';
import type { BrowseAction } from '../../protocol/view.ts';
import type { Emulator } from '../xterm/emulator.ts';
import type { CoreBuffer } from '../xterm/xterm-core.ts';

/** A cell; lines count from the oldest one kept. */
export interface Position {
  line: number;
  x: number;
}

const compare = (one: Position, other: Position): number => one.line - other.line || one.x - other.x;
const clamp = (value: number, max: number): number => Math.max(0, Math.min(Math.trunc(value) || 0, max));

/** One viewer's place in a pane's scrollback, with its selection. It stays on the same text while output goes on. */
export class ScrollbackCursor {
  readonly buffer: CoreBuffer;
  /** The first line shown. */
  top: number;
  cursor: Position;
  /** Whether the keyboard moves a cursor; the wheel and a drag show none. */
  showsCursor = false;
  /** The other end of the selection, or of the match that the cursor is on. */
  private anchor: Position | undefined;
  private selecting = false;
  private readonly trimming: IDisposable;
  private readonly emulator: Emulator;
  private readonly rows: number;

  constructor(emulator: Emulator, rows: number, top: number) {
    this.emulator = emulator;
    this.rows = rows;
    this.buffer = emulator.core.buffer;
    this.top = top;
    this.cursor = { line: this.buffer.ybase + this.buffer.y, x: Math.min(this.buffer.x, this.lastColumn) };
    this.trimming = this.buffer.lines.onTrim((count) => {
      this.top = Math.max(0, this.top - count);
      for (const position of [this.cursor, this.anchor])
        if (position) position.line = Math.max(0, position.line - count);
    });
  }

  /** The `top` at which the last line shows. */
  get lowestTop(): number {
    return Math.max(0, this.lastLine + 1 - this.rows);
  }

  act(action: BrowseAction): void {
    const { line, x } = this.cursor;
    if (action.type === 'move') this.moveTo({ line: line + action.y, x: x + action.x });
    else if (action.type === 'scroll') this.scroll(action.pages * this.rows);
    else if (action.type === 'top') this.moveTo({ line: 0, x: 0 });
    else if (action.type === 'bottom') this.moveTo({ line: this.lastLine, x: 0 });
    else if (action.type === 'lineStart') this.moveTo({ line, x: 0 });
    else if (action.type === 'lineEnd') this.moveTo({ line, x: this.joinedLine(line, line).cells.at(-1)?.x ?? 0 });
    else if (action.type === 'select') this.select(!this.selecting);
  }

  select(on: boolean): void {
    this.selecting = on;
    this.anchor = on ? { ...this.cursor } : undefined;
  }

  moveTo({ line, x }: Position): void {
    this.cursor = { line: clamp(line, this.lastLine), x: clamp(x, this.lastColumn) };
    if (!this.selecting) this.anchor = undefined;
    this.top = Math.max(Math.min(this.top, this.cursor.line), this.cursor.line - this.rows + 1);
  }

  scroll(lines: number): void {
    const distance = clamp(this.top + lines, this.lowestTop) - this.top;
    this.top += distance;
    this.moveTo({ line: this.cursor.line + distance, x: this.cursor.x });
  }

  /** Goes to the next match, round the end if need be. A search in lower case ignores case. */
  search(text: string, backwards: boolean): boolean {
    const pattern = new RegExp(
      text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'),
      text === text.toLowerCase() ? 'giu' : 'gu',
    );
    const matches: [Position, Position][] = [];
    for (let first = 0, last = 0; first <= this.lastLine; first = ++last) {
      while (last < this.lastLine && this.buffer.lines.get(last + 1)?.isWrapped) last++;
      if (this.textOf({ line: first, x: 0 }, { line: last, x: this.lastColumn }).search(pattern) < 0) continue;
      const { text: joined, cells } = this.joinedLine(first, last);
      for (const { index, 0: found } of joined.matchAll(pattern)) {
        const [start, end] = [cells[index], cells[index + found.length - 1]];
        if (start && end) matches.push([start, end]);
      }
    }
    const match = backwards
      ? (matches.findLast(([start]) => compare(start, this.cursor) < 0) ?? matches.at(-1))
      : (matches.find(([start]) => compare(start, this.cursor) > 0) ?? matches[0]);
    if (!match) return false;
    const [start, end] = match;
    if (start.line < this.top || end.line >= this.top + this.rows)
      this.top = clamp(start.line - this.rows / 2, this.lowestTop);
    this.moveTo(start);
    if (!this.selecting) this.anchor = { ...end };
    return true;
  }

  selectedColumns(line: number): [from: number, to: number] | undefined {
    const [start, end] = this.range();
    if (!this.anchor || line < start.line || line > end.line) return undefined;
    return [line === start.line ? start.x : 0, (line === end.line ? end.x : this.lastColumn) + 1];
  }

  /** The selection, or else the cursor's line. Lines that the terminal wrapped are joined again. */
  selectedText(): string {
    const { line } = this.cursor;
    return this.anchor ? this.textOf(...this.range()) : this.textOf({ line, x: 0 }, { line, x: this.lastColumn });
  }

  dispose(): void {
    this.trimming.dispose();
  }

  private get lastLine(): number {
    return this.buffer.ybase + this.emulator.size.rows - 1;
  }

  private get lastColumn(): number {
    return this.emulator.size.cols - 1;
  }

  private range(): [Position, Position] {
    const other = this.anchor ?? this.cursor;
    return compare(other, this.cursor) < 0 ? [other, this.cursor] : [this.cursor, other];
  }

  private textOf(start: Position, end: Position): string {
    let text = '';
    for (let line = start.line; line <= end.line; line++) {
      const [from, to] = [line === start.line ? start.x : 0, (line === end.line ? end.x : this.lastColumn) + 1];
      const part = this.emulator.scrollback.line(line)?.translateToString(true, from, to) ?? '';
      if (line === end.line) text += part.trimEnd();
      else text += this.buffer.lines.get(line + 1)?.isWrapped ? part : `${part.trimEnd()}\n`;
    }
    return text;
  }

  /** Rows as one text, with the cell that each of its code units came from. */
  private joinedLine(first: number, last: number): { text: string; cells: Position[] } {
    let text = '';
    const cells: Position[] = [];
    for (let line = first; line <= last; line++) {
      const columns: number[] = [];
      text += this.emulator.scrollback.line(line)?.translateToString(true, 0, this.lastColumn + 1, columns) ?? '';
      for (const x of columns.slice(0, -1)) cells.push({ line, x });
    }
    return { text, cells };
  }
}
