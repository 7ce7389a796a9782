import { expect, test } from 'vitest';
import { contextsOf } from '../../src/lessons/contexts.ts';
import { lessonEffects } from '../../src/lessons/effect.ts';
import { judge, simulateLedger } from '../support/lesson-simulation.ts';
import { lesson, seeded } from '../support/lessons.ts';
import { scratch } from '../support/scratch.ts';

const jsonLines = (rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
const rowsOf = (sessions: Record<string, object[]>) =>
  Object.entries(sessions).flatMap(([session, entries], index) =>
    entries.map((entry) => ({ v: 1, at: new Date(index * 1000).toISOString(), session, ...entry })),
  );
const outcome = (name: string) => ({ type: 'outcome', outcome: name });
const simulate = (seeds: number, sessions: number, holdout: number) =>
  Array.from({ length: seeds }, (_, seed) => lessonEffects(contextsOf(simulateLedger(seed, sessions, holdout)))).flat();

/** Sessions in which lesson `a` came up, with these scores. */
const arm = (shown: boolean, holdout: number, scores: number[]) =>
  scores.map((score) => ({ score, exposures: new Map([['a', { shown, holdout }]]) }));
const passes = (count: number, of: number) => Array.from({ length: of }, (_, index) => Number(index < count));

test('recovers planted lessons with at most 5% false verdicts, and gives none without a holdout', () => {
  const effects = simulate(20, 2000, 0.5);
  const randomised = judge(effects);
  expect(randomised.recovered).toBeGreaterThan(0.9);
  expect(randomised.falseVerdicts).toBeLessThanOrEqual(0.05);
  expect(randomised.confoundedBlamed).toBeLessThan(0.02);
  for (const effect of simulate(2, 2000, 0))
    expect(effect).toMatchObject({
      method: 'observational',
      verdict: 'too little data',
      moreSessions: expect.any(Number),
    });
  for (const { verdict, interval } of effects) expect(interval[0] <= 0 && interval[1] >= 0).toBe(verdict === 'mixed');
});

test.each([0.5, 0.95])(
  'gives a verdict in at most 5% of small ledgers where nothing has an effect (pass rate %d)',
  (rate) => {
    const random = seeded(1);
    const ledger = () =>
      Array.from({ length: 70 }, () => ({
        score: Number(random() < rate),
        exposures: new Map(Array.from({ length: 20 }, (_, n) => [`l${n}`, { shown: random() >= 0.2, holdout: 0.2 }])),
      }));
    const fooled = Array.from({ length: 400 }, () => lessonEffects(ledger())).filter((effects) =>
      effects.some(({ verdict }) => verdict === 'good' || verdict === 'harmful'),
    );
    expect(fooled.length / 400).toBeLessThanOrEqual(0.05);
  },
);

test.each([
  [100, 0.2],
  [200, 0.9],
  [500, 0.2],
])('%d sessions at a holdout of %d give few verdicts, and at most 5% false ones', (sessions, holdout) => {
  expect(judge(simulate(40, sessions, holdout)).falseVerdicts).toBeLessThanOrEqual(0.05);
});

test('as many more sessions as it asks for give a verdict, and an overwhelming effect needs few', () => {
  const effectOf = (each: number, better: number, worse: number) =>
    lessonEffects([...arm(true, 0.5, passes(each * better, each)), ...arm(false, 0.5, passes(each * worse, each))])[0];
  const { verdict, moreSessions } = effectOf(20, 0.6, 0.4);
  expect(verdict).toBe('too little data');
  expect(effectOf(20 + Math.ceil(moreSessions / 2), 0.6, 0.4).verdict).toBe('good');
  expect(effectOf(20, 0, 1).verdict).toBe('harmful');
});

test('one comparison gives the textbook interval', () => {
  const [effect] = lessonEffects([...arm(true, 0.5, passes(60, 100)), ...arm(false, 0.5, passes(40, 100))]);
  const margin = 1.96 * Math.sqrt((0.25 * 202) / 201 / 50);
  expect(effect).toMatchObject({ verdict: 'good', with: 100, without: 100, p: expect.closeTo(0.0048, 4) });
  expect(effect.interval).toEqual([expect.closeTo(0.2 - margin, 4), expect.closeTo(0.2 + margin, 4)]);
});

test('a change of holdout that comes with easier work is not credited to the lesson', () => {
  const hard = [...arm(true, 0.5, passes(20, 100)), ...arm(false, 0.5, passes(20, 100))];
  const easy = [...arm(true, 0.1, passes(810, 900)), ...arm(false, 0.1, passes(90, 100))];
  expect(lessonEffects([...hard, ...easy])).toMatchObject([{ verdict: 'mixed', effect: 0 }]);
});

test('a session scores by its grade, else by how its chain of handoffs ended', () => {
  const after = (previous: string) => ({ type: 'session', agent: 'main', previous });
  const rows = rowsOf({
    first: [outcome('check-failed'), outcome('handoff')],
    graded: [after('first'), { type: 'grade', score: 0.9 }, outcome('stalled')],
    early: [outcome('handoff')],
    middle: [after('early'), outcome('handoff')],
    last: [after('middle'), outcome('stalled'), outcome('passed'), outcome('closed')],
    abandoned: [outcome('closed')],
    nextTask: [after('last'), outcome('budget')],
  });
  expect(contextsOf(rows).map(({ score }) => score)).toEqual([0.9, 0.9, 1, 1, 1, undefined, 0]);
});

test('plots the verdicts, labels observational ones, and merges copied files', async () => {
  const ledger = jsonLines(simulateLedger(1, 2000, 0.5));
  const junk = `${jsonLines(rowsOf({ x: [{ type: 'grade', score: 7 }, { type: 'matched' }] }))}{"v":1,"torn`;
  const project = scratch({ '.kickmux/ledger/a.jsonl': ledger, '.kickmux/ledger/copy.jsonl': ledger + junk });
  const { stdout, stderr } = await project.kickmux(['lesson', 'effect']);
  expect(stdout).toContain('2000 sessions, 2000 with an outcome.\n\nRandomised');
  expect(stdout).toMatch(/^helpful\/0 .* │ *─+●─* +good$/m);
  expect(stdout).toMatch(/^harmful\/0 .* ─*●─+ *│ +harmful$/m);
  expect(stdout).toMatch(/^confounded\/0 .*┼.* mixed$/m);
  expect(stderr).toContain('copy.jsonl: has rows that this version of kickmux cannot read');

  const plain = scratch({ '.kickmux/ledger/a.jsonl': jsonLines(simulateLedger(1, 12, 0)) });
  expect((await plain.kickmux(['lesson', 'effect'])).stdout).toMatch(/Observational.*too little data/s);
});

test('`stats` counts lessons and sessions, and `grade` scores one', async () => {
  const session = [
    { type: 'session', agent: 'main' },
    { type: 'matched', triggers: [['a', 'keyword:all the time']] },
    { type: 'shown', lesson: 'a', holdout: 0, bytes: 2048 },
  ];
  const project = scratch({
    'lessons/a.md': lesson('A', { keywords: ['all the time', 'not once'] }),
    'lessons/b.md': lesson('B', 'b b', { status: 'draft' }),
    'knowledge/lessons/a.md': 'The story.',
    '.kickmux/ledger/all.jsonl': jsonLines(
      rowsOf(Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`s${n}-id`, session]))),
    ),
  });
  const grades = [
    ['main', '80%'],
    ['s1', 'fail'],
    ['s', '1'],
    ['nobody', '1'],
    ['s2', '7'],
  ];
  const results = await Promise.all(grades.map((args) => project.kickmux(['lesson', 'grade', ...args])));
  expect(results.map(({ code }) => code)).toEqual([0, 0, 1, 1, 2]);
  const stats = JSON.parse((await project.kickmux(['lesson', 'stats', '--json'])).stdout);
  expect(stats).toMatchObject({
    byStatus: { active: 1, draft: 1 },
    companions: { written: 1, needed: 2 },
    perSession: { matched: { mean: 1 }, bytes: { median: 2048 } },
    neverFire: [{ lesson: 'a', trigger: 'keyword:not once' }],
    alwaysFire: [{ lesson: 'a', trigger: 'keyword:all the time', sessions: 5 }],
  });
  expect(stats.sessions.map(({ score }) => score)).toEqual([0, undefined, undefined, undefined, 0.8]);
  expect((await project.kickmux(['lesson', 'stats'])).stdout).toMatch(/s5-id +1 +1 +0 +2 KB +graded +0.80/);
});
