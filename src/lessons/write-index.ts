import { statSync } from 'node:fs';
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
const GROUP_SIZE = 300;

/** Reads all the lessons, and saves them for the next `lesson hook`. */
export function writeIndex({ root, configFile }: Project): LessonSupply {
  const startedAt = Date.now();
  // What changed while it was being read gets a stamp that equals no other.
  const stamp = (paths: string[]): number => stampOf(paths, startedAt - CLOCK_TICK_MS);
  const library = new LessonLibrary({ root, config: loadConfig(configFile).lessons });
  const { catalog, matcher } = library.current();
  const starts = [0];
  const records = catalog.lessons.map((lesson) => {
    const indexed: IndexedLesson = {
      ...lesson,
      text: '',
      stamp: stamp([lesson.path]),
      companion: catalog.companionOf(lesson),
    };
    const record = Buffer.from(JSON.stringify(indexed));
    starts.push((starts.at(-1) ?? 0) + record.length);
    return record;
  });
  // The lessons that were changed last are the likeliest to be changed again, and are checked in every call.
  const files = catalog.lessons
    .map(({ path }) => ({ path, changed: statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0 }))
    .sort((a, b) => b.changed - a.changed)
    .map(({ path }) => path);
  const always = [
    packageFile('dist/lesson-hook.cjs'),
    ...(configFile ? [configFile] : []),
    ...['gptme.toml', '.gptme/lessons'].map((name) => join(root, name)),
    ...catalog.sources.flatMap(({ folder, base }) => [folder, join(base, COMPANIONS)]),
    ...catalog.folders,
    ...files.splice(0, GROUP_SIZE),
  ];
  const groups = [always];
  while (files.length > 0) groups.push(files.splice(0, GROUP_SIZE));
  const numbers = new Map(catalog.lessons.map((lesson, number) => [lesson, number]));
  const { ends, first, next, ...table } = matcher.table;
  const owners = Int32Array.from(matcher.owners, ({ lesson }) => numbers.get(lesson) ?? 0);
  const lists = [ends, first, next, owners, Int32Array.from(starts)];
  try {
    const header: IndexHeader = {
      ...table,
      configFile,
      holdout: library.holdout,
      sources: groups.map((paths) => [paths.join('\0'), stamp(paths)]),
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
