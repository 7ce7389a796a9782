import { spawn } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive } from '../../src/common/is-alive.ts';
import { standInProject } from '../support/agents.ts';
import { atEnd } from '../support/cleanup.ts';
import { processesWith } from '../support/processes.ts';
import { drive } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';

const runtimeFiles = ({ base }: { base: string }, ending: string) => {
  const folder = join(base, `kickmux-${process.getuid?.()}`);
  return readdirSync(folder).flatMap((name) => (name.endsWith(ending) ? join(folder, name) : []));
};

test('commands that race start one server and one agent, on a socket that only its user can open', async () => {
  const project = standInProject({ main: { prompt: 'TASK' } });
  await Promise.all([1, 2, 3, 4].map(() => project.up()));
  await project.hears('TASK');
  expect(project.events('server.started')).toHaveLength(1);
  expect(project.events('agent.started')).toHaveLength(1);
  const [socket = ''] = runtimeFiles(project, '.sock');
  expect([socket, join(socket, '..'), project.path('.kickmux')].map((path) => statSync(path).mode & 0o077)).toEqual([
    0, 0, 0,
  ]);
});

test('`down` ends every process, even in a session of its own, and no bystander', async () => {
  const project = standInProject({});
  const pidFile = join(project.base, 'grandchild');
  project.configure({
    main: { prompt: 'TASK', quirks: [`grandchild=${pidFile}`] },
    stubborn: { command: ['sh', '-c', `trap '' HUP TERM; while :; do sleep 1; done # ${project.base}`] },
  });
  const bystander = spawn('sleep', ['3600'], { cwd: project.root, stdio: 'ignore' });
  atEnd(() => bystander.kill());
  await project.up();
  await project.hears('TASK', 'main');
  await project.ok('down');
  expect(processesWith(project.base)).toEqual([]);
  await expect.poll(() => isAlive(Number(readFileSync(pidFile, 'utf8')))).toBe(false);
  expect(isAlive(Number(bystander.pid))).toBe(true);
  expect(runtimeFiles(project, '')).toEqual([]);
});

test('looking starts nothing', async () => {
  const project = standInProject();
  for (const command of ['status', 'capture', 'kick', 'log', 'down']) await project.kickmux([command]);
  expect(project.events()).toEqual([]);
});

test('a stale socket gets one line, and `up` then resumes the conversation', async () => {
  const project = standInProject({ main: { prompt: 'TASK' } });
  await project.up();
  const { conversation } = await project.hears('TASK');
  const { host } = await project.status();
  const keeper = Number(readFileSync(runtimeFiles(project, '.pid')[0] ?? '', 'utf8'));
  for (const pid of [keeper, host.pid]) process.kill(pid, 'SIGKILL');

  const { code, stderr } = await project.kickmux(['capture']);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^kickmux: .*stale socket, .*\.sock; start it with `kickmux up`\n$/);
  expect(await project.up()).toContain('resumed main');
  await project.ok('send', 'main', 'AGAIN');
  expect((await project.hears('AGAIN')).conversation).toBe(conversation);
  expect(project.timesHeard('TASK')).toBe(1);
});

test('agents that cannot start get one line each, and do not stop the others', async () => {
  const project = standInProject({
    main: { prompt: 'TASK' },
    lost: { command: 'no-such-agent --flag' },
    homeless: { cwd: 'nowhere' },
  });
  const { code, stdout, stderr } = await project.kickmux(['up']);
  expect([code, stdout]).toEqual([1, 'started main\n']);
  expect(stderr.trimEnd().split('\n').sort()).toEqual([
    `kickmux: homeless: cannot start: no such folder: ${project.path('nowhere')}`,
    'kickmux: lost: cannot start: no such program: no-such-agent (not on PATH)',
  ]);
  await project.hears('TASK');
});

test('if nothing can start, no server is left', async () => {
  const project = standInProject({ main: { command: 'no-such-agent' } });
  expect((await project.kickmux(['up'])).code).toBe(1);
  await expect.poll(() => processesWith(project.base)).toEqual([]);
});

