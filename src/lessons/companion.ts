import { readFailure, readFrontmatter } from '../common/frontmatter.ts';
import { readTextFile } from '../common/text-file.ts';
import type { Catalog } from './catalog.ts';
import { isSkillFile } from './files.ts';
import type { Lesson } from './lesson.ts';
import { BACK_LINK_LABEL } from './message.ts';
import { withoutScaffolding } from './sections.ts';

const MAX_COMPANION_BYTES = 1024 * 1024;

export function readCompanion(path: string): { text: string; error?: string } {
  try {
    return { text: readTextFile(path, { maxBytes: MAX_COMPANION_BYTES }) };
  } catch (error) {
    return { text: '', error: readFailure(error, path) };
  }
}

/** A companion with nothing but headings, hints, TODOs and its link back is still a scaffold. */
export function companionState(catalog: Catalog, lesson: Lesson): 'written' | 'scaffold' | 'missing' {
  const companion = catalog.companionOf(lesson);
  if (!companion) return 'missing';
  const lines = withoutScaffolding(readFrontmatter(readCompanion(companion.path).text).body).split('\n');
  const isContent = (line: string): boolean => !/^\s*(#|TODO\b|$)/.test(line) && !line.includes(BACK_LINK_LABEL);
  return lines.some(isContent) ? 'written' : 'scaffold';
}

/** Lessons that are retired or broken, and skills, are not worth a companion. */
export function needsCompanion(lesson: Lesson): boolean {
  return !lesson.error && !['archived', 'deprecated'].includes(lesson.status) && !isSkillFile(lesson.path);
}
