import wrapAnsi from 'wrap-ansi';
import { plainText } from '../src/common/text.ts';
import textWidth from '../src/common/text-width.ts';
import { quiet, type Span } from './line.tsx';

let latest: { text: string; width: number; lines: string[] } | undefined;

/** Every character of a text, in lines that fit. The latest is kept, as each key and tick asks for it again. */
export function wrapped(text: string, width: number): string[] {
  if (latest?.text === text && latest.width === width) return latest.lines;
  const lines = plainText(text)
    .replaceAll('\t', '    ')
    .split('\n')
    .flatMap((line) =>
      textWidth(line) <= width ? line : wrapAnsi(line, width, { hard: true, trim: false }).split('\n'),
    );
  latest = { text, width, lines };
  return lines;
}

export function linePosition(end: number, total: number): Span[] {
  return end < total ? [quiet(`line ${end} of ${total}`)] : [];
}
