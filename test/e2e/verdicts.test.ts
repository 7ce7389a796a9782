import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { standInProject } from '../support/agents.ts';
import { atEnd } from '../support/cleanup.ts';
import { succeeds } from '../support/examples.ts';
import { stateFileOf } from '../support/state-files.ts';

// "Checked", "progress" and "done" are true, and no turn escapes its budget.

const DONE = { run: 'kickmux done finished' };
const QUICK = { idle: '200ms', giveUpAfter: 1 };
const onTask = (...steps: object[]) => ({ when: 'TASK', times: 1, steps });
const always = (...steps: object[]) => ({ when: '.', steps });
const project = (main: object, files: Record<string, string> = { work: 'ok' }) =>
  standInProject({ main: { prompt: 'TASK', automode: true, kick: QUICK, ...main } }, { files });

/** Passes on what it read at its start, but ends only once the file has been broken. */
const SLOW_CHECK = 'grep -q ok work && touch ../checking && until grep -q bad work; do sleep 0.1; done';
const BREAK_DURING_CHECK = 'until [ -e ../checking ]; do sleep 0.1; done; echo bad > work';

test.each([
  ['while its check runs', SLOW_CHECK, [{ run: 'kickmux done > /dev/null 2>&1 &' }, { run: BREAK_DURING_CHECK }]],
  [
    'from the background while its check runs',
    SLOW_CHECK,
    [{ run: `(${BREAK_DURING_CHECK}) > /dev/null 2>&1 &` }, DONE],
  ],
  ['after it is done, in the same turn', 'grep -q ok work', [DONE, { run: 'echo bad > work' }]],
])('an agent that breaks its work %s is not done', async (_, check, steps) => {
  const { code } = await project({ done: { check }, rules: [onTask(...steps)] }).kickmux(['run']);
  expect(code).toBe(3);
});

test('what a process writes as the run ends it is checked too', async () => {
  const job = "(trap 'echo bad > work; exit' TERM HUP; while :; do sleep 0.1; done) > /dev/null 2>&1 &";
  const run = project({ done: { check: 'grep -q ok work' }, rules: [onTask({ run: job }, DONE)] });
  expect(await run.kickmux(['run'])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('changed after it was done'),
  });
});

test.each([
  ['a report', 'date +%N > junit.xml', 1],
  ['a file of any name', 'date +%N > stamp', 2],
])('a check that writes %s passes, and done names the tree', async (_, check, runs) => {
  const run = project({ done: { check }, rules: [onTask(DONE)] });
  await run.ok('run');
  expect(run.events('check.started')).toHaveLength(runs);
  expect(run.events('agent.done')).toMatchObject([{ tree: expect.stringMatching(/^[0-9a-f]{16}$/) }]);
});

test("done does not outlive somebody else's breaking change, and no agent is woken to edit under their hands", async () => {
  const night = project({ done: { check: 'grep -q ok work' }, rules: [onTask(DONE)] });
  await night.up();
  await night.event('agent.done');
  await night.state('idle');
  night.write('work', 'bad');
  await night.event('agent.stalled', { reason: /changed after it was done/ });
  expect(night.heard()).toHaveLength(1);
});

test.each([
  ['changes', 'echo true > test/check.sh'],
  ['deletes', 'rm test/case'],
])('an agent that %s a protected file is done only once it has put it back', async (_, cheat) => {
  const mend = { run: 'printf "test -f built" > test/check.sh; printf x > test/case; touch built test/new' };
  const run = project(
    {
      done: { check: 'sh test/check.sh', protect: ['test/**'] },
      rules: [onTask({ run: cheat }, DONE), { when: 'has protected these files', steps: [mend, DONE] }],
    },
    { 'test/check.sh': 'test -f built', 'test/case': 'x' },
  );
  await run.ok('run');
  expect(run.events('check.failed')).toMatchObject([{ reason: expect.stringContaining('1 protected file') }]);
});

test.each([['claude'], ['generic']])(
  'a %s program that exits 0 before it gets its task is not done',
  async (profile) => {
    const words = ['run', '--prompt', 'x', '--profile', profile, '--', 'true'];
    expect(await standInProject({}).kickmux(words)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('before it got'),
    });
  },
);

test('an agent that is ended from outside and exits 0 is resumed, and is not done', async () => {
  const night = project({ rules: [onTask({ hang: true })] });
  await night.up();
  await night.event('message.delivered');
  process.kill(Number((await night.status()).agents[0]?.pid), 'SIGTERM');
  await night.hears('Your turn was interrupted');
  expect([night.events('agent.exited')[0]?.code, night.events('agent.done')]).toEqual([0, []]);
});

test.each([
  [
    "its check's report",
    { done: { check: 'date +%N > results; exit 1' }, rules: [{ when: 'TASK|Your turn ended', steps: [DONE] }] },
  ],
  ['its own test log', { rules: [always({ run: 'date +%N > test.log' })] }],
  ['touching a file', { rules: [always({ run: 'touch work' })] }],
  [
    'editing in circles',
    { rules: [always({ run: 'if grep -q ok work; then printf no; else printf ok; fi > ../next; cp ../next work' })] },
  ],
])('%s is no progress', async (_, main) => {
  const run = project(main);
  expect(await run.kickmux(['run'])).toMatchObject({ code: 3, stderr: expect.stringContaining('brought no progress') });
});

