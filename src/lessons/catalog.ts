import { type LessonFile, listCompanions, listLessons, type MarkdownFile } from './files.ts';
import type { Lesson } from './lesson.ts';
import { readLesson } from './read-lesson.ts';
import type { LessonSource, Problem } from './sources.ts';

/** The lessons and companions of some sources, as they were at one moment. */
export class Catalog {
  readonly lessons: Lesson[];
  /** Folders and links that could not be read. A lesson's own trouble is its `error`. */
  readonly problems: Problem[] = [];
  /** Every folder that was looked in. */
  readonly folders: string[] = [];
  private readonly companionsByBase = new Map<string, Map<string, MarkdownFile[]>>();
  readonly sources: readonly LessonSource[];

  constructor(sources: readonly LessonSource[], read: (file: LessonFile) => Lesson = readLesson) {
    this.sources = sources;
    this.lessons = listLessons(sources, this).map(read);
  }

  companions(base: string): Map<string, MarkdownFile[]> {
    const companions = this.companionsByBase.get(base) ?? listCompanions(base, this);
    this.companionsByBase.set(base, companions);
    return companions;
  }

  /** The file of the same name at any depth. Of several, the one that it names, or else the one in its category. */
  companionOf(lesson: Lesson): MarkdownFile | undefined {
    const named = this.companions(lesson.source.base).get(lesson.name.toLowerCase()) ?? [];
    return (
      named.find(({ id }) => lesson.body.includes(`knowledge/lessons/${id}.md`)) ??
      named.find(({ id }) => id === lesson.id) ??
      named[0]
    );
  }
}
