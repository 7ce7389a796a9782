import { Text } from 'ink';
import type { ReactElement } from 'react';
import { plainText } from '../src/common/text.ts';
import textWidth from '../src/common/text-width.ts';
import { type Theme, type Tone, useTheme } from './theme.ts';

/** Text in one style. */
export interface Span {
  text: string;
  tone?: Tone;
  bold?: boolean;
  inverse?: boolean;
}

/** Marks where the terminal's own cursor goes, so that input methods open there. */
export const CARET: string = '▏';

export const quiet = (text: string): Span => ({ text, tone: 'quiet' });

export function widthOf(spans: Span[]): number {
  return spans.reduce((total, { text }) => total + textWidth(text), 0);
}

/** Text from an agent or a file as one line on which a terminal acts in no way. */
export function oneLine(text: string): string {
  return plainText(text).replace(/[\n\t]/g, ' ');
}

function cut(text: string, width: number): string {
  let kept = '';
  let room = width - 1;
  for (const character of text) {
    room -= character === '\ufe0f' ? 1 : textWidth(character);
    if (room < 0) break;
    kept += character;
  }
  return width > 0 ? `${kept}…` : '';
}

/** The spans as one safe line of at most `width` columns. */
export function fit(spans: Span[], width: number): Span[] {
  const fitted: Span[] = [];
  let room = width;
  for (const span of spans) {
    const text = oneLine(span.text);
    const needed = textWidth(text);
    if (needed > room) return [...fitted, { ...span, text: cut(text, room) }];
    fitted.push({ ...span, text });
    room -= needed;
  }
  return fitted;
}

/** The end of a text that is being typed, as much as fits. */
export function tail(text: string, width: number): string {
  const characters = [...oneLine(text)].slice(-width - 1);
  if (textWidth(characters.join('')) <= width) return characters.join('');
  while (characters.length > 0 && textWidth(characters.join('')) >= width) characters.shift();
  return `…${characters.join('')}`;
}

/** The row in which the person types an answer. */
export function replyLine(reply: string, width: number): Span[] {
  return [{ text: 'Reply: ', bold: true, tone: 'accent' }, { text: tail(reply, width - 9) + CARET }];
}

export interface LineProps {
  width: number;
  left?: Span[];
  /** Kept whole; `left` gives way. */
  right?: Span[];
  /** What lies between them. */
  fill?: Span;
}

export function styled({ text, tone = 'plain', bold, inverse }: Span, theme: Theme): string {
  const codes = [theme[tone], tone === 'quiet' && 2, bold && 1, inverse && 7].filter(Boolean);
  return text && codes.length > 0 ? `${codes.map((code) => `\x1b[${code}m`).join('')}${text}\x1b[0m` : text;
}

/** One row of exactly `width` columns. A page of these is wanted at a keystroke, and needs no layout by Ink. */
export function paintLine({ width, left = [], right = [], fill = { text: ' ' } }: LineProps, theme: Theme): string {
  const end = fit(right, width);
  const start = fit(left, width - widthOf(end));
  const gap = { ...fill, text: fill.text.repeat(Math.max(0, width - widthOf(start) - widthOf(end))) };
  return [...start, gap, ...end].map((span) => styled(span, theme)).join('');
}

export function Line(props: LineProps): ReactElement {
  return <Text>{paintLine(props, useTheme())}</Text>;
}
