import { expect, test } from 'vitest';
import { parseJsonLines } from '../../src/common/json-lines.ts';
import type { JournalEvent } from '../../src/protocol/events.ts';
import { standInProject } from '../support/agents.ts';
import { COMMIT_ALL, shell, succeeds } from '../support/examples.ts';
import { processesWith } from '../support/processes.ts';
import { CLI } from '../support/scratch.ts';

const onTask = (...steps: object[]) => ({ prompt: 'TASK', rules: [{ when: 'TASK', steps }] });
const DONE = { run: 'kickmux done finished' };

test('with no config, a prompt and a command run to done, and events are JSON', async () => {
  const project = standInProject({});
  const command = project.command('main', onTask({ run: 'touch built' }, DONE));
  const flags = ['--json', '--profile', 'claude', '--prompt', 'TASK', '--check', 'test -f built'];
  const events = parseJsonLines<JournalEvent>(await project.ok('run', ...flags, '--', ...command));
  expect(events.map(({ type }) => type)).toEqual(
    expect.arrayContaining(['agent.started', 'message.delivered', 'check.passed', 'agent.done']),
  );
  expect(events.every(({ at }) => Date.parse(at) > 0)).toBe(true);
  expect(project.heard('main')[0]?.text).toContain('# Automode');
  expect(processesWith(project.base)).toEqual([]);
});

test.each([
  ['exits 0', 'true', undefined, 0],
  ['exits 0 with its check passing', 'true', 'true', 0],
  ['exits 0 with its check failing', 'true', 'false', 1],
  ['fails', 'false', undefined, 1],
  ['does not exist', 'no-such-agent', undefined, 1],
])('a program that %s', async (_, command, check, wanted) => {
  const project = standInProject({ main: { command, profile: 'generic', done: { check } } });
  const { code, stderr } = await project.kickmux(['run']);
  expect(code).toBe(wanted);
  expect(stderr).toMatch(wanted ? /^kickmux: main: .*\n$/ : /^$/);
});

test('a blocked agent prints its dialog, ends the run with 3, and nothing is approved', async () => {
  const project = standInProject({ main: onTask({ dialog: 'rm -r precious' }) });
  const { code, stderr } = await project.kickmux(['run']);
  expect(code).toBe(3);
  expect(stderr).toMatch(/main needs a person.*rm -r precious.*Do you want to proceed/s);
  expect(project.choices()).toEqual([]);
});

test('a stalled agent ends the run with 3, once the others are done', async () => {
  const project = standInProject({
    main: { prompt: 'TASK', kick: { idle: '100ms', giveUpAfter: 1 } },
    slow: onTask({ run: 'until grep -q agent.stalled .kickmux/journal/*; do sleep 0.1; done' }, DONE),
  });
  const { code, stdout, stderr } = await project.kickmux(['run']);
  expect(code).toBe(3);
  expect(stdout).toMatch(/slow +done/);
  expect(stderr).toMatch(/^kickmux: main: .*no progress/);
});

test('a timeout exits 124', async () => {
  const project = standInProject({ main: onTask({ hang: true }) });
  expect((await project.kickmux(['run', '--timeout', '1s'])).code).toBe(124);
  expect(processesWith(project.base)).toEqual([]);
});

test('SIGTERM stops a run cleanly', async () => {
  const project = standInProject({ main: onTask({ hang: true }) });
  const { child, finished } = project.start(['run']);
  await project.hears('TASK');
  child.kill('SIGTERM');
  expect((await finished).code).toBe(143);
  expect(project.events('server.stopped', { reason: /SIGTERM/ })).toHaveLength(1);
  expect(processesWith(project.base)).toEqual([]);
});

