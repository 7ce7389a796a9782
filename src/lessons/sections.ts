import { type Block, headingsOf, readMarkdown } from '../common/markdown.ts';

export interface Section {
  level: number;
  heading: string;
  /** The lines under the heading, counted from 0. `end` is the first line after them. */
  start: number;
  end: number | undefined;
}

/** The sections under headings of the first two levels. */
export function sectionsOf(text: string): Section[] {
  return headingsOf(readMarkdown(text))
    .filter(({ depth }) => depth <= 2)
    .map(({ depth, text, end }, index, all) => ({
      level: depth,
      heading: text,
      start: end,
      end: all[index + 1]?.line,
    }));
}

/** `## Rule`, `## RULE:` and `## **Rule**` are one section. */
export function findSection(sections: readonly Section[], name: string): Section | undefined {
  const wanted = name.toLowerCase();
  return sections.find(({ level, heading }) => level === 2 && heading.replace(/[*_:]/g, '').toLowerCase() === wanted);
}

export function linesOf(text: string, start: number, end: number | undefined): string {
  return text.split('\n', end).slice(start).join('\n');
}

/** Empties the lines of fenced code, so that the others keep their numbers. */
export function withoutCode(text: string): string {
  const lines = text.split('\n');
  for (const { kind, line, end } of readMarkdown(text))
    if (kind === 'code' && end > line + 1) lines.fill('', line, end);
  return lines.join('\n');
}

/** Drops what a scaffold has until it is filled in: comments that fill a line, and headings with nothing under them. */
export function withoutScaffolding(text: string): string {
  const lines: (string | undefined)[] = text.split('\n');
  let next: Block | undefined;
  for (const block of readMarkdown(text).toReversed()) {
    const isHint = block.kind === 'html' && /^<!--.*-->\s*$/.test(lines[block.line] ?? '');
    const isEmpty =
      block.kind === 'heading' && block.depth === 2 && (!next || (next.kind === 'heading' && next.depth <= 2));
    if (isHint) lines[block.line] = undefined;
    else if (isEmpty) lines.fill(undefined, block.line, next?.line);
    else next = block;
  }
  return lines.filter((line) => line !== undefined).join('\n');
}
