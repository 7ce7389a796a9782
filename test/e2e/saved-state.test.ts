import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive } from '../../src/common/is-alive.ts';
import { standInProject } from '../support/agents.ts';
import { REPO } from '../support/scratch.ts';
import { stateFileOf, stateFolderOf } from '../support/state-files.ts';

const PUBLISH = {
  prompt: 'PUBLISH',
  automode: true,
  done: { check: 'true' },
  rules: [{ when: '.', steps: [{ run: 'kickmux done' }] }],
};
const STUCK = { prompt: 'TASK', automode: true, kick: { idle: '100ms', giveUpAfter: 1 } };
type Project = ReturnType<typeof standInProject>;

const marks = async (project: Project) =>
  Object.fromEntries((await project.status()).agents.map(({ name, mark }) => [name, mark]));
const reboot = async (project: Project) => {
  const { server } = await project.status();
  process.kill(server.pid, 'SIGTERM');
  await project.until('the end', () => !isAlive(server.pid) && project.events('server.stopped').length > 0);
};

test.each([
  ['`down`', (project: Project) => project.ok('down')],
  ['a reboot', reboot],
])('after %s, `up` takes up conversations, added panes, marks and budgets', async (_, stop) => {
  const spender = { prompt: 'TASK', rules: [{ when: 'TASK', steps: [{ cost: 1.5 }] }] };
  const project = standInProject({ main: spender, publish: PUBLISH, stuck: STUCK });
  await project.up();
  await project.ok('add', 'Extra', '--profile', 'claude', '--prompt', 'ADDED', '--', ...project.command('Extra'));
  const { conversation } = await project.hears('ADDED', 'Extra');
  await Promise.all([
    project.event('agent.done'),
    project.event('agent.stalled'),
    project.event('agent.usage', { cost: 1.5 }),
  ]);
  await project.ok('pause');
  await stop(project);
  const heard = ['publish', 'stuck'].map((agent) => project.heard(agent).length);

  expect(await project.up()).toContain('automation is paused');
  await project.ok('pause', '--off');
  await project.ok('send', 'Extra', 'AGAIN');
  expect(await project.hears('AGAIN', 'Extra')).toMatchObject({ conversation });
  expect(await marks(project)).toEqual({ main: null, publish: 'done', stuck: 'stalled', Extra: null });
  expect((await project.status()).agents[0]?.cost).toBe(1.5);
  expect(['publish', 'stuck'].map((agent) => project.heard(agent).length)).toEqual(heard);
});

test('an agent whose prompt has changed starts anew, and with `--fresh` all do', async () => {
  const project = standInProject({ main: { prompt: 'OLD' }, other: { prompt: 'SAME' } });
  await project.up();
  await Promise.all([project.hears('OLD'), project.hears('SAME', 'other')]);
  await project.ok('down');
  project.configure({ main: { prompt: 'NEW' }, other: { prompt: 'SAME' } });
  expect(await project.up()).toBe('started main\nresumed other\n');
  expect((await project.hears('NEW')).text).not.toContain('OLD');
  await project.ok('up', '--fresh');
  await project.until('the task again', () => project.timesHeard('SAME', 'other') === 2);
});

test('a damaged state file is set aside, a newer one is left alone, missing keys get defaults, and the rest go on', async () => {
  const project = standInProject({ sparse: { prompt: 'TASK' }, torn: { prompt: 'TASK' }, newer: {} });
  await project.up();
  const { conversation } = await project.hears('TASK');
  await project.ok('down');
  const { version, state } = JSON.parse(readFileSync(stateFileOf(project, 'sparse'), 'utf8'));
  for (const key of ['spent', 'work', 'rules', 'messages', 'usage', 'automode']) delete state[key];
  delete state.config.budget;
  writeFileSync(stateFileOf(project, 'sparse'), JSON.stringify({ version, state }));
  writeFileSync(stateFileOf(project, 'torn'), '{"version":2,"sta');
  writeFileSync(join(stateFolderOf(project), 'server.json'), '[]');
  const future = '{"version":99,"state":{}}';
  writeFileSync(stateFileOf(project, 'newer'), future);

  const { stdout, stderr } = await project.kickmux(['up']);
  expect(stdout).toBe('started torn\nresumed sparse\n');
  for (const message of [
    /torn\.json: unreadable state .* set aside/,
    /server\.json: unreadable/,
    /newer\.json: saved by a newer kickmux/,
  ])
    expect(stderr).toMatch(message);
  await project.ok('send', 'sparse', 'AGAIN');
  expect(await project.hears('AGAIN')).toMatchObject({ conversation });
  await project.ok('down');
  expect(readFileSync(stateFileOf(project, 'newer'), 'utf8')).toBe(future);
  expect(readdirSync(dirname(stateFileOf(project, 'torn')))).toContainEqual(
    expect.stringMatching(/^torn\.json\.damaged/),
  );
});

test('what release 0.1.0 saved at a shutdown opens whole', async () => {
  const project = standInProject({});
  // Every file that it left, with placeholders for the paths.
  const saved: Record<string, string> = JSON.parse(
    readFileSync(join(REPO, 'test/fixtures/release-0.1.0.json'), 'utf8'),
  );
  const fill = (text: string) =>
    text
      .replaceAll('@STATE@', relative(project.base, stateFolderOf(project)))
      .replaceAll('@BASE@', project.base)
      .replaceAll('@DASHED_ROOT@', project.root.replace(/[^a-zA-Z0-9]/g, '-'))
      .replaceAll('@REPO@/', REPO)
      .replaceAll('@NODE@', process.execPath);
  for (const [name, text] of Object.entries(saved)) {
    const file = join(project.base, fill(name));
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, fill(text));
  }
  const { conversation } = await project.hears('LONG-TASK', 'main');

  expect((await project.kickmux(['up'])).stderr).toBe('');
  expect(await project.hears('Your turn was interrupted', 'main')).toMatchObject({ conversation });
  expect(await project.hears('WAITING-MESSAGE', 'main')).toMatchObject({ conversation });
  expect(await marks(project)).toEqual({ main: null, publish: 'done', stuck: 'stalled', Extra: null });
  expect((await project.status()).agents[0]).toMatchObject({ cost: 1.5, task: 'LONG-TASK' });
  expect(project.timesHeard('PUBLISH', 'publish')).toBe(1);
  expect(existsSync(stateFileOf(project, 'Extra'))).toBe(false);
  expect(await project.ok('log', '--json')).toContain('1 kick brought no progress');
  expect(JSON.parse(await project.ok('lesson', 'stats', '--json')).sessions).toHaveLength(4);
});
