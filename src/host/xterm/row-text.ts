import { usedWords } from './lines.ts';
import { CELL_WORDS, CONTENT, type CoreLine } from './xterm-core.ts';

const SPACE = 32;

/** A row's text without trailing blanks. xterm's own way builds a string for each cell. */
export function rowText(line: CoreLine | undefined, cols: number): string {
  if (!line) return '';
  const cells = line._data;
  const codes: number[] = [];
  for (let at = 0, end = usedWords(cells, Math.min(cols, line.length)); at < end; ) {
    const content = cells[at] as number;
    const code = content & (CONTENT.codePoint | CONTENT.combined);
    if (code > 0xffff) return line.translateToString(true, 0, cols).trimEnd();
    codes.push(code || SPACE);
    at += (content >> CONTENT.widthShift || 1) * CELL_WORDS;
  }
  return String.fromCharCode.apply(null, codes).trimEnd();
}
