import { plainText } from '../common/text.ts';
import { type Deeds, doesKeyword } from './deeds.ts';
import { GPTME_TOOLS, type LessonEvent } from './event.ts';
import { fold, type Keyword, keywordMatches, parseKeyword } from './keywords.ts';
import { isActive, type Lesson } from './lesson.ts';
import { compilePattern, patternMatches, requiredPhrases } from './patterns.ts';
import { findPhrases, indexPhrases, type PhraseTable } from './phrase-index.ts';

const SCORES = { keyword: 1, pattern: 1, name: 1.5, tool: 2 } as const;

export interface Match {
  lesson: Lesson;
  score: number;
  /** Why, as in `keyword:git push` or `tool:shell`. */
  matched: string[];
}

interface Trigger {
  lesson: Lesson;
  kind: keyof typeof SCORES;
  written: string;
  /** One of these is in the `searchable` form of every event that it matches. */
  phrases: string[];
  /** Or, in a command, one of these: its words may stand apart. */
  words?: string[];
  holds(subject: Subject, tool?: string): boolean;
}

/** A text or what a command does, in the forms that triggers ask for. Each is made on first use. */
class Subject {
  #text: string | undefined;
  #folded: string | undefined;
  readonly written: string;
  readonly deeds: Deeds | undefined;

  constructor(written: string, deeds?: Deeds) {
    this.written = written;
    this.deeds = deeds;
  }

  get text(): string {
    this.#text ??= plainText(this.written).normalize();
    return this.#text;
  }

  get folded(): string {
    this.#folded ??= fold(this.text);
    return this.#folded;
  }
}

/** Matches events against lessons. An index names a few candidates, and only those are tested. */
export class Matcher {
  readonly table: PhraseTable;
  /** For each phrase of the table, its trigger. */
  readonly owners: Trigger[] = [];
  private readonly isWord: boolean[] = [];

  constructor(lessons: readonly Lesson[]) {
    const phrases: string[] = [];
    for (const trigger of lessons.flatMap(triggersOf)) {
      for (const [index, phrase] of [...trigger.phrases, ...(trigger.words ?? [])].entries()) {
        this.isWord.push(index >= trigger.phrases.length);
        phrases.push(phrase);
        this.owners.push(trigger);
      }
    }
    this.table = indexPhrases(phrases);
  }

  /** Best first: by score, then by how much was matched, then in the order of the folders. */
  match(event: LessonEvent, category?: string): Match[] {
    const { origin, deeds, tool } = event;
    const whole = new Subject(event.text);
    const done = deeds && new Subject(deeds.text, deeds);
    const written = deeds?.written ? new Subject(deeds.written) : undefined;
    return this.test(event, category, ({ lesson: { origins }, holds }) => {
      if (origins.length === 0 || origin === undefined) return holds(whole, tool);
      if (!done) return origins.some((each) => each === origin) && holds(whole, tool);
      return (
        (origins.includes('command') && holds(done, tool)) ||
        (!!written && origins.includes('file') && holds(written, tool))
      );
    });
  }

  /** The lessons with a guard whose keywords or patterns say what the command does. */
  guards(event: LessonEvent, category?: string): Match[] {
    if (!event.deeds) return [];
    const done = new Subject(event.deeds.text, event.deeds);
    const stops = ({ lesson, kind, holds }: Trigger): boolean =>
      lesson.guard !== undefined && (kind === 'keyword' || kind === 'pattern') && holds(done);
    return this.test({ text: '', deeds: event.deeds }, category, stops);
  }

