import { fieldsOf, readFrontmatter } from '../common/frontmatter.ts';
import { type Block, type Heading, headingsOf, readMarkdown } from '../common/markdown.ts';
import { readTextFile } from '../common/text-file.ts';

export const MAX_SKILL_BYTES: number = 4 * 1024 * 1024;
export const TACTICS_HEADING: string = '## Learned Tactics (Self-Improvement)';
const DATE_STAMP = /^\[?(\d{4}-\d\d-\d\d)\]?[\s:–—-]*/;

/** Lines of the file, counted from 0. `end` is the first line after it. */
interface Span {
  start: number;
  end: number;
}

export interface Tactic extends Span {
  title: string;
  date: string | undefined;
  text: string;
}

export interface SkillDocument {
  frontmatter: ReturnType<typeof readFrontmatter>;
  lines: string[];
  blocks: Block[];
  headings: Heading[];
  /** The hand-written part: all but the frontmatter and the tactics section. */
  body: Block[];
  bodyLines: number;
  section: (Span & { depth: number }) | undefined;
  tactics: Tactic[];
}

export function readSkillText(path: string): string {
  return readTextFile(path, { maxBytes: MAX_SKILL_BYTES });
}

export function isTacticsHeading({ text }: Heading): boolean {
  return /^learn(ed|t) tactics\s*(\(.*\)|:)?$/i.test(text);
}

export function parseSkill(text: string): SkillDocument {
  const frontmatter = readFrontmatter(text);
  const lines = text.split('\n');
  const firstLine = frontmatter.bodyLine - 1;
  // Blank lines stand in for the frontmatter, so that the parser's line numbers are the file's.
  const blocks = readMarkdown('\n'.repeat(firstLine) + frontmatter.body);
  const headings = headingsOf(blocks);
  const opening = headings.findLast(isTacticsHeading);
  const whole = { frontmatter, lines, blocks, headings, body: blocks, bodyLines: lines.length - firstLine };
  if (!opening) return { ...whole, section: undefined, tactics: [] };

  const later = headings.filter(({ line }) => line > opening.line);
  const end = later.find(({ depth }) => depth <= opening.depth)?.line ?? lines.length;
  const entries = later.filter(
    ({ line, depth, text }) => line < end && (depth <= Math.max(3, opening.depth + 1) || DATE_STAMP.test(text)),
  );
  const listed = listedTactics(blocks, { start: opening.line, end: entries[0]?.line ?? end }, lines);
  return {
    ...whole,
    body: blocks.filter(({ line }) => line < opening.line || line >= end),
    bodyLines: whole.bodyLines - (end - opening.line),
    section: { start: opening.line, end, depth: opening.depth },
    tactics: [...listed, ...entries.map((entry, index) => readTactic(entry, entries[index + 1]?.line ?? end, lines))],
  };
}

/** People also write tactics as a list, straight under the section's heading. */
function listedTactics(blocks: Block[], span: Span, lines: string[]): Tactic[] {
  return blocks
    .filter(({ kind, parent, quoted, text }) => kind === 'item' && !parent && !quoted && text)
    .filter(({ line }) => line >= span.start && line < span.end)
    .map(({ text, line, end }) => {
      const title = text.replace(/\s+/g, ' ').replaceAll('**', '');
      return readTactic({ text: title, line }, end, lines);
    });
}

function readTactic(heading: Pick<Heading, 'text' | 'line'>, end: number, lines: string[]): Tactic {
  const [stamp = '', date] = DATE_STAMP.exec(heading.text) ?? [];
  const text = lines.slice(heading.line + 1, end).join('\n');
  return { title: heading.text.slice(stamp.length), date, text, start: heading.line, end };
}

/** The frontmatter's description, or else the first paragraph, as Claude Code has it. */
export function descriptionOf({ frontmatter, body }: SkillDocument): string {
  const paragraph = body.find(({ kind }) => kind === 'paragraph' || kind === 'item');
  const written = fieldsOf(frontmatter.data).get('description');
  return (typeof written === 'string' ? written : (paragraph?.text ?? '')).replace(/\s+/g, ' ').trim();
}
