import { bisect, errorFunction } from 'simple-statistics';
import type { ContextRecord } from './contexts.ts';

/** Bounds the expected share of false ones among the `good` and `harmful` verdicts. */
const FALSE_DISCOVERY_RATE = 0.05;
const MIN_SESSIONS_EACH_SIDE = 10;
/** The effect that `moreSessions` plans for, with the z of an 80% chance to find it. */
export const EFFECT_WORTH_FINDING: number = 0.2;
const POWER = 0.84;
/**
 * With a standard error above this, true effects are so seldom found that flukes would be a large share of the
 * verdicts. Only evidence that is overwhelming then gives one.
 */
const MAX_ERROR = 0.08;
const OVERWHELMING_P = 1e-6;
/** The holdout that needs the fewest sessions. */
export const BEST_HOLDOUT: number = 0.5;

export type Rating = 'good' | 'mixed' | 'harmful' | 'too little data';
export type Method = 'randomised' | 'observational';

export interface LessonEffect {
  lesson: string;
  method: Method;
  verdict: Rating;
  /** Scored sessions on each side. */
  with: number;
  without: number;
  /** The mean score with the lesson, less the mean without it. Absent with too little data, like the rest. */
  effect?: number;
  /** Widened for the number of lessons compared. With enough data, it holds 0 exactly when the verdict is mixed. */
  interval?: [number, number];
  /** Two-sided, and not corrected. */
  p?: number;
  /** Without a verdict: about how many more scored sessions the lesson must come up in, under a holdout. */
  moreSessions?: number;
}

/** Sums, so that "all the other sessions" is one subtraction however many lessons there are. */
interface Sample {
  count: number;
  sum: number;
  squares: number;
}

interface Stratum {
  with: Sample;
  without: Sample;
}

interface Comparison extends Pick<LessonEffect, 'lesson' | 'with' | 'without'> {
  /** The rate of its latest draw. */
  holdout?: number;
  estimate?: { effect: number; error: number; p: number };
}

const EMPTY: Sample = { count: 0, sum: 0, squares: 0 };
/** One failure and one success, so that scores which all agree still leave some doubt. */
const PRIOR: Sample = { count: 2, sum: 1, squares: 1 };

/** Each lesson's effect on the scores of sessions: only a holdout shows a cause, so a plain comparison gets no verdict. */
export function lessonEffects(sessions: readonly ContextRecord[]): LessonEffect[] {
  let everyone = EMPTY;
  const shownIn = new Map<string, Sample>();
  // By holdout rate: a change of rate may come with a change in the work, which pooling would credit to the lesson.
  const drawn = new Map<string, Map<number, Stratum>>();
  for (const { score, exposures } of sessions) {
    if (score === undefined) continue;
    const own = { count: 1, sum: score, squares: score ** 2 };
    everyone = add(everyone, own);
    for (const [lesson, { shown, holdout }] of exposures) {
      shownIn.set(lesson, add(shownIn.get(lesson) ?? EMPTY, shown ? own : EMPTY));
      if (holdout === 0 || holdout === 1) continue;
      const strata = drawn.get(lesson) ?? new Map<number, Stratum>();
      const stratum = strata.get(holdout) ?? { with: EMPTY, without: EMPTY };
      const side = shown ? 'with' : 'without';
      drawn.set(lesson, strata.set(holdout, { ...stratum, [side]: add(stratum[side], own) }));
    }
  }
  const randomised = [...drawn].map(([lesson, strata]) => ({
    ...compare(lesson, [...strata.values()]),
    holdout: [...strata.keys()].at(-1),
  }));
  const observational = [...shownIn]
    .filter(([lesson]) => !drawn.has(lesson))
    .map(([lesson, shown]) => compare(lesson, [{ with: shown, without: add(everyone, shown, -1) }]));
  return [...rate(randomised, 'randomised'), ...rate(observational, 'observational')];
}

