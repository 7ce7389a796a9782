import type { Action, Facts } from './rule.ts';

/** How things stood at one moment. Breakers compare two of these. */
export interface ProgressSnapshot {
  progress: number;
  /** Null where tool calls cannot be seen. */
  lastToolCallAt: number | null;
}

export type Effort = 'progress' | 'tools' | 'talk';

/** The sample arrives later, as a new fact. */
export const SAMPLE_WORK: { actions: Action[] } = { actions: [{ do: 'sampleWork' }] };

/** Undefined until the work tree has been looked at, at `time` or later. */
export function snapshotSince({ work, lastToolCallAt }: Facts, time: number): ProgressSnapshot | undefined {
  return work && work.at >= time ? { progress: work.progress, lastToolCallAt: lastToolCallAt ?? null } : undefined;
}

export function effortBetween(before: ProgressSnapshot, after: ProgressSnapshot): Effort {
  if (after.progress !== before.progress) return 'progress';
  return (after.lastToolCallAt ?? 0) > (before.lastToolCallAt ?? 0) ? 'tools' : 'talk';
}

/** The length of a run of failures, which progress ends. */
export function streak(count: number, before: ProgressSnapshot | null, after: ProgressSnapshot): number {
  return before && effortBetween(before, after) === 'progress' ? 1 : count + 1;
}
