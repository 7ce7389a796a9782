import type { Screen } from '../../protocol/screen.ts';
import type { Profile } from '../profile.ts';
import { findMatch, matches } from './pattern.ts';

/** The place where a CLI takes its next message. */
export interface Composer {
  /** What has been typed. A placeholder or a suggestion is not text. */
  text: string;
  /** Its first rows are out of sight, so it holds a draft even if the visible ones are blank. */
  scrolled?: boolean;
  /** The first and last rows, borders included. */
  top: number;
  bottom: number;
}

type Shape = NonNullable<Profile['composer']>;

/** A box whose lower edge ends in a corner has a bar down its right side too. */
const CORNER = /[╯┘┛╝]/;
const RIGHT_BAR = /[│┃║][^│┃║]*$/;

/** The lowest box on the screen that has the profile's shape. */
export function findBox(screen: Screen, shape: Shape): Composer | undefined {
  const { lines, cursor } = screen;
  if (shape.cursor && !cursor.visible) return undefined;
  for (let row = shape.cursor ? cursor.y : lines.length - 1; row >= 0; row--) {
    const start = textStart(shape, lines[row] ?? '', lines[row - 1]);
    if (start === undefined || matches(shape.border, lines[row - 1])) continue;
    const last = shape.cursor ? cursor.y : lastParagraph(lines, row, start);
    const end = lines.findIndex((line, at) => at > last && matches(shape.below ?? '^$', line));
    // With no prompt sign, the first row of the footer looks like the start of a composer.
    if (end < 0 && shape.below && matches(shape.prompt, '')) continue;
    if (end < 0 && shape.below) return undefined;
    const bottom = end < 0 ? lines.length : end;
    if (lines.slice(bottom + 1).filter(Boolean).length > shape.footerLines) return undefined;
    const text = textIn(lines.slice(row, bottom), start, lines[bottom] ?? '', shape);
    if (text === undefined) return undefined;
    const offered =
      matches(shape.placeholder, text) || (isSuggestion(screen, row, bottom, start) && !matches(shape.pasted, text));
    const scrolled = matches(shape.scrolled, lines[row - 1]);
    return { text: offered ? '' : text, scrolled, top: shape.above ? Math.max(0, row - 1) : row, bottom };
  }
  return undefined;
}

/** What the rows hold without their prompt, border and label. Undefined if the border is broken, so that it is no box. */
function textIn(rows: string[], start: number, edge: string, { border, labelRows }: Shape): string | undefined {
  const bordered = border !== undefined && matches(border, rows[0]);
  if (bordered && !rows.every((row) => matches(border, row))) return undefined;
  // A sidebar may stand to the right of a bordered box. Wide characters make a row shorter than the edge, never longer.
  const width = bordered ? edge.search(/(?<=\S)( {2}|$)/) : -1;
  const closed = bordered && CORNER.test(edge);
  const inner = (row: string, at: number): string => {
    const text = row.slice(at === 0 || bordered ? start : 0, width < 0 ? undefined : width);
    return closed ? text.replace(RIGHT_BAR, '').trimEnd() : text;
  };
  return rows
    .slice(0, rows.length - labelRows)
    .map(inner)
    .join('\n')
    .replace(/\u200b/g, '')
    .trim();
}

/** Where the text's last paragraph starts: a blank row is part of the text if indented rows follow it. */
function lastParagraph(lines: string[], first: number, indent: number): number {
  let last = first;
  for (let row = first + 1; indent > 0 && row < lines.length; row++) {
    if (lines[row]?.slice(0, indent).trim()) break;
    if (lines[row] && !lines[row - 1]) last = row;
  }
  return last;
}

/** The column where the text starts, if this is the composer's first visible row. */
function textStart(shape: Shape, line: string, lineAbove: string | undefined): number | undefined {
  if (lineAbove && matches(shape.scrolled, lineAbove)) return 0;
  // A composer with no prompt sign starts with a blank row.
  const prompt = line || shape.above ? findMatch(shape.prompt, line) : undefined;
  return prompt && (!shape.above || matches(shape.above, lineAbove)) ? prompt.end : undefined;
}

/** The text above a composer's lower edge, for when it has grown past the top of the screen. */
export function overflowingText({ lines }: Screen, { below, footerLines }: Shape): string {
  const edge = lines.findIndex((line) => line !== '' && matches(below, line));
  return edge > 0 && lines.slice(edge + 1).filter(Boolean).length <= footerLines ? lines.slice(0, edge).join('\n') : '';
}

/** A dim mark further along the first row, such as a scroll arrow, does not make a suggestion of a draft. */
function isSuggestion(screen: Screen, first: number, end: number, start: number): boolean {
  const rows = screen.lines.slice(first, end);
  return (
    /^\s?\S/.test(rows[0]?.slice(start) ?? '') &&
    rows.every((line, index) => !line || isDim(screen, first + index, index ? 0 : start))
  );
}

/** Suggestions are dim, except that a drawn cursor may cover their first cell. */
function isDim(screen: Screen, row: number, from: number): boolean {
  let column = 0;
  let dim = false;
  for (const run of screen.runs(row)) {
    const isCursor = run.inverse && !dim && [...run.text].length === 1;
    const shown = run.text.slice(Math.max(0, from - column)).trim();
    column += run.text.length;
    if (!shown || isCursor) continue;
    if (!run.dim) return false;
    dim = true;
  }
  return dim;
}

/** A prompt on the cursor's line, as a shell or a REPL shows one. */
export function findPromptLine(screen: Screen, ready: string): Composer | undefined {
  const { x, y } = screen.cursor;
  const line = (screen.lines[y] ?? '').padEnd(x);
  const endsInPrompt = (start: string): boolean =>
    [start, start.trimEnd()].some((form) => {
      const found = findMatch(ready, form);
      return found !== undefined && form.slice(found.end).trim() === '';
    });
  if (line.length <= x && endsInPrompt(line)) return { text: '', top: y, bottom: y };
  const gap = [...line.matchAll(/ /g)].slice(0, 12).find(({ index }) => endsInPrompt(line.slice(0, index + 1)));
  return gap && { text: line.slice(gap.index).trim(), top: y, bottom: y };
}