  private test(event: LessonEvent, category: string | undefined, holds: (trigger: Trigger) => boolean): Match[] {
    const numbers = [...findPhrases(this.table, searchable(event))]
      .filter((number) => event.deeds || !this.isWord[number])
      .sort((a, b) => a - b);
    const matches = new Map<Lesson, Match>();
    for (const trigger of new Set(numbers.flatMap((number) => this.owners[number] ?? []))) {
      const { lesson, kind, written } = trigger;
      if (!suits(lesson, category) || !holds(trigger)) continue;
      const match = matches.get(lesson) ?? { lesson, score: 0, matched: [] };
      match.score += SCORES[kind];
      match.matched.push(`${kind}:${written}`);
      matches.set(lesson, match);
    }
    const length = ({ matched }: Match): number => matched.reduce((sum, reason) => sum + reason.length, 0);
    return [...matches.values()].sort((a, b) => b.score - a.score || length(b) - length(a));
  }
}

/** All of an event that a trigger may look at, as the index takes it. */
export function searchable({ text, tool, deeds }: LessonEvent): string {
  const plain = text.includes('\x1b') || text.includes('\x9b') ? plainText(text) : text;
  return `${plain}${tool ? toolPhrase(tool) : ''}${deeds?.text ?? ''}${deeds?.commands.flat().join(' ') ?? ''}`
    .toLowerCase()
    .normalize();
}

/** Marked, so that a tool's name is seldom found in a text. */
function toolPhrase(tool: string): string {
  return `¤${tool.toLowerCase()}¤`;
}

function triggersOf(lesson: Lesson): Trigger[] {
  if (!isActive(lesson)) return [];
  const name = lesson.skillName;
  return [
    ...lesson.keywords.map((written) => keywordTrigger(lesson, 'keyword', written, [written])),
    ...lesson.patterns.map((written) => patternTrigger(lesson, written)),
    ...lesson.tools.map((written) => toolTrigger(lesson, written)),
    ...(name
      ? [keywordTrigger(lesson, 'name', name, [name, name.replaceAll('-', ' '), name.replaceAll('-', '')])]
      : []),
  ];
}

function keywordTrigger(lesson: Lesson, kind: Trigger['kind'], written: string, spellings: string[]): Trigger {
  const keywords = spellings.map(parseKeyword).filter((keyword) => keyword !== undefined);
  const longest = (parts: string[]): string =>
    parts.reduce((best, part) => (part.length > best.length ? part : best), '');
  const wordsOf = ({ parts }: Keyword): string[] =>
    parts.flatMap((part) => part.split(' ')).filter((word) => !/^-[a-z]{1,3}$/.test(word));
  const words = lesson.guard || lesson.origins.includes('command') ? keywords.map(wordsOf).map(longest) : [];
  const holds = (subject: Subject): boolean =>
    keywords.some((keyword) =>
      subject.deeds ? doesKeyword(subject.deeds, keyword) : keywordMatches(keyword, subject.folded),
    );
  return { lesson, kind, written, phrases: keywords.map(({ parts }) => longest(parts)), words, holds };
}

function patternTrigger(lesson: Lesson, written: string): Trigger {
  let compiled: ReturnType<typeof compilePattern> | undefined;
  const holds = ({ text, deeds }: Subject): boolean => {
    compiled ??= compilePattern(written);
    const pattern = compiled;
    // Each command alone too, so that ^ and $ mean its start and its end.
    const texts = [text, ...(deeds?.commands.map((words) => words.join(' ')) ?? [])];
    return typeof pattern !== 'string' && texts.some((each) => patternMatches(pattern, each));
  };
  return { lesson, kind: 'pattern', written, phrases: requiredPhrases(written) ?? [''], holds };
}

function toolTrigger(lesson: Lesson, written: string): Trigger {
  const name = written.trim().toLowerCase();
  const tools = [name, ...(Object.hasOwn(GPTME_TOOLS, name) ? (GPTME_TOOLS[name] ?? []) : [])];
  return {
    lesson,
    kind: 'tool',
    written,
    phrases: tools.map(toolPhrase),
    holds: (_, tool = '') => tools.includes(tool.toLowerCase()),
  };
}

function suits({ categories }: Lesson, category: string | undefined): boolean {
  return !category || categories.length === 0 || categories.includes(category.toLowerCase());
}
