import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { FSWatcher } from 'chokidar';
import { errorMessage } from '../common/errors.ts';
import type { Recorder } from '../protocol/events.ts';
import { Catalog } from './catalog.ts';
import { isSkipped, type LessonFile, MAX_DEPTH } from './files.ts';
import type { Lesson } from './lesson.ts';
import { Matcher } from './matcher.ts';
import { readLesson } from './read-lesson.ts';
import { COMPANIONS, findSources, type LessonConfig, type LessonSource, type Problem } from './sources.ts';

/** A checkout changes many files at once; they are read again together. */
const SETTLE_MS = 100;

export interface LibrarySnapshot {
  catalog: Catalog;
  matcher: Matcher;
}

/** The lessons that a project's agents get, kept current while it is watched. */
export class LessonLibrary {
  readonly root: string;
  readonly holdout: number;
  private readonly sources: LessonSource[];
  private readonly sourceProblems: Problem[];
  private readonly record: Recorder | undefined;
  private snapshot: LibrarySnapshot | undefined;
  private parsed = new Map<string, { stamp: string; lesson: Lesson }>();
  private reported = new Set<string>();
  private watcher: Promise<FSWatcher> | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor({ root, config, record }: { root: string; config: LessonConfig; record?: Recorder }) {
    this.root = root;
    this.holdout = config.holdout;
    this.record = record;
    ({ sources: this.sources, problems: this.sourceProblems } = findSources(root, config));
  }

  current(): LibrarySnapshot {
    this.snapshot ??= this.load();
    return this.snapshot;
  }

  watch(): void {
    const editable = this.sources.filter(({ kind }) => kind !== 'shipped');
    const folders = new Set(editable.flatMap(({ folder, base }) => [folder, join(base, COMPANIONS)]));
    const ignored = (path: string): boolean =>
      isSkipped(basename(path)) && ![...folders].some((folder) => `${folder}/`.startsWith(`${path}/`));
    // Imported here, because `lesson hook` starts for every tool call and watches nothing.
    this.watcher ??= import('chokidar').then(({ watch }) =>
      watch([...folders], { ignoreInitial: true, depth: MAX_DEPTH, ignored })
        .on('all', () => this.changed())
        .on('ready', () => this.changed())
        .on('error', (error) => this.report(`edits to lessons may go unnoticed: ${errorMessage(error)}`)),
    );
  }

  async close(): Promise<void> {
    await (await this.watcher)?.close();
    clearTimeout(this.timer);
  }

  /** Records a problem once, for as long as it lasts. */
  report(reason: string): void {
    if (!this.reported.has(reason)) this.record?.('lesson.error', { reason });
    this.reported.add(reason);
  }

  private changed(): void {
    this.snapshot = undefined;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.current(), SETTLE_MS).unref();
  }

  private load(): LibrarySnapshot {
    const before = this.parsed;
    this.parsed = new Map();
    const catalog = new Catalog(this.sources, (file) => {
      const stamp = stampOf(file);
      const known = before.get(file.path);
      const entry = known?.stamp === stamp ? known : { stamp, lesson: readLesson(file) };
      this.parsed.set(file.path, entry);
      return entry.lesson;
    });
    const broken = catalog.lessons.flatMap(({ path, error }) => (error ? [{ file: path, ...error }] : []));
    const reasons = [...this.sourceProblems, ...catalog.problems, ...broken].map(
      ({ file, line, message }) => `${file}:${line}: ${message}`,
    );
    for (const reason of reasons) this.report(reason);
    this.reported = new Set(reasons);
    return { catalog, matcher: new Matcher(catalog.lessons) };
  }
}

function stampOf({ path }: LessonFile): string {
  try {
    const { ino, size, ctimeMs } = statSync(path);
    return `${ino} ${size} ${ctimeMs}`;
  } catch {
    return 'unreadable';
  }
}