/** A difference of means, over strata weighted as Cochran does. */
function compare(lesson: string, strata: Stratum[]): Comparison {
  const total = (of: Stratum[], side: keyof Stratum): number => of.reduce((sum, each) => sum + each[side].count, 0);
  const counts = { lesson, with: total(strata, 'with'), without: total(strata, 'without') };
  const usable = strata.filter((stratum) => stratum.with.count > 0 && stratum.without.count > 0);
  if (Math.min(total(usable, 'with'), total(usable, 'without')) < MIN_SESSIONS_EACH_SIDE) return counts;

  let [weights, weighted, spread] = [0, 0, 0];
  for (const { with: shown, without } of usable) {
    const weight = 1 / (1 / shown.count + 1 / without.count);
    // A small side often has no failure at all. Its own variance would then claim a certainty that it lacks.
    const pooled = variance(add(add(shown, without), PRIOR));
    const meanVariance = (side: Sample): number => Math.max(pooled, variance(side)) / side.count;
    weights += weight;
    weighted += weight * (shown.sum / shown.count - without.sum / without.count);
    spread += weight ** 2 * (meanVariance(shown) + meanVariance(without));
  }
  const effect = weighted / weights;
  const error = Math.sqrt(spread) / weights;
  return { ...counts, estimate: { effect, error, p: twoSidedP(Math.abs(effect / error)) } };
}

/** Benjamini and Yekutieli's step-up test, which allows for lessons that fire together, and intervals that agree with it. */
function rate(comparisons: Comparison[], method: Method): LessonEffect[] {
  const pValues = comparisons.flatMap(({ estimate }) => estimate?.p ?? []).sort((a, b) => a - b);
  const penalty = pValues.reduce((sum, _, index) => sum + pValues.length / (index + 1), 0);
  const level = (rank: number): number => (rank * FALSE_DISCOVERY_RATE) / Math.max(1, penalty);
  const threshold = level(Math.max(1, pValues.findLastIndex((p, index) => p <= level(index + 1)) + 1));
  const critical = bisect((z) => twoSidedP(z) - threshold, 0, 10, 100, 1e-9);
  const effects = comparisons.map(({ estimate, holdout = BEST_HOLDOUT, ...counts }): LessonEffect => {
    const wantedError = EFFECT_WORTH_FINDING / (critical + POWER);
    const drawn = method === 'randomised' ? counts.with + counts.without : 0;
    // A score between 0 and 1 has a variance of at most a quarter.
    const needed =
      estimate && drawn > 0
        ? drawn * (estimate.error / wantedError) ** 2
        : 0.25 / (holdout * (1 - holdout) * wantedError ** 2);
    const moreSessions =
      Math.max(Math.ceil(needed - drawn), estimate && drawn > 0 ? 0 : MIN_SESSIONS_EACH_SIDE) || undefined;
    if (!estimate) return { ...counts, method, verdict: 'too little data', moreSessions };
    const { effect, error, p } = estimate;
    const interval: [number, number] = [
      Math.max(-1, effect - critical * error),
      Math.min(1, effect + critical * error),
    ];
    const measured = { ...counts, method, effect, interval, p };
    if (method === 'observational' || (error > MAX_ERROR && p > OVERWHELMING_P))
      return { ...measured, verdict: 'too little data', moreSessions };
    return p > threshold
      ? { ...measured, verdict: 'mixed', moreSessions }
      : { ...measured, verdict: effect > 0 ? 'good' : 'harmful' };
  });
  return effects.sort((a, b) => (b.effect ?? -2) - (a.effect ?? -2) || a.lesson.localeCompare(b.lesson));
}

function add(a: Sample, b: Sample, sign: 1 | -1 = 1): Sample {
  return { count: a.count + sign * b.count, sum: a.sum + sign * b.sum, squares: a.squares + sign * b.squares };
}

function variance({ count, sum, squares }: Sample): number {
  return count < 2 ? 0 : (squares - sum ** 2 / count) / (count - 1);
}

function twoSidedP(z: number): number {
  return Math.min(1, 1 - errorFunction(z / Math.SQRT2));
}
