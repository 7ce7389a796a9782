import { WIDTHS } from '../../common/widths.ts';
import { BACKGROUND, CELL_WORDS, CONTENT, type CoreLine, type XtermCore } from './xterm-core.ts';

const NARROW = 1 << CONTENT.widthShift;
const DELETE = 0x7f;
const { charProperties } = WIDTHS;

/**
 * Puts ordinary text into xterm's cells in one tight loop. Wrapping, joined characters and unusual modes stay with
 * xterm's own `print`, and the fidelity tests hold the two to the same cells.
 */
export function printQuickly(core: XtermCore): void {
  const { _inputHandler: handler, _charsetService: charsets, coreService } = core;
  const parser = handler._parser;
  parser.setPrintHandler((data, start, end) => {
    const { fg, bg } = handler._curAttrData;
    if (charsets.charset || coreService.modes.insertMode || bg & BACKGROUND.extended) {
      handler.print(data, start, end);
      return;
    }
    const buffer = handler._activeBuffer;
    const limit = buffer._cols * CELL_WORDS;
    for (let position = start; position < end;) {
      const cells = (buffer.lines.get(buffer.ybase + buffer.y) as CoreLine)._data;
      let at = buffer.x * CELL_WORDS;
      let state = parser.precedingJoinState;
      const first = position;
      const splitsWide = first === start && at > 0 && (cells[at - CELL_WORDS] as number) >> CONTENT.widthShift === 2;
      for (; position < end && at < limit && !splitsWide; position++) {
        const code = data[position] as number;
        let width = 1;
        if (code >= DELETE) {
          const before = position > first ? (data[position - 1] as number) : DELETE;
          const next = charProperties(code, before < DELETE ? charProperties(before, 0) : state);
          width = (next >> 1) & 3;
          if (next & 1 || at + width * CELL_WORDS > limit) break;
          state = next;
        }
        cells[at++] = code | (width << CONTENT.widthShift);
        cells[at++] = fg;
        cells[at++] = bg;
        if (width === 2) {
          cells[at++] = 0;
          cells[at++] = fg;
          cells[at++] = bg;
        }
      }
      if (position > first) {
        const last = data[position - 1] as number;
        parser.precedingJoinState = last < DELETE ? charProperties(last, 0) : state;
        buffer.x = at / CELL_WORDS;
        handler._dirtyRowTracker.markDirty(buffer.y);
      }
      if (position < end) {
        const from = position++;
        while (position < end && (data[position] as number) >= DELETE) position++;
        handler.print(data, from, position);
      } else if (at < limit && cells[at] === 0) {
        // The second half of a wide character whose first was overwritten.
        cells[at] = NARROW;
        cells[at + 1] = fg;
        cells[at + 2] = bg;
      }
    }
  });
}
