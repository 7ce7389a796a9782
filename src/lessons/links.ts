import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { unescape as decodePercents } from 'node:querystring';
import { lineAt } from '../common/frontmatter.ts';
import { isInside } from '../common/is-inside.ts';
import type { Catalog } from './catalog.ts';
import { readCompanion } from './companion.ts';
import type { MarkdownFile } from './files.ts';
import { type Finding, finding, inPool } from './finding.ts';
import type { Lesson } from './lesson.ts';
import { BACK_LINK_LABEL } from './message.ts';
import { findSection, linesOf, sectionsOf, withoutCode } from './sections.ts';
import { COMPANIONS } from './sources.ts';

/** A path as it stands in a link, in backticks or in a sentence. */
export const PATH_WORD: RegExp = /[^\s()[\]<>`'"|,;#]+/g;
const MENTIONS_MARKDOWN = /\.md/i;

interface Reference {
  line: number;
  written: string;
  name: string;
  /** The files that it may mean: people write paths from the file's folder or from the workspace. */
  targets: string[];
}

/** A Markdown link from one file to another, labelled with the path from `base`. */
export function linkTo(target: string, from: string, base: string): string {
  return `[${escapePath(relative(base, target))}](${escapePath(relative(dirname(from), target))})`;
}

export function companionLine(lessonPath: string, companionPath: string, base: string): string {
  return `- Full story: ${linkTo(companionPath, lessonPath, base)}`;
}

export function backLinkLine(lessonPath: string, companionPath: string, base: string): string {
  return BACK_LINK_LABEL + linkTo(lessonPath, companionPath, base);
}

/** What is wrong with the links between a primary and its companion, each with its mend where there is one. */
export function checkLinks(catalog: Catalog, lesson: Lesson): Finding[] {
  const { base } = lesson.source;
  const links = referencesIn(lesson.text, lesson, base).filter(
    ({ written, line }) => written.includes(`${COMPANIONS}/`) && line >= lesson.bodyLine,
  );
  const companion = catalog.companionOf(lesson);
  const meantBy = (link: Reference): MarkdownFile | undefined =>
    isNamed(link, lesson) ? companion : catalog.companions(base).get(link.name)?.[0];
  const findings: Finding[] = links
    .filter(({ targets }) => !targets.some(existsSync))
    // A link's label may be its path once more. With a mend, each needs its own.
    .filter(
      (link, at, all) =>
        meantBy(link) || all.findIndex(({ line, name }) => line === link.line && name === link.name) === at,
    )
    .map((link) => {
      const meant = meantBy(link);
      const hint = meant ? `it is at ${relative(base, meant.path)}` : 'write it, or remove the link';
      return {
        ...finding('error', lesson.path, link.line, `links to a companion that does not exist; ${hint}`),
        mend: meant && repoint(link, lesson, meant.path, base),
      };
    });
  if (!companion) return findings;
  if (!links.some((link) => isNamed(link, lesson))) findings.push(unlinked(lesson, companion));
  const linkedIn = !isInside(base, companion.realPath);
  return [...findings, ...checkBackLink(lesson, companion).map((found) => (linkedIn ? inPool(found) : found))];
}

function unlinked(lesson: Lesson, companion: MarkdownFile): Finding {
  const { base } = lesson.source;
  const related = findSection(sectionsOf(lesson.body), 'Related');
  const line = lesson.bodyLine - 1 + lineAt(lesson.body, linesOf(lesson.body, 0, related?.end).trimEnd().length);
  const link = companionLine(lesson.path, companion.path, base);
  return {
    ...finding('warning', lesson.path, line, `does not link to its companion, ${relative(base, companion.path)}`),
    mend: { insert: related ? [link] : ['', '## Related', link] },
  };
}

function checkBackLink(lesson: Lesson, companion: MarkdownFile): Finding[] {
  const { base } = lesson.source;
  const { text, error } = readCompanion(companion.path);
  if (error) return [finding('warning', companion.path, 1, `not read: ${error}`)];
  const links = referencesIn(text, companion, base).filter((link) => isNamed(link, lesson));
  if (links.some(({ targets }) => targets.includes(lesson.path) || targets.includes(lesson.realPath))) return [];

  const message = `does not link back to ${relative(base, lesson.path)}`;
  const stale = links.filter(
    ({ written, targets }) => /(?<!knowledge\/)lessons\//.test(written) && !targets.some(existsSync),
  );
  if (stale.length > 0) {
    return stale.map((link) => ({
      ...finding('warning', companion.path, link.line, message),
      mend: repoint(link, companion, lesson.path, base),
    }));
  }
  const lastLine = text.trimEnd().split('\n').length;
  const mend = { insert: ['', backLinkLine(lesson.path, companion.path, base)] };
  return [{ ...finding('warning', companion.path, lastLine, message), mend }];
}

function referencesIn(text: string, file: MarkdownFile, base: string): Reference[] {
  const references: Reference[] = [];
  if (!MENTIONS_MARKDOWN.test(text)) return references;
  withoutCode(text)
    .split('\n')
    .forEach((line, index) => {
      if (!MENTIONS_MARKDOWN.test(line)) return;
      for (const word of line.match(PATH_WORD) ?? []) {
        const written = /^[^*{]*\.md(?=[.:]?$)/i.exec(word)?.[0];
        if (!written || written.includes('://')) continue;
        const path = decodePercents(written);
        const targets = [...new Set([file.path, file.realPath])].map((from) => resolve(dirname(from), path));
        if (!path.startsWith('../')) targets.unshift(join(base, path));
        references.push({
          line: index + 1,
          written,
          name: basename(path).slice(0, -3).normalize().toLowerCase(),
          targets,
        });
      }
    });
  return references;
}

function isNamed(link: Reference, lesson: Lesson): boolean {
  return link.name === lesson.name.toLowerCase();
}

/** Keeps the link's style: from the file's folder, or from the workspace. */
function repoint({ written }: Reference, from: MarkdownFile, target: string, base: string): Finding['mend'] {
  return { replace: written, with: escapePath(relative(written.startsWith('.') ? dirname(from.path) : base, target)) };
}

function escapePath(path: string): string {
  return path.replace(/[ %()[\]<>`'"|,;#*{]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);
}
