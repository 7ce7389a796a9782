import type { FrontmatterProblem } from '../common/frontmatter.ts';
import { firstLine } from '../common/text.ts';
import type { Origin } from './event.ts';
import type { LessonFile } from './files.ts';
import { findSection, linesOf, sectionsOf, withoutScaffolding } from './sections.ts';

export const STATUSES: readonly string[] = ['active', 'automated', 'deprecated', 'archived', 'draft'];

export interface LessonContent {
  status: string;
  keywords: string[];
  patterns: string[];
  tools: string[];
  categories: string[];
  /** `match.in`. Empty, a trigger counts anywhere. */
  origins: Origin[];
  guard?: 'once' | 'always';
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

/** Its keywords and patterns, as a match names them. */
export function triggerNames({ keywords, patterns }: Lesson): string[] {
  return [...keywords.map((keyword) => `keyword:${keyword}`), ...patterns.map((pattern) => `pattern:${pattern}`)];
}
