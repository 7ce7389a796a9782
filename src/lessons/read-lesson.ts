import { distance } from 'fastest-levenshtein';
import { fieldsOf, readFailure, readFrontmatter } from '../common/frontmatter.ts';
import { suggestion } from '../common/suggestion.ts';
import { firstLine } from '../common/text.ts';
import { readTextFile } from '../common/text-file.ts';
import { ORIGINS, type Origin } from './event.ts';
import type { LessonFile } from './files.ts';
import type { Lesson, LessonContent } from './lesson.ts';

const MAX_LESSON_BYTES = 256 * 1024;
const MAX_TRIGGERS = 200;
const GUARDS = ['once', 'always'] as const;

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

export function parseLesson(text: string): LessonContent {
  const { data, body, bodyLine, error, loose } = readFrontmatter(text);
  const top = fieldsOf(data);
  const match = fieldsOf(top.get('match'));
  const everywhere = (key: string): string[] => [...new Set([...texts(match.get(key)), ...commaList(top.get(key))])];
  const keywords = everywhere('keywords');
  const patterns = everywhere('patterns');
  const tooMany = keywords.length + patterns.length > MAX_TRIGGERS;
  const origins = commaList(match.get('in') ?? top.get('in')).map((origin) =>
    origin.trim().toLowerCase().replace(/s$/, ''),
  );
  const guard = texts(top.get('guard') ?? match.get('guard'))
    .join(', ')
    .trim()
    .toLowerCase()
    .replace(/^(false|off|no|never)$/, '');
  // A lesson that meant to stop a command, or to stay out of files, must not silently do otherwise.
  const unknown = (key: string, value: string | undefined, known: readonly string[]): LessonContent['error'] => {
    if (!value || known.includes(value)) return undefined;
    const line = text.split('\n', bodyLine).findIndex((each) => new RegExp(`\\b${key} *:`, 'i').test(each)) + 1;
    const message = `${key}: "${firstLine(value)}" is not one of ${known.join(', ')}${suggestion(firstLine(value), known)}`;
    return { line: Math.max(1, line), message };
  };
  const isOrigin = (origin: string): origin is Origin => ORIGINS.some((known) => known === origin);
  const misspelt =
    unknown(
      'in',
      origins.find((origin) => !isOrigin(origin)),
      ORIGINS,
    ) ?? unknown('guard', guard, GUARDS);
  return {
    status: texts(top.get('status')).join(', ').trim().toLowerCase() || 'active',
    keywords,
    patterns,
    tools: commaList(match.get('tools')),
    categories: commaList(match.get('sessioncategories')).map((category) => category.toLowerCase()),
    origins: origins.filter(isOrigin),
    guard: GUARDS.find((known) => known === guard),
    skillName: texts(top.get('name'))[0],
    slips: [...slipsAmong(top, ['status', 'match', 'guard']), ...slipsAmong(match, ['keywords', 'patterns', 'tools'])],
    text,
    body,
    bodyLine,
    error: tooMany
      ? { line: 1, message: `over the limit of ${MAX_TRIGGERS} keywords and patterns` }
      : (error ?? misspelt),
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
