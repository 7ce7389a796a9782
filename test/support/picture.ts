import type { IBufferCell, Terminal } from '@xterm/headless';

type Theme = 'light' | 'dark';

const CELL = { width: 8.4, height: 17 };
const MARGIN = 12;
const THEMES = { light: ['#ffffff', '#202428'], dark: ['#15181e', '#d5dae2'] } as const;
const BASIC = ['#3b4048', '#ef7078', '#8fcb7c', '#e8c170', '#6aaef2', '#c98be0', '#5cc6d0', '#d5dae2'];
/** Lines are drawn and not set in type, so that they join in any font. Each is a path in a cell of 2 by 2. */
const LINES: Record<string, string> = {
  '─': 'M0,1 2,1',
  '⎿': 'M1,0 1,1.2 2,1.2',
  '│': 'M1,0 1,2',
  '├': 'M1,0 1,2M1,1 2,1',
  '┤': 'M1,0 1,2M0,1 1,1',
  '╭': 'M1,2 1,1.5Q1,1 2,1',
  '╮': 'M1,2 1,1.5Q1,1 0,1',
  '╰': 'M1,0 1,.5Q1,1 2,1',
  '╯': 'M1,0 1,.5Q1,1 0,1',
};

/** What a terminal of this theme answers when it is asked for its background. */
export const coloursOf = (theme: Theme) => ({ 11: THEMES[theme][0].replace(/#(..)(..)(..)/, 'rgb:$1$1/$2$2/$3$3') });

function colourOf(cell: IBufferCell, ink: string) {
  const index = cell.getFgColor();
  if (cell.isFgDefault()) return ink;
  if (cell.isFgRGB()) return `#${index.toString(16).padStart(6, '0')}`;
  if (index < 16) return BASIC[index % 8];
  const steps = [36, 6, 1].map((unit) => Math.floor((index - 16) / unit) % 6);
  return `rgb(${steps.map((step) => (index >= 232 ? 8 + 10 * (index - 232) : step && 55 + 40 * step))})`;
}

/** The terminal's screen as SVG. */
export function picture(xterm: Terminal, theme: Theme) {
  const [paper, ink] = THEMES[theme];
  const blocks: string[] = [];
  const paths = new Map<string, string>();
  // Each word has its own place, so that a font of another width cannot shift a column.
  const words: { left: number; end: number; style: string; text: string }[] = [];
  const round = (value: number) => Number(value.toFixed(1));
  for (let y = 0; y < xterm.rows; y++) {
    for (let x = 0; x < xterm.cols; x++) {
      const cell = xterm.buffer.active.getLine(y)?.getCell(x) as IBufferCell;
      const [character, colour, opacity] = [cell.getChars().trim(), colourOf(cell, ink), cell.isDim() ? 0.55 : 1];
      const [left, top] = [round(x * CELL.width), y * CELL.height];
      if (cell.isInverse())
        blocks.push(`<rect x="${left}" y="${top}" width="9" height="${CELL.height}" fill="${colour}"/>`);
      if (LINES[character]) {
        const style = `stroke="${colour}" opacity="${opacity}"`;
        const point = (_: string, across: string, down: string) =>
          `${round(left + (Number(across) * CELL.width) / 2)},${round(top + (Number(down) * CELL.height) / 2)}`;
        const placed = LINES[character].replace(/([\d.]+),([\d.]+)/g, point);
        paths.set(style, (paths.get(style) ?? '') + placed);
      } else if (character) {
        const weight = cell.isBold() ? ' font-weight="bold"' : '';
        const style = `y="${top + 13}" fill="${cell.isInverse() ? paper : colour}" opacity="${opacity}"${weight}`;
        const last = words.at(-1);
        if (last?.style === style && last.end === x) Object.assign(last, { end: x + 1, text: last.text + character });
        else words.push({ left, end: x + 1, style, text: character });
      }
    }
  }
  const [width, height] = [round(xterm.cols * CELL.width) + 2 * MARGIN, xterm.rows * CELL.height + 2 * MARGIN];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}">`,
    '<title>The kickmux demo</title>',
    `<rect width="100%" height="100%" rx="8" fill="${paper}"/>`,
    `<g transform="translate(${MARGIN} ${MARGIN})" font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="14">`,
    ...blocks,
    ...[...paths].map(([style, path]) => `<path fill="none" ${style} d="${path}"/>`),
    ...words.map(
      ({ left, style, text }) =>
        `<text x="${left}" ${style}>${text.replace(/[&<]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</text>`,
    ),
    '</g></svg>\n',
  ].join('\n');
}
