import { hasDisputedWidth, isZeroWidth } from '../../common/widths.ts';
import { MAX_CLUSTER } from './lines.ts';
import type { Links } from './links.ts';
import { BACKGROUND, CELL_WORDS, COLOUR, CONTENT, type CoreLine, FOREGROUND } from './xterm-core.ts';

/** Where a row goes on the viewer's terminal, and the columns to show as selected. */
export interface RowPlace {
  left: number;
  cols: number;
  /** Cells that are left out before the first one shown. */
  pan?: number;
  selected?: [from: number, to: number] | undefined;
}

const SPACE = 32;
const END_LINK = '\x1b]8;;\x1b\\';

/** `base` is 30 for text, 40 for the background and 50 for the underline, which has no short form. */
function colourCode(word: number, base: number): string {
  const mode = word & COLOUR.mode;
  const index = word & 0xff;
  if (mode === 0) return '';
  if (mode === COLOUR.basic && base !== 50) return `;${index < 8 ? base + index : base + 52 + index}`;
  if (mode !== COLOUR.rgb) return base === 50 ? `;58:5:${index}` : `;${base + 8};5;${index}`;
  const [red, green] = [(word >> 16) & 0xff, (word >> 8) & 0xff];
  return base === 50 ? `;58:2::${red}:${green}:${index}` : `;${base + 8};2;${red};${green};${index}`;
}

function styleCode(fg: number, bg: number, underline: number): string {
  let codes = '\x1b[0';
  if ((fg | bg) >>> 26) {
    if (fg & FOREGROUND.bold) codes += ';1';
    if (bg & BACKGROUND.dim) codes += ';2';
    if (bg & BACKGROUND.italic) codes += ';3';
    if (fg & FOREGROUND.blink) codes += ';5';
    if (fg & FOREGROUND.inverse) codes += ';7';
    if (fg & FOREGROUND.invisible) codes += ';8';
    if (fg & FOREGROUND.strikethrough) codes += ';9';
    if (bg & BACKGROUND.overline) codes += ';53';
    if (fg & FOREGROUND.underline) codes += ';4';
  }
  codes += `${colourCode(fg, 30)}${colourCode(bg, 40)}m`;
  if (!(fg & FOREGROUND.underline) || !underline) return codes;
  // Apart, so that a terminal that cannot read the colon forms keeps the rest.
  const shape = (underline >> 26) & 7;
  const hasColour = (underline & 0x3ffffff) !== 0x3ffffff;
  const extras = (shape > 1 ? `;4:${shape}` : '') + (hasColour ? colourCode(underline, 50) : '');
  return extras ? `${codes}\x1b[${extras.slice(1)}m` : codes;
}

/**
 * A row's cells as text for a real terminal. It is built from cells alone, so no sequence that a program wrote reaches
 * the viewer. After a character of disputed width the column is set again, so a terminal that counts it differently
 * shifts nothing else.
 */
export function encodeRow(line: CoreLine | undefined, place: RowPlace, links: Links): string {
  if (!line) return `\x1b[${place.cols}X`;
  const { left, pan = 0, selected } = place;
  const cols = pan + place.cols;
  const cells = line._data;
  const [selectedFrom, selectedTo] = selected ?? [0, 0];
  let end = Math.min(cols, line.length);
  for (let at = (end - 1) * CELL_WORDS; end > selectedTo; end--, at -= CELL_WORDS) {
    const content = (cells[at] as number) & (CONTENT.codePoint | CONTENT.combined);
    if ((content !== 0 && content !== SPACE) || cells[at + 1] || cells[at + 2]) break;
  }

  let text = '';
  let [lastFg, lastBg, lastUnderline, lastLink] = [0, 0, 0, 0];
  let x = pan;
  while (x < end) {
    const content = cells[x * CELL_WORDS] as number;
    const fg = (cells[x * CELL_WORDS + 1] as number) ^ (x >= selectedFrom && x < selectedTo ? FOREGROUND.inverse : 0);
    const bg = (cells[x * CELL_WORDS + 2] as number) | 0;
    const extended = bg & BACKGROUND.extended ? line._extendedAttrs[x] : undefined;
    const underline = extended ? extended._ext : 0;
    const link = extended ? extended.urlId : 0;
    if (fg !== lastFg || bg !== lastBg || underline !== lastUnderline) {
      text += styleCode(fg, bg, underline);
      lastFg = fg;
      lastBg = bg;
      lastUnderline = underline;
    }
    if (link !== lastLink) {
      const address = links.address(link);
      text += address ? `\x1b]8;id=${left}-${link};${address}\x1b\\` : END_LINK;
      lastLink = link;
    }

    const width = (content >> CONTENT.widthShift) & 3;
    const cluster = content & CONTENT.combined ? line._combined[x] : undefined;
    const code = cluster?.codePointAt(0) ?? content & CONTENT.codePoint;
    if (code < SPACE || width === 0 || x + width > cols || (code >= 0x7f && (code < 0xa0 || isZeroWidth(code)))) {
      text += ' ';
      x++;
      continue;
    }
    x += width;
    if (cluster || hasDisputedWidth(code))
      text += `\x1b[${width}X${cluster?.slice(0, MAX_CLUSTER) ?? String.fromCodePoint(code)}\x1b[${left + x - pan + 1}G`;
    else text += code > 0xffff ? String.fromCodePoint(code) : String.fromCharCode(code);
  }
  if (lastLink) text += END_LINK;
  if (lastFg || lastBg) text += '\x1b[m';
  return x < cols ? `${text}\x1b[${cols - x}X` : text;
}