test('runs that overlap keep their handoffs apart', async () => {
  const meet = 'touch "here-$KICKMUX_RUN"; until [ $(ls here-* | wc -l) = 2 ]; do sleep 0.1; done';
  const rules = [
    { when: 'Handoff from your previous', steps: [DONE] },
    { when: 'TASK', steps: [{ run: meet }, { run: 'kickmux handoff "FROM-$KICKMUX_RUN"' }] },
  ];
  const project = standInProject({ main: { prompt: 'TASK', rules } });
  const outputs = await Promise.all([1, 2].map(() => project.ok('run', '--json')));
  const runs = outputs.map((output) => parseJsonLines<JournalEvent>(output)[0]?.run);
  expect(runs.map((run) => project.timesHeard(`FROM-${run}`))).toEqual([1, 1]);
});

test('a screen that cannot be read ends the run with 3, and is printed', async () => {
  const main = { command: ['sh', '-c', 'echo Press any key; exec cat'], profile: 'generic', kick: { draft: '3s' } };
  const { code, stderr } = await standInProject({ main }).kickmux(['run', '--prompt', 'TASK']);
  expect([code, stderr]).toEqual([3, expect.stringMatching(/main needs a person: no prompt.*\nPress any key/)]);
});

test("a run adds its report to GitHub's step summary", async () => {
  const project = standInProject({
    main: { prompt: 'TASK', rules: [{ when: 'TASK', steps: [{ run: 'kickmux done Yes' }] }] },
  });
  project.write('../summary', 'Earlier steps.\n');
  expect((await project.kickmux(['run'], { env: { GITHUB_STEP_SUMMARY: project.path('../summary') } })).code).toBe(0);
  expect(project.read('../summary')).toMatch(/^Earlier steps\.\n\n## kickmux report.*claimed: Yes/s);
});

test('a done agent that is nudged and breaks the work is not done', async () => {
  const rules = [
    { when: 'TASK', steps: [{ run: 'touch ok; kickmux done' }, { run: 'echo Undo. > .kickmux/nudges/main/late' }] },
    { when: 'Undo', steps: [{ run: 'rm ok' }] },
  ];
  const main = { prompt: 'TASK', rules, done: { check: 'test -f ok' }, kick: { idle: '200ms', giveUpAfter: 1 } };
  const other = {
    command: ['sh', '-c', 'until [ -f ok ]; do sleep 0.1; done; while [ -f ok ]; do sleep 0.1; done'],
    profile: 'generic',
  };
  const project = standInProject({ main, other });
  expect((await project.kickmux(['run'])).code).toBe(3);
  expect(project.events('agent.reopened')).toMatchObject([{ reason: 'it was done, and its check fails now' }]);
  expect(project.timesHeard('The work is not done')).toBe(1);
});

test.each(['', '--json'])("a run's own log in the work tree is no progress %s", async (flag) => {
  const rules = [{ when: '.', steps: [{ run: 'true' }] }];
  const project = standInProject({
    main: { prompt: 'TASK', rules, kick: { idle: '100ms', giveUpAfter: 1 }, budget: { wakeups: 8 } },
  });
  await shell(`node "${CLI}" run ${flag} | tee run.log`, project);
  expect(project.events('agent.stalled')).toMatchObject([{ reason: '4 kicks brought no progress' }]);
});

test('work in a repository inside the repository is progress', async () => {
  const rules = [{ when: '.', steps: [{ run: 'echo more >> lib/src/file' }] }];
  const main = { prompt: 'TASK', rules, kick: { idle: '100ms', giveUpAfter: 1 } };
  const project = standInProject({ main }, { files: { 'lib/src/file': '' } });
  await succeeds(`(cd lib && ${COMMIT_ALL}) && ${COMMIT_ALL}`, project);
  await project.up();
  await project.ok('automode', 'on');
  await project.event('kick.judged', { helped: true }, 2);
});

test("a key in a blocked agent's dialog is not printed", async () => {
  const rules = [{ when: 'TASK', steps: [{ dialog: 'curl -u plain-words-as-a-key' }] }];
  const env = { MY_API_KEY: 'plain-words-as-a-key' };
  const { stdout, stderr } = await standInProject({ main: { prompt: 'TASK', rules } }).kickmux(['run'], { env });
  expect(stderr).toContain('curl -u [redacted]');
  expect(stdout + stderr).not.toContain(env.MY_API_KEY);
});