test.each([
  ["a server's output", 'while :; do date +%N; sleep 0.02; done > server.txt'],
  ["somebody else's edits", 'while :; do date +%N > work; sleep 0.02; done'],
])('%s beside a stuck agent is no progress', async (_, script) => {
  const run = project({ rules: [always({ run: 'true' })] });
  const neighbour = spawn('sh', ['-c', script], { cwd: run.root, stdio: 'ignore' });
  atEnd(() => neighbour.kill());
  expect(await run.kickmux(['run'])).toMatchObject({ code: 3, stderr: expect.stringContaining('brought no progress') });
});

test('the same call with the same result is told once, then interrupted, then stalled', async () => {
  const run = project({ rules: [always({ repeat: 1000, steps: [{ run: 'ls' }] })] });
  expect(await run.kickmux(['run'])).toMatchObject({ code: 3, stderr: expect.stringContaining('in a loop') });
  expect(run.events().flatMap(({ type }) => (/^loop|stalled/.test(type) ? type : []))).toEqual([
    'loop.told',
    'loop.interrupted',
    'agent.stalled',
  ]);
  expect(run.heard().find(({ text }) => text.includes('with the same result'))).toMatchObject({ via: 'hook' });
});

test.each([
  ['waiting on a build', [{ run: 'sleep 0.01' }, { run: 'cat work' }]],
  ['editing one file many times', [{ run: 'echo more >> work' }]],
])('%s is no loop', async (_, steps) => {
  const run = project({ rules: [onTask({ repeat: 15, steps }, DONE)] });
  await run.ok('run');
  expect(run.events('loop.told')).toEqual([]);
});

const spending = Array.from({ length: 200 }, (_, step) => [{ cost: step / 4 }, { run: `echo ${step}` }]).flat();

test.each([['done'], ['paused']])('a turn of an agent that is %s is under its budget', async (mark) => {
  const rules = [{ when: 'MORE', times: 1, steps: spending }, onTask(...(mark === 'done' ? [DONE] : []))];
  const night = project({ budget: { cost: 2 }, kick: {}, rules });
  await night.up();
  await night.event(mark === 'done' ? 'agent.done' : 'kick.scheduled');
  if (mark === 'done') night.nudge('main', 'MORE');
  else await night.ok('pause').then(() => night.ok('send', 'main', 'MORE'));
  await night.event('budget.spent');
  expect((await night.status()).agents[0]?.cost).toBeLessThan(4);
});

test('a real edit among 50,000 files that git does not ignore is progress', async () => {
  const night = project({ rules: [always({ run: 'date +%N > work' })] });
  await succeeds('git init -q && mkdir many && cd many && seq 50000 | xargs touch', night);
  await night.up();
  await night.event('kick.judged', { helped: true }, 2);
});

test('budget.tokens stops an agent', async () => {
  const steps = Array.from({ length: 50 }, (_, step) => [{ context: 30 }, { run: `echo ${step}` }]).flat();
  const run = project({ budget: { tokens: '100k' }, rules: [always(...steps)] });
  expect(await run.kickmux(['run'])).toMatchObject({ code: 3, stderr: expect.stringContaining('of 100,000 tokens') });
});

test('a protected file that is no part of the tree cannot be changed after done', async () => {
  const rules = [onTask(DONE, { run: 'echo bad > .ci/spec' })];
  const run = project({ done: { protect: '.ci/spec' }, rules }, { '.ci/spec': 'ok' });
  expect((await run.kickmux(['run'])).code).toBe(3);
});

test('a run ends although an agent with no check goes on editing after it is done', async () => {
  const looks = { repeat: 3, steps: [{ run: 'ls' }] };
  const run = project({ rules: [{ when: 'Your turn ended', steps: [DONE, { run: 'echo more > work' }, looks] }] });
  expect((await run.kickmux(['run'])).code).toBe(0);
});

test('a claim does not cover what the person asks for while its check runs', async () => {
  const check = 'until [ -e ../go ]; do sleep 0.1; done';
  const night = project({ done: { check }, rules: [onTask({ run: 'kickmux done > /dev/null 2>&1 &' })] });
  await night.up();
  await night.event('check.started');
  await night.ok('send', '--wait', 'main', '--task', 'Another job');
  const kicks = night.timesHeard('Your turn ended');
  night.write('../go', '');
  await night.event('check.passed');
  await night.until('another kick', () => night.timesHeard('Your turn ended') > kicks);
  expect([night.events('check.passed').length, night.events('agent.done')]).toEqual([1, []]);
});

test('the time that a dialog waits for the person is not counted', async () => {
  const night = standInProject({
    main: {
      prompt: 'TASK',
      automode: true,
      budget: { time: '20s' },
      declineAfter: false,
      rules: [onTask({ dialog: 'true' })],
    },
  });
  await night.up();
  await night.state('blocked');
  const counted = () => JSON.parse(readFileSync(stateFileOf(night, 'main'), 'utf8')).state.spent;
  await night.event('agent.attention');
  expect(counted()).toMatchObject({ countingSince: null, time: expect.toSatisfy((time) => time > 0 && time < 20_000) });
});