test('the config is read only on `reload`, and a wrong one changes nothing', async () => {
  const project = standInProject({ main: { prompt: 'TASK' }, old: {} });
  await project.up();
  const names = async () => (await project.status()).agents.map(({ name }) => name);
  const before = await project.status();
  project.write('kickmux.yaml', 'agents:\n  main:\n    comand: x\n');
  expect((await project.kickmux(['reload'])).code).toBe(2);

  // The server that comes back uses the config that it last accepted.
  process.kill(before.server.pid, 'SIGKILL');
  await project.event('server.started', {}, 2);
  expect(await names()).toEqual(['main', 'old']);
  const pid = (await project.status()).agents[0]?.pid;

  project.configure({ main: { prompt: 'TASK' }, fresh: { prompt: 'NEW' } });
  await project.ok('reload');
  await project.hears('NEW', 'fresh');
  expect(await names()).toEqual(['main', 'fresh']);
  expect((await project.status()).agents[0]?.pid).toBe(pid);
});

test('a message that was accepted before `down` arrives after the next `up`', async () => {
  const project = standInProject({ main: { quirks: ['menu'] } });
  await project.up();
  await project.ok('send', 'main', 'KEPT');
  await project.ok('down');
  project.configure({ main: {} });
  await project.up();
  await project.hears('KEPT');
});

test('a project with spaces and CJK in a path longer than a socket allows works from a subfolder', async () => {
  const project = drive(scratch({ 'sub/file': '' }, `我的 项目/${'long '.repeat(40)}end`));
  atEnd(project.down);
  await project.ok('add', '助手', '--', 'sh', '-c', 'pwd | tail -c 9; sleep 600');
  const capture = async () => (await project.kickmux(['capture'], { cwd: project.path('sub') })).stdout;
  await expect.poll(capture).toContain('long end');
});

test('SIGTERM, as at shutdown, ends every process; `up` then resumes the turn, and `up --fresh` forgets it', async () => {
  const project = standInProject({ main: { prompt: 'TASK', rules: [{ when: 'TASK', steps: [{ hang: true }] }] } });
  const terminate = async () => {
    const { server, agents } = await project.status();
    process.kill(server.pid, 'SIGTERM');
    await project.until('the end', () => ![server.pid, Number(agents[0]?.pid)].some(isAlive));
  };
  await project.up();
  const { conversation } = await project.hears('TASK');
  await terminate();
  expect(await project.up()).toBe('resumed main\n');
  expect(await project.hears('Your turn was interrupted')).toMatchObject({ conversation });
  await terminate();
  expect(await project.ok('up', '--fresh')).toBe('started main\n');
});

test('the socket and `.kickmux/` come back after they are deleted', async () => {
  const clean = 'rm -rf .kickmux; until [ -d .kickmux/handoff ]; do sleep 0.1; done; rm -rf .kickmux; kickmux done';
  const project = standInProject({ main: { prompt: 'TASK', rules: [{ when: 'TASK', steps: [{ run: clean }] }] } });
  await project.up();
  rmSync(join(runtimeFiles(project, '.sock')[0] ?? '', '..'), { recursive: true });
  await project.until('a done agent', async () => (await project.status().catch(() => {}))?.agents[0]?.mark === 'done');
});

test('an ordinary start and stop leave nothing in the server log', async () => {
  const project = standInProject();
  await project.up();
  await project.ok('down');
  const states = join(project.home, '.local/state/kickmux');
  expect(readFileSync(join(states, readdirSync(states)[0] ?? '', 'server.log'), 'utf8')).toBe('');
});

test("`send` with only an agent's name sends nothing", async () => {
  const project = standInProject();
  await project.up();
  expect(await project.kickmux(['send', 'main'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no message'),
  });
});

test('the end of a pause does not clear a stall', async () => {
  const project = standInProject({ main: { prompt: 'TASK', automode: true, kick: { idle: '100ms', giveUpAfter: 1 } } });
  await project.up();
  await project.event('agent.stalled');
  await project.ok('pause');
  await project.ok('pause', '--off');
  expect((await project.status()).agents[0]?.mark).toBe('stalled');
});
