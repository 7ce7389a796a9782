import { distance } from 'fastest-levenshtein';
import { type FrontmatterProblem, fieldsOf, readFailure, readFrontmatter } from '../common/frontmatter.ts';
import { firstLine } from '../common/text.ts';
import { readTextFile } from '../common/text-file.ts';
import { isSkillFile, type LessonFile } from './files.ts';
import { findSection, linesOf, sectionsOf, withoutScaffolding } from './sections.ts';

const MAX_LESSON_BYTES = 256 * 1024;
const MAX_TRIGGERS = 200;
export const STATUSES: readonly string[] = ['active', 'automated', 'deprecated', 'archived', 'draft'];

export interface LessonContent {
  status: string;
  keywords: string[];
  patterns: string[];
  tools: string[];
  categories: string[];
  /** gptme takes a file with a `name` for a skill, and matches it by that name. */
  skillName?: string;
  /** Keys that are a slip away from one that counts, each with that one. */
  slips: [string, string][];
  /** The whole file, with `\n` line ends. */
  text: string;
  body: string;
  bodyLine: number;
  /** Why the lesson cannot be used. */
  error?: FrontmatterProblem;
  loose?: FrontmatterProblem;
}

export interface Lesson extends LessonFile, LessonContent {}

/** Never throws: a file that cannot be read is a lesson with an `error`. */
export function readLesson(file: LessonFile): Lesson {
  try {
    const content = parseLesson(readTextFile(file.path, { maxBytes: MAX_LESSON_BYTES }));
    return { ...file, ...content, status: file.id.split('/').includes('archive') ? 'archived' : content.status };
  } catch (error) {
    return {
      ...file,
      ...parseLesson(''),
      error: { line: 1, message: readFailure(error, file.path) },
    };
  }
}

function parseLesson(text: string): LessonContent {
  const { data, body, bodyLine, error, loose } = readFrontmatter(text);
  const top = fieldsOf(data);
  const match = fieldsOf(top.get('match'));
  const everywhere = (key: string): string[] => [...new Set([...texts(match.get(key)), ...commaList(top.get(key))])];
  const keywords = everywhere('keywords');
  const patterns = everywhere('patterns');
  const tooMany = keywords.length + patterns.length > MAX_TRIGGERS;
  return {
    status: texts(top.get('status')).join(', ').trim().toLowerCase() || 'active',
    keywords,
    patterns,
    tools: commaList(match.get('tools')),
    categories: commaList(match.get('sessioncategories')).map((category) => category.toLowerCase()),
    skillName: texts(top.get('name'))[0],
    slips: [...slipsAmong(top, ['status', 'match']), ...slipsAmong(match, ['keywords', 'patterns', 'tools'])],
    text,
    body,
    bodyLine,
    error: tooMany ? { line: 1, message: `over the limit of ${MAX_TRIGGERS} keywords and patterns` } : error,
    loose,
  };
}

function slipsAmong(fields: Map<string, unknown>, known: string[]): [string, string][] {
  const absent = known.filter((key) => !fields.has(key));
  const isSlip = (key: string, meant: string): boolean =>
    distance(key, meant) <= 1 || [...key].sort().join() === [...meant].sort().join();
  return [...fields.keys()].flatMap((key) =>
    absent.filter((meant) => isSlip(key, meant)).map((meant): [string, string] => [key, meant]),
  );
}

function texts(value: unknown): string[] {
  if (value === undefined) return [];
  return (Array.isArray(value) ? value : [value]).flatMap((entry) => {
    // Unquoted, the keyword `fatal: bad object` is a YAML map.
    const text = entry && typeof entry === 'object' ? pairText(entry) : String(entry ?? '');
    return text.trim() ? [text] : [];
  });
}

function pairText(map: object): string {
  const [pair, ...others] = Object.entries(map);
  if (!pair || others.length > 0 || Array.isArray(map) || (pair[1] && typeof pair[1] === 'object')) return '';
  return `${pair[0]}: ${pair[1] ?? ''}`;
}

function commaList(value: unknown): string[] {
  return texts(typeof value === 'string' ? value.split(',').map((part) => part.trim()) : value);
}

export function isActive(lesson: Lesson): boolean {
  return lesson.status === 'active' && !lesson.error;
}

export function titleOf(lesson: Lesson): string {
  const heading = sectionsOf(lesson.body).find(({ level }) => level === 1)?.heading;
  return firstLine((heading || lesson.name).replace(/\s+/g, ' '), 120);
}

export function ruleOf({ body }: Lesson): string {
  const rule = findSection(sectionsOf(body), 'Rule');
  return rule ? withoutScaffolding(linesOf(body, rule.start, rule.end)).trim() : '';
}

/** Lessons that are retired or broken, and skills, are not worth a companion. */
export function needsCompanion(lesson: Lesson): boolean {
  return !lesson.error && !['archived', 'deprecated'].includes(lesson.status) && !isSkillFile(lesson.path);
}
