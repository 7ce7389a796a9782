import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { stringify } from 'yaml';
import { UsageError, UserError } from '../common/errors.ts';
import { firstLine } from '../common/text.ts';
import type { Catalog } from './catalog.ts';
import type { Origin } from './event.ts';
import { isSkillFile, isSkipped } from './files.ts';
import { parseKeyword } from './keywords.ts';
import { type Lesson, titleOf } from './lesson.ts';
import { backLinkLine, companionLine } from './links.ts';
import { COMPANIONS } from './sources.ts';

const ID = /^(?:[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]{0,79}\/){1,3}[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]{0,79}$/u;

export interface NewLesson {
  /** `category/name` */
  id: string;
  keywords: string[];
  title?: string;
  rule?: string;
  context?: string;
  origins?: Origin[];
  guard?: Lesson['guard'];
}

/** Writes a primary and its companion, linked both ways. It is a draft until it has keywords and a rule. */
export function createLesson(catalog: Catalog, lesson: NewLesson): { path: string; companion: string; status: string } {
  const { id, keywords } = lesson;
  if (!ID.test(id)) throw new UsageError(`"${firstLine(id)}" is not CATEGORY/NAME in letters, digits, _ and -`);
  if (`${id}.md`.split('/').some(isSkipped) || isSkillFile(`${id}.md`))
    throw new UsageError(`a file named ${id}.md is not read as a lesson; choose another name`);
  if (id.split('/').includes('archive'))
    throw new UsageError('a lesson under archive/ is archived; choose another category');
  const useless = keywords.find((keyword) => !parseKeyword(keyword));
  if (useless !== undefined) throw new UsageError(`"${firstLine(useless)}" cannot be a keyword`);
  const source = catalog.sources.find(({ kind }) => kind === 'project');
  if (!source) throw new UsageError('lessons.dirs is empty, so there is nowhere to write');

  const name = basename(id);
  const path = join(source.folder, `${id}.md`);
  const namesake = catalog.lessons.find(
    (other) => other.source.kind === 'project' && other.name.toLowerCase() === name.toLowerCase(),
  );
  const taken = namesake ?? catalog.companions(source.base).get(name.toLowerCase())?.[0];
  if (taken) throw new UserError(`${relative(source.base, taken.path)} already exists; choose another name`);

  const companion = writeCompanion(path, name, titleFor(lesson), source.base);
  writeNew(path, `${lessonText(lesson)}\n## Related\n${companionLine(path, companion, source.base)}\n`);
  return { path, companion, status: statusOf(lesson) };
}

/** A primary with all its sections. Those that are still empty hold a hint, and do not go to the model. */
export function lessonText(lesson: NewLesson): string {
  const { keywords, origins, guard, rule, context } = lesson;
  const frontmatter = stringify(
    { match: { keywords, in: origins }, guard, status: statusOf(lesson) },
    { lineWidth: 0 },
  );
  return `${[
    `---\n${frontmatter}---\n\n# ${titleFor(lesson)}`,
    `## Rule\n${rule ?? '<!-- What to do, in one sentence. -->'}`,
    `## Context\n${context ?? '<!-- When it applies. -->'}`,
    '## Detection\n<!-- What the agent sees when it is about to go wrong. -->',
    '## Pattern\n<!-- A short example of doing it right. -->',
    '## Outcome\n<!-- What following the rule gains. -->',
  ].join('\n\n')}\n`;
}

function statusOf({ keywords, rule }: NewLesson): string {
  return keywords.length > 0 && rule ? 'active' : 'draft';
}

function titleFor({ id, title }: NewLesson): string {
  return firstLine(
    title ??
      basename(id)
        .replace(/[-_]+/g, ' ')
        .replace(/^./u, (first) => first.toUpperCase()),
    120,
  );
}

export function scaffoldCompanion(lesson: Lesson): string {
  return writeCompanion(lesson.path, lesson.name, titleOf(lesson), lesson.source.base);
}

export function companionPathFor(name: string, base: string): string {
  return join(base, COMPANIONS, `${name}.md`);
}

function writeCompanion(lessonPath: string, name: string, title: string, base: string): string {
  const path = companionPathFor(name, base);
  const paragraphs = [
    `# ${title}`,
    backLinkLine(lessonPath, path, base),
    '## Why\n<!-- What goes wrong without the rule, and what that costs. -->',
    '## Examples\n<!-- Real cases: the commands, the output and the way out. -->',
    '## Exceptions\n<!-- When the rule does not apply. -->',
  ];
  writeNew(path, `${paragraphs.join('\n\n')}\n`);
  return path;
}

export function writeNew(path: string, text: string): void {
  if (existsSync(path)) throw new UserError(`${path} already exists`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { flag: 'wx' });
}
