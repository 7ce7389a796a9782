import { CELL_WORDS, CONTENT, type CoreLine } from './xterm-core.ts';

// How xterm's lines are stored. A cell costs 12 bytes, blank or not, so a line that nobody looks at is packed into a
// string of about one byte for each character, and its cells go to the next line that needs some.

const BLANK = 1 << CONTENT.widthShift;
/** In a packed line, any lower byte is a narrow character. */
const STYLE_FOLLOWS = 254;
const CONTENT_FOLLOWS = 255;
const MAX_BYTES_PER_CELL = 13;
/** The most UTF-16 units in one cell. Marks beyond them are dropped, as other terminals drop them. */
export const MAX_CLUSTER: number = 32;
const MAX_SPARE = 2048;
const NO_CELLS = new Uint32Array(0);
const NOTHING = Object.freeze({});

let spare: Uint32Array[] = [];
let scratch = Buffer.alloc(0);
let blanks = new Uint32Array(0);

function takeCells(cols: number): Uint32Array {
  return (spare[0]?.length === cols * CELL_WORDS && spare.pop()) || new Uint32Array(cols * CELL_WORDS);
}

function blankCells(cols: number): Uint32Array {
  if (blanks.length !== cols * CELL_WORDS) {
    blanks = new Uint32Array(cols * CELL_WORDS);
    for (let at = 0; at < blanks.length; at += CELL_WORDS) blanks[at] = BLANK;
  }
  return blanks;
}

function isEmpty(table: object): boolean {
  for (const _ in table) return false;
  return true;
}

/** Where the cells end that are not blank in the default style, as an index of words. */
export function usedWords(cells: Uint32Array, cols: number): number {
  let end = cols * CELL_WORDS;
  while (end > 0 && cells[end - 3] === BLANK && cells[end - 2] === 0 && cells[end - 1] === 0) end -= CELL_WORDS;
  return end;
}

export function pack(line: CoreLine): void {
  const cells = line._data;
  if (scratch.length < line.length * MAX_BYTES_PER_CELL) scratch = Buffer.alloc(line.length * MAX_BYTES_PER_CELL);
  let size = 0;
  for (let at = 0, fg = 0, bg = 0, end = usedWords(cells, line.length); at < end; at += CELL_WORDS) {
    if (cells[at + 1] !== fg || cells[at + 2] !== bg) {
      fg = cells[at + 1] as number;
      bg = cells[at + 2] as number;
      scratch[size] = STYLE_FOLLOWS;
      size = scratch.writeUInt32LE(bg, scratch.writeUInt32LE(fg, size + 1));
    }
    const content = cells[at] as number;
    if ((content ^ BLANK) < STYLE_FOLLOWS) scratch[size++] = content ^ BLANK;
    else size = scratch.writeUInt32LE(content * 256 + CONTENT_FOLLOWS, size);
  }
  line.packed = scratch.toString('latin1', 0, size);
  line._data = NO_CELLS;
  line.length = 0;
  if (isEmpty(line._combined)) line._combined = NOTHING;
  if (isEmpty(line._extendedAttrs)) line._extendedAttrs = NOTHING;
  if (spare[0]?.length !== cells.length) spare = [];
  if (spare.length < MAX_SPARE) spare.push(cells);
}

export function unpack(line: CoreLine, cols: number): void {
  if (line.packed === undefined) return;
  const bytes = Buffer.from(line.packed, 'latin1');
  const cells = takeCells(cols);
  cells.set(blankCells(cols));
  for (let read = 0, at = 0, fg = 0, bg = 0; read < bytes.length; at += CELL_WORDS) {
    if (bytes[read] === STYLE_FOLLOWS) {
      fg = bytes.readUInt32LE(read + 1);
      bg = bytes.readUInt32LE(read + 5);
      read += 9;
    }
    const byte = bytes[read] as number;
    cells[at] = byte === CONTENT_FOLLOWS ? bytes.readUInt32LE(read) >>> 8 : byte | BLANK;
    cells[at + 1] = fg;
    cells[at + 2] = bg;
    read += byte === CONTENT_FOLLOWS ? 4 : 1;
  }
  line.packed = undefined;
  line._data = cells;
  line.length = cols;
  line._combined = { ...line._combined };
  line._extendedAttrs = { ...line._extendedAttrs };
}

/** xterm's own also copies the joined characters of cells outside the range, so a resize could swap them. */
export function copyCellsFrom(this: CoreLine, source: CoreLine, from: number, to: number, count: number): void {
  const [combined, extended] = [{ ...source._combined }, { ...source._extendedAttrs }];
  const room = Math.min(count, this.length - to);
  if (room <= 0) return;
  this._data.set(source._data.subarray(from * CELL_WORDS, (from + room) * CELL_WORDS), to * CELL_WORDS);
  const copy = <Value>(table: Record<number, Value>, target: Record<number, Value>): void => {
    for (const [key, value] of Object.entries(table))
      if (Number(key) >= from && Number(key) < from + room) target[Number(key) - from + to] = value;
  };
  copy(combined, this._combined);
  copy(extended, this._extendedAttrs);
}

interface LineMethods {
  copyCellsFrom: typeof copyCellsFrom;
  constructor: new (cols: number) => CoreLine & LineMethods;
  addCodepointToCell(this: CoreLine, index: number, codePoint: number, width: number): void;
  copyFrom(this: CoreLine, line: CoreLine): void;
  clone(this: CoreLine & LineMethods): CoreLine;
  fill(this: CoreLine, cell: { content: number; fg: number; bg: number }, respectProtect?: boolean): void;
}

let adapted = false;

/** Makes all of xterm's lines take spare cells when they scroll in, clear themselves with one copy, and bound a cell. */
export function adaptLines(sample: CoreLine): void {
  if (adapted) return;
  adapted = true;
  const methods: LineMethods = Object.getPrototypeOf(sample);
  const { addCodepointToCell, copyFrom, fill } = methods;
  methods.addCodepointToCell = function (index, codePoint, width) {
    const isCombined = (this._data[index * CELL_WORDS] as number) & CONTENT.combined;
    if (!isCombined || (this._combined[index]?.length ?? 0) < MAX_CLUSTER)
      addCodepointToCell.call(this, index, codePoint, width);
  };
  methods.copyCellsFrom = copyCellsFrom;
  methods.copyFrom = function (line) {
    if (this.length !== line.length) {
      this._data = takeCells(line.length);
      this.length = line.length;
    }
    this.packed = undefined;
    copyFrom.call(this, line);
  };
  methods.clone = function () {
    const line = new this.constructor(0);
    line.copyFrom(this);
    return line;
  };
  methods.fill = function (cell, respectProtect) {
    if (respectProtect || cell.content !== BLANK || cell.fg || cell.bg) fill.call(this, cell, respectProtect);
    else this._data.set(blankCells(this.length));
  };
}
