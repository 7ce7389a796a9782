import { errorMessage } from '../common/errors.ts';
import { firstLine, plainText } from '../common/text.ts';
import { eventOf, type LessonEvent } from './event.ts';
import { matchEvent } from './injection.ts';
import { isActive, type Lesson, triggerNames } from './lesson.ts';
import { Matcher } from './matcher.ts';
import { nameOf, type PastConversation, projectConversations, readConversation } from './past-conversations.ts';
import { firesNearlyAlways } from './stats.ts';

const MAX_EXCERPTS = 3;
const EXCERPT_LENGTH = 140;
/** What `lesson new`, `lesson check` and the filter of drafts look at, so that none of them takes long. */
const SAMPLE = { conversations: 40, bytesOfEach: 1024 * 1024 };

export interface Excerpt {
  transcript: string;
  in: LessonEvent['origin'];
  text: string;
}

/** `sessions` counts conversations. */
export interface TriggerReplay {
  trigger: string;
  sessions: number;
  flag?: 'dead' | 'broad';
}

export interface LessonReplay {
  lesson: Lesson;
  sessions: number;
  /** The events that matched, and the commands that its guard matched. */
  firings: number;
  guarded: number;
  /** Its first firing in each of the first few conversations. */
  excerpts: Excerpt[];
  triggers: TriggerReplay[];
}

export interface Replay {
  sessions: number;
  /** Those that fired most come first. */
  lessons: LessonReplay[];
  /** The transcripts that could not be read, each with the cause. */
  skipped: string[];
}

interface ReplayOptions {
  category?: string;
  bytesOfEach?: number;
}

/** Runs the active lessons over past conversations, with the matcher that running agents have. */
export async function replay(
  lessons: readonly Lesson[],
  conversations: readonly PastConversation[],
  options: ReplayOptions = {},
): Promise<Replay> {
  const matcher = new Matcher(lessons);
  const tallies = new Map(lessons.filter(isActive).map((lesson) => [lesson, emptyTally(lesson)]));
  const skipped: string[] = [];
  for (const conversation of conversations) {
    const transcript = nameOf(conversation);
    const fired = new Map<Lesson, Set<string>>();
    const take = (event: LessonEvent): void => {
      const guards = matcher.guards(event, options.category);
      const matches = [...guards, ...matchEvent(matcher, event, options.category)];
      for (const [lesson, own] of Map.groupBy(matches, (match) => match.lesson)) {
        const tally = tallies.get(lesson) as LessonReplay;
        tally.firings++;
        tally.guarded += Number(guards.some((guard) => guard.lesson === lesson));
        if (!fired.has(lesson) && tally.sessions++ < MAX_EXCERPTS)
          tally.excerpts.push({ transcript, in: event.origin, text: excerptOf(event, lesson) });
        const triggers = fired.getOrInsertComputed(lesson, () => new Set());
        for (const trigger of own.flatMap(({ matched }) => matched)) triggers.add(trigger);
      }
    };
    try {
      if (!(await readConversation(conversation, (step) => take(eventOf(step)), options.bytesOfEach)))
        skipped.push(`${transcript}: holds no conversation of a supported CLI`);
    } catch (error) {
      skipped.push(errorMessage(error));
    }
    for (const [lesson, triggers] of fired)
      for (const each of tallies.get(lesson)?.triggers ?? []) each.sessions += Number(triggers.has(each.trigger));
  }
  const sessions = conversations.length - skipped.length;
  for (const each of tallies.values().flatMap(({ triggers }) => triggers)) {
    if (sessions > 0 && each.sessions === 0) each.flag = 'dead';
    if (firesNearlyAlways(each.sessions, sessions)) each.flag = 'broad';
  }
  return { sessions, skipped, lessons: [...tallies.values()].sort((a, b) => b.sessions - a.sessions) };
}

/** A replay of the start of the project's latest conversations. */
export async function replaySample(root: string, lessons: readonly Lesson[]): Promise<Replay> {
  const latest = await projectConversations(root, SAMPLE.conversations);
  return latest.length > 0 ? replay(lessons, latest, SAMPLE) : { sessions: 0, lessons: [], skipped: [] };
}

function emptyTally(lesson: Lesson): LessonReplay {
  const triggers = triggerNames(lesson).map((trigger) => ({ trigger, sessions: 0 }));
  return { lesson, sessions: 0, firings: 0, guarded: 0, excerpts: [], triggers };
}

/** The part of an event that triggers a lesson. Where no one line does, its start. */
export function excerptOf({ text }: Pick<LessonEvent, 'text'>, lesson: Lesson): string {
  const matcher = new Matcher([lesson]);
  const triggers = (part: string): boolean => matcher.match({ text: part }).length > 0;
  let line = plainText(text).split('\n').find(triggers) ?? text;
  // Of a long line, whole words are dropped from the start for as long as the rest still triggers it.
  for (let cut = line.length >> 1; cut >= EXCERPT_LENGTH / 4 && line.length > EXCERPT_LENGTH; cut >>= 1) {
    const rest = line.slice(line.indexOf(' ', cut) + 1);
    if (triggers(rest)) line = rest;
  }
  return firstLine(line, EXCERPT_LENGTH);
}
