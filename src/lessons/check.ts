import { relative } from 'node:path';
import { lineAt } from '../common/frontmatter.ts';
import { suggestion } from '../common/suggestion.ts';
import { firstLine, formatBytes } from '../common/text.ts';
import { CAPS } from './caps.ts';
import { Catalog } from './catalog.ts';
import { nearDuplicates } from './duplicates.ts';
import { isSkillFile } from './files.ts';
import { type Finding, finding, inPool } from './finding.ts';
import { isSingleWord, MAX_TRIGGER_LENGTH, parseKeyword } from './keywords.ts';
import { isActive, type Lesson, STATUSES } from './lesson.ts';
import { checkLinks } from './links.ts';
import { fullMessage } from './message.ts';
import { compilePattern } from './patterns.ts';
import { findSection, sectionsOf } from './sections.ts';
import { findSources, type LessonConfig, type LessonSource } from './sources.ts';

const MAX_BODY_LINES = 100;
const SECTIONS = ['Rule', 'Context', 'Detection', 'Pattern', 'Outcome'];
/** gptme's older one-file format says the same things under these headings. */
const ONE_FILE_SECTIONS = ['Failure Signals', 'Recommended Pattern', 'Verification Checklist', 'Rule', 'Context'];

export interface LessonCheckResult {
  catalog: Catalog;
  /** By file and line. */
  findings: Finding[];
}

/** Checks a workspace's lessons and companions, and those of its pools. The shipped ones are left out. */
export function checkLessons(root: string, config: LessonConfig): LessonCheckResult {
  const { sources, problems } = findSources(root, { ...config, shipped: false });
  const catalog = new Catalog(sources);
  const findings = [
    ...catalog.lessons.flatMap((lesson) => within(lesson.source, checkLesson(catalog, lesson))),
    ...orphans(catalog),
    ...nearDuplicates(catalog.lessons.filter(isActive)).flatMap(({ lesson, of, part }) => {
      // The project's lesson comes first, so of a mixed pair the pool's is the one reported.
      const message = `near-duplicate of ${relative(root, of.path)}: almost the same ${part}`;
      return within(lesson.source, [finding('warning', lesson.path, 1, message)]);
    }),
    ...[...problems, ...catalog.problems].map(({ file, line, message }) => finding('warning', file, line, message)),
  ];
  return {
    catalog,
    findings: findings.sort((a, b) => Number(a.file > b.file) - Number(a.file < b.file) || a.line - b.line),
  };
}

function within({ kind }: LessonSource, findings: Finding[]): Finding[] {
  return kind === 'project' ? findings : findings.map(inPool);
}

export function checkLesson(catalog: Catalog, lesson: Lesson): Finding[] {
  const { path, error, loose, status } = lesson;
  if (error) return [finding('error', path, error.line, error.message)];
  if (lesson.bodyLine === 1) return [finding('error', path, 1, 'no frontmatter: a lesson starts with --- and match:')];
  const findings = checkTriggers(lesson);
  if (loose) findings.push(finding('warning', path, loose.line, `read leniently, but ${loose.message}`));
  if (!STATUSES.includes(status)) {
    const message = `unknown status ${quote(status)}${suggestion(firstLine(status), STATUSES)}`;
    findings.push(finding('error', path, lineOf(lesson, 'status:'), message));
  }
  if (isSkillFile(path)) return findings;
  return [...findings, ...checkBody(lesson, catalog.companionOf(lesson)?.path), ...checkLinks(catalog, lesson)];
}

