import { closeSync, constants, openSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { EXCHANGE } from '../common/exchange.ts';
import type { Project } from '../common/project.ts';
import type { LessonEvent } from './event.ts';
import type { LessonSupply } from './injection.ts';
import type { Lesson } from './lesson.ts';
import { Matcher, searchable } from './matcher.ts';
import { findPhrases } from './phrase-index.ts';

// The lessons as `lesson hook` keeps them between calls: the header's size, the header, the numbers, then each lesson
// as JSON. Only the lessons that an event may trigger are read.

export interface IndexHeader {
  configFile: string | undefined;
  holdout: number;
  /**
   * What the index was made from, in groups: paths joined by NUL, and their `stampOf`. Looking at thousands of files
   * would take all of a call's time, so each call checks the first group and one of the others.
   */
  sources: [paths: string, stamp: number][];
  letters: string;
  empty: number[];
  shortest: number;
  /** The lengths of the lists of numbers: the phrase table's three, each phrase's lesson, and where each lesson starts. */
  lengths: number[];
}

export type IndexedLesson = Lesson & { stamp: number; companion?: { path: string } };

export function indexPath(root: string): string {
  return join(root, EXCHANGE, 'lesson-hook', 'lessons.index');
}

/** Changes when any of the paths does. A file's change time moves with every write, and nobody can set it back. */
export function stampOf(paths: readonly string[], notAfter: number = Infinity): number {
  let stamp = 0;
  for (const path of paths) {
    const changed = statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0;
    if (changed > notAfter) return Number.NaN;
    stamp = (stamp * 3 + changed) % 1e9;
  }
  return stamp;
}

/** The lessons that these events may trigger. Undefined if the index is missing, damaged or out of date. */
export function readIndex({ root, configFile }: Project, events: readonly LessonEvent[]): LessonSupply | undefined {
  try {
    const descriptor = openSync(indexPath(root), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    using _ = { [Symbol.dispose]: () => closeSync(descriptor) };
    let position = 0;
    const read = (size: number, from: number = position): Buffer<ArrayBuffer> => {
      const buffer = Buffer.allocUnsafeSlow(size);
      if (readSync(descriptor, buffer, 0, size, from) < size) throw new Error('cut short');
      position = from + size;
      return buffer;
    };
    const header: IndexHeader = JSON.parse(read(read(4).readInt32LE()).toString());
    const [always, ...others] = header.sources;
    const checked = [always, others[Math.floor(Math.random() * others.length)]];
    const isStale = checked.some((group) => group && group[1] !== stampOf(group[0].split('\0')));
    if (isStale || header.configFile !== configFile) return undefined;
    const [ends, first, next, owners, starts] = header.lengths.map((length) => new Int32Array(read(length * 4).buffer));
    if (!ends || !first || !next || !owners || !starts) return undefined;
    const found = events.flatMap((event) => [...findPhrases({ ...header, ends, first, next }, searchable(event))]);
    const base = position;
    const lessons = [...new Set(found.sort((a, b) => a - b).map((phrase) => owners[phrase] ?? 0))].map(
      (number): IndexedLesson => {
        const [start = 0, end = 0] = starts.subarray(number);
        return JSON.parse(read(end - start, base + start).toString());
      },
    );
    if (lessons.some(({ path, stamp }) => stamp !== stampOf([path]))) return undefined;
    return supplyOf(root, header.holdout, new Matcher(lessons));
  } catch {
    return undefined;
  }
}

function supplyOf(root: string, holdout: number, matcher: Matcher): LessonSupply {
  const catalog = { companionOf: ({ companion }: IndexedLesson) => companion };
  return { root, holdout, current: () => ({ matcher, catalog }), report(): void {} };
}
