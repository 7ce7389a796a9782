import { join } from 'node:path';
import { exchangeFolder, placeFile } from '../common/exchange.ts';
import type { Project } from '../common/project.ts';
import { loadConfig } from '../config/load.ts';
import { packageFile } from '../package.ts';
import { type IndexedLesson, type IndexHeader, indexPath, stampOf } from './index-file.ts';
import type { LessonSupply } from './injection.ts';
import { LessonLibrary } from './library.ts';
import { COMPANIONS } from './sources.ts';

/** A file system's clock may lag by this much. */
const CLOCK_TICK_MS = 20;

/** Reads all the lessons, and saves them for the next `lesson hook`. */
export function writeIndex({ root, configFile }: Project): LessonSupply {
  const startedAt = Date.now();
  const library = new LessonLibrary({ root, config: loadConfig(configFile).lessons });
  const { catalog, matcher } = library.current();
  const starts = [0];
  const records = catalog.lessons.map((lesson) => {
    const indexed: IndexedLesson = { ...lesson, text: '', companion: catalog.companionOf(lesson) };
    const record = Buffer.from(JSON.stringify(indexed));
    starts.push((starts.at(-1) ?? 0) + record.length);
    return record;
  });
  const sources = [
    packageFile('dist/lesson-hook.cjs'),
    ...(configFile ? [configFile] : []),
    ...['gptme.toml', '.gptme/lessons'].map((name) => join(root, name)),
    ...catalog.sources.flatMap(({ folder, base }) => [folder, join(base, COMPANIONS)]),
    ...catalog.folders,
    ...catalog.lessons.map(({ path }) => path),
  ];
  const numbers = new Map(catalog.lessons.map((lesson, number) => [lesson, number]));
  const { ends, first, next, ...table } = matcher.table;
  const owners = Int32Array.from(matcher.owners, ({ lesson }) => numbers.get(lesson) ?? 0);
  const lists = [ends, first, next, owners, Int32Array.from(starts)];
  try {
    const header: IndexHeader = {
      ...table,
      configFile,
      holdout: library.holdout,
      sources: sources.join('\0'),
      // What changed while it was being read gives a stamp that equals no other.
      stamp: stampOf(sources, startedAt - CLOCK_TICK_MS),
      lengths: lists.map(({ length }) => length),
    };
    const head = Buffer.from(JSON.stringify(header));
    const size = Buffer.alloc(4);
    size.writeInt32LE(head.length);
    exchangeFolder(root, 'lesson-hook');
    placeFile(
      indexPath(root),
      Buffer.concat([size, head, ...lists.map(({ buffer }) => Buffer.from(buffer)), ...records]),
    );
  } catch {
    // Without an index, the next call is only slower.
  }
  return library;
}