function checkTriggers(lesson: Lesson): Finding[] {
  const findings: Finding[] = [];
  const report = (severity: Finding['severity'], near: string, message: string): void =>
    void findings.push(finding(severity, lesson.path, lineOf(lesson, near), message));
  let usable = lesson.tools.length > 0 || lesson.skillName !== undefined;
  for (const keyword of lesson.keywords) {
    if (!parseKeyword(keyword)) {
      const reason =
        keyword.length > MAX_TRIGGER_LENGTH ? `is over ${MAX_TRIGGER_LENGTH} characters` : 'is all wildcard';
      report('warning', keyword, `keyword ${quote(keyword)} ${reason}, and is ignored`);
      continue;
    }
    usable = true;
    if (isActive(lesson) && isSingleWord(keyword))
      report('warning', keyword, `single-word keyword ${quote(keyword)} will fire too often; use a phrase`);
  }
  for (const pattern of lesson.patterns) {
    const compiled = compilePattern(pattern);
    if (typeof compiled === 'string') report('error', pattern, `bad pattern ${quote(pattern)}: ${compiled}`);
    else {
      usable = true;
      if (compiled.test('') && compiled.test('x'))
        report('warning', pattern, `pattern ${quote(pattern)} matches every text`);
    }
  }
  if (lesson.guard && lesson.keywords.length + lesson.patterns.length === 0)
    report('error', 'guard:', 'a guard needs keywords or patterns that say which command to stop');
  for (const [key, meant] of lesson.slips)
    report('warning', `${key}:`, `${quote(key)} is ignored; did you mean "${meant}"?`);
  if (isActive(lesson) && !usable)
    report('error', 'match:', 'nothing can trigger this active lesson; give it match.keywords, patterns or tools');
  return findings;
}

function checkBody(lesson: Lesson, companionPath: string | undefined): Finding[] {
  const { path, bodyLine } = lesson;
  const sections = sectionsOf(lesson.body);
  const missing = (names: string[]): string[] => names.filter((name) => !findSection(sections, name));
  const required = ONE_FILE_SECTIONS.every((name) => findSection(sections, name)) ? [] : SECTIONS;
  const findings = missing(companionPath ? [...required, 'Related'] : required).map((name) =>
    finding('error', path, bodyLine, `missing section "## ${name}"`),
  );
  if (!isActive(lesson)) return findings;
  const tooLong = (line: number, size: string): Finding[] => [
    ...findings,
    finding('warning', path, line, `too long: ${size}; move the detail to its companion`),
  ];
  const lines = lineAt(lesson.body, lesson.body.trimEnd().length);
  if (lines > MAX_BODY_LINES)
    return tooLong(bodyLine + MAX_BODY_LINES, `${lines} lines, and the limit is ${MAX_BODY_LINES}`);
  const bytes = Buffer.byteLength(fullMessage(lesson, companionPath));
  return bytes > CAPS.eventBytes ? tooLong(bodyLine, `at ${formatBytes(bytes)} only its Rule is ever sent`) : findings;
}

function orphans(catalog: Catalog): Finding[] {
  const names = new Set(catalog.lessons.map(({ name }) => name.toLowerCase()));
  const firstOfEachBase = new Map(catalog.sources.toReversed().map((source) => [source.base, source]));
  return [...firstOfEachBase.values()].flatMap((source) => {
    const files = [...catalog.companions(source.base)].flatMap(([name, named]) => (names.has(name) ? [] : named));
    return within(
      source,
      files.map(({ path, name }) => finding('warning', path, 1, `orphan companion: no lesson is named ${name}`)),
    );
  });
}

/** The frontmatter line that holds `near`, however it is quoted and escaped. */
export function lineOf({ text, bodyLine }: Lesson, near: string): number {
  const bare = (written: string): string =>
    written
      .toLowerCase()
      .replace(/[\\'"]|^\s*- /g, '')
      .trim();
  const wanted = bare(near);
  const lines = text.split('\n', bodyLine - 1).map(bare);
  const alone = lines.findIndex((line) => line === wanted || (near.endsWith(':') && line.startsWith(wanted)));
  return Math.max(0, alone === -1 ? lines.findIndex((line) => line.includes(wanted)) : alone) + 1;
}

function quote(text: string): string {
  return `"${firstLine(text, 60)}"`;
}
