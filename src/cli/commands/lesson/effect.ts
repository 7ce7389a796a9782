import type { Command } from 'commander';
import { firstLine, plural } from '../../../common/text.ts';
import { contextsOf } from '../../../lessons/contexts.ts';
import {
  BEST_HOLDOUT,
  EFFECT_WORTH_FINDING,
  type LessonEffect,
  lessonEffects,
  type Method,
} from '../../../lessons/effect.ts';
import { readLedger } from '../../../store/ledger.ts';
import { print, printJson, warn } from '../../helpers.ts';
import { columns, workspaceOf } from './shared.ts';

/** Cells on each side of zero. */
const PLOT_REACH = 10;

const HEADINGS: Record<Method, string> = {
  randomised: 'Randomised: of the sessions where a lesson matched, those that got it against those that did not.',
  observational:
    'Observational: these lessons were never withheld at random, so they get no verdict: a lesson about an error\n' +
    `would be blamed for the error. Set lessons.holdout to measure them. The counts below are for ${BEST_HOLDOUT}.`,
};

export function run(command: Command): void {
  const sessions = contextsOf(readLedger(workspaceOf(command).root, warn));
  const effects = lessonEffects(sessions);
  const scored = sessions.filter(({ score }) => score !== undefined).length;
  const summary = `${plural(sessions.length, 'session')}, ${scored} with an outcome.`;
  const ending =
    effects.length === 0
      ? 'Too little data: no lesson came up in a session that has an outcome. Set done.check, or use `kickmux lesson grade`.'
      : 'The effect is the change in the score, which runs from 0 to 1. Intervals are 95%, widened for the number of\n' +
        `lessons compared. "Needs" counts scored sessions in which the lesson comes up, to find an effect of ${EFFECT_WORTH_FINDING}.`;
  const tables = (['randomised', 'observational'] as const).flatMap((method) => {
    const rated = effects.filter((effect) => effect.method === method);
    return rated.length > 0 ? [HEADINGS[method], table(rated)] : [];
  });
  if (command.opts().json) printJson({ sessions: sessions.length, scored, lessons: effects });
  else print([summary, ...tables, ending].join('\n\n'));
}

function table(effects: LessonEffect[]): string {
  const widest = effects.flatMap(({ interval }) => interval ?? []).reduce((a, b) => Math.max(a, Math.abs(b)), 0.1);
  const scale = Math.ceil(widest * 10) / 10;
  const axis = `${`-${scale}`.padEnd(PLOT_REACH)}0${`+${scale}`.padStart(PLOT_REACH)}`;
  const rows = effects.map(({ lesson, verdict, effect, interval, method, moreSessions, ...sides }) => [
    firstLine(lesson, 48),
    `${sides.with}/${sides.without}`,
    ...(interval && effect !== undefined && method === 'randomised'
      ? [signed(effect), interval.map(signed).join(' to '), plot(effect, interval, scale)]
      : ['', '', '']),
    moreSessions ? `${verdict}; needs about ${moreSessions} more sessions` : verdict,
  ]);
  return columns([['lesson', 'with/out', 'effect', 'interval', axis, 'verdict'], ...rows]).join('\n');
}

function plot(effect: number, [low, high]: [number, number], scale: number): string {
  // Only a true zero lands on the zero line, so a bar crosses it exactly when its interval does.
  const cell = (value: number): number => Math.round((value / scale) * PLOT_REACH) || Math.sign(value);
  return Array.from({ length: 2 * PLOT_REACH + 1 }, (_, index) => {
    const place = index - PLOT_REACH;
    const covered = place >= cell(low) && place <= cell(high);
    if (place === cell(effect)) return '●';
    if (place === 0) return covered ? '┼' : '│';
    return covered ? '─' : ' ';
  }).join('');
}

function signed(value: number): string {
  return `${value < 0 ? '' : '+'}${value.toFixed(2)}`;
}
