import { STYLE } from '../../protocol/screen.ts';
import { usedWords } from './lines.ts';
import { BACKGROUND, CELL_WORDS, CONTENT, type CoreLine } from './xterm-core.ts';

const SPACE = 32;

/** A row's text without trailing blanks. xterm's own way builds a string for each cell. */
export function rowText(line: CoreLine | undefined, cols: number): string {
  if (!line) return '';
  const cells = line._data;
  const codes: number[] = [];
  for (let at = 0, end = usedWords(cells, Math.min(cols, line.length)); at < end;) {
    const content = cells[at] as number;
    const code = content & (CONTENT.codePoint | CONTENT.combined);
    if (code > 0xffff) return line.translateToString(true, 0, cols).trimEnd();
    codes.push(code || SPACE);
    at += (content >> CONTENT.widthShift || 1) * CELL_WORDS;
  }
  return String.fromCharCode.apply(null, codes).trimEnd();
}

/** The lengths and styles of a row's runs, as `ScreenRow` has them. xterm keeps colour and inversion in the same bits. */
export function rowStyles(line: CoreLine | undefined, cols: number): number[] {
  const styles: number[] = [];
  if (!line) return styles;
  const cells = line._data;
  let [current, length] = [0, 0];
  for (let at = 0, end = usedWords(cells, Math.min(cols, line.length)); at < end;) {
    const content = cells[at] as number;
    const dim = (cells[at + 2] as number) & BACKGROUND.dim ? STYLE.dim : 0;
    const style = ((cells[at + 1] as number) & (STYLE.colour | STYLE.mode | STYLE.inverse)) | dim;
    if (style !== current) {
      if (length > 0) styles.push(length, current);
      current = style;
      length = 0;
    }
    if (content & CONTENT.combined) length += line._combined[at / CELL_WORDS]?.length ?? 1;
    else length += (content & CONTENT.codePoint) > 0xffff ? 2 : 1;
    at += (content >> CONTENT.widthShift || 1) * CELL_WORDS;
  }
  if (current !== 0) styles.push(length, current);
  return styles;
}
