import { mean, median } from 'simple-statistics';
import type { Catalog } from './catalog.ts';
import { companionState, needsCompanion } from './companion.ts';
import type { ContextRecord } from './contexts.ts';
import { isActive, type Lesson, triggerNames } from './lesson.ts';

/** With fewer sessions than this, no keyword is said to fire always. */
const MIN_SESSIONS = 5;
const ALWAYS_SHARE = 0.8;

export function firesNearlyAlways(fired: number, of: number, share: number = ALWAYS_SHARE): boolean {
  return of >= MIN_SESSIONS && fired >= share * of;
}

interface Spread {
  mean: number;
  median: number;
  max: number;
}

export interface TriggerUse {
  lesson: string;
  trigger: string;
  sessions: number;
}

export interface LessonStats {
  lessons: number;
  /** With `broken` for the lessons that cannot be read. */
  byStatus: Record<string, number>;
  companions: { written: number; needed: number };
  sessions: (Pick<ContextRecord, 'session' | 'agent' | 'startedAt' | 'bytes' | 'outcome' | 'score'> &
    Record<'matched' | 'shown' | 'withheld', number>)[];
  perSession?: Record<'matched' | 'shown' | 'bytes', Spread>;
  neverFire: TriggerUse[];
  alwaysFire: TriggerUse[];
}

export function lessonStats(catalog: Catalog, records: readonly ContextRecord[]): LessonStats {
  const { lessons } = catalog;
  const byStatus = new Map<string, number>();
  for (const status of lessons.map((lesson) => (lesson.error ? 'broken' : lesson.status)))
    byStatus.set(status, (byStatus.get(status) ?? 0) + 1);
  const needing = lessons.filter(needsCompanion);
  const sessions = records.map(
    ({ session, agent, startedAt, triggers, exposures, deliveries, bytes, outcome, score }) => {
      const withheld = [...exposures.values()].filter(({ shown }) => !shown).length;
      return { session, agent, startedAt, matched: triggers.size, shown: deliveries, withheld, bytes, outcome, score };
    },
  );
  const spread = (key: 'matched' | 'shown' | 'bytes'): Spread => {
    const values = sessions.map((session) => session[key]);
    return { mean: mean(values), median: median(values), max: values.reduce((a, b) => Math.max(a, b)) };
  };
  const any = records.length > 0;
  const uses = any ? triggerUses(lessons.filter(isActive), records) : [];
  return {
    lessons: lessons.length,
    byStatus: Object.fromEntries(byStatus),
    companions: {
      written: needing.filter((lesson) => companionState(catalog, lesson) === 'written').length,
      needed: needing.length,
    },
    sessions,
    perSession: any ? { matched: spread('matched'), shown: spread('shown'), bytes: spread('bytes') } : undefined,
    neverFire: uses.filter((use) => use.sessions === 0),
    alwaysFire: uses.filter((use) => firesNearlyAlways(use.sessions, records.length)),
  };
}

function triggerUses(lessons: readonly Lesson[], records: readonly ContextRecord[]): TriggerUse[] {
  const counts = new Map<string, number>();
  for (const { triggers } of records) {
    for (const [lesson, fired] of triggers) {
      for (const key of [...fired].map((trigger) => `${lesson}\0${trigger}`))
        counts.set(key, (counts.get(key) ?? 0) + 1);
    }
  }
  return lessons.flatMap((lesson) =>
    triggerNames(lesson).map((trigger) => ({
      lesson: lesson.id,
      trigger,
      sessions: counts.get(`${lesson.id}\0${trigger}`) ?? 0,
    })),
  );
}
