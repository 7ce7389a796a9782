import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive } from '../../src/common/is-alive.ts';
import { NEEDS_NEW_HOST } from '../../src/protocol/link.ts';
import { PROTOCOL_VERSION } from '../../src/protocol/methods.ts';
import { takeSeat } from '../agents/rig/seat.ts';
import { standInProject } from '../support/agents.ts';
import { modelApi } from '../support/model-api.ts';
import { REPO } from '../support/scratch.ts';
import { openTerminal } from '../support/terminal.ts';

type Project = ReturnType<typeof standInProject>;

const LONG_COMMAND = 'touch ../began; until [ -e ../go ]; do sleep 0.05; done';
const inLongCommand = {
  prompt: 'TASK',
  rules: [{ when: 'TASK', steps: [{ run: LONG_COMMAND }, { say: 'FINISHED' }] }],
};
const begun = (project: Project) => project.until('the command', () => readdirSync(project.base).includes('began'));
const shows = (project: Project, text: string, agent = 'main') =>
  project.until(text, async () => (await project.kickmux(['capture', agent])).stdout.includes(text));

async function kill(project: Project, victim: 'server' | 'host') {
  const starts = project.events('server.started').length;
  process.kill((await project.status())[victim].pid, 'SIGKILL');
  await project.event('server.started', {}, starts + 1);
}

test('a running command and its viewer outlive the supervisor', async () => {
  const project = standInProject({ main: inLongCommand });
  const viewer = openTerminal(project);
  await begun(project);
  const before = await project.status();
  await kill(project, 'server');
  await project.ok('send', 'main', 'RIDES');
  project.write('../go', '');

  await viewer.sees('● FINISHED');
  await viewer.sees('idle');
  expect(await project.hears('RIDES')).toMatchObject({ via: 'hook' });
  const after = await project.status();
  expect([after.host.pid, after.agents[0]?.pid]).toEqual([before.host.pid, before.agents[0]?.pid]);
  expect(after.server.pid).not.toBe(before.server.pid);
  expect(viewer.output()).not.toContain('the server is gone');
  expect(project.events('agent.started')).toHaveLength(1);
});

test('keys echo while the supervisor is stuck, and its successor hears of an exit in between', async () => {
  const project = standInProject({ main: { command: ['sh', '-c', 'read line; exit 7'], profile: 'generic' } });
  const viewer = openTerminal(project);
  await viewer.sees('╭ main');
  const { server, agents } = await project.status();
  process.kill(server.pid, 'SIGSTOP');
  try {
    viewer.type('still here\r');
    await viewer.sees('│still here');
    await project.until('the exit', () => !isAlive(Number(agents[0]?.pid)));
  } finally {
    process.kill(server.pid, 'SIGKILL');
  }
  await project.event('agent.exited', { code: 7 });
});

test('a message that is pasted when the supervisor dies is submitted by the next one, once', async () => {
  const project = standInProject({ main: { quirks: ['dialog-after-paste'] } });
  await project.up();
  const seat = await takeSeat(project);
  await project.ok('send', 'main', 'HALFWAY');
  await project.event('message.held', { reason: /typed but not submitted/ });
  await kill(project, 'server');
  await project.event('agent.state', { state: 'blocked' }, 2);
  expect(project.choices()).toEqual([]);
  seat.press('\x1b');
  await project.event('message.delivered', { kind: 'send' });
  expect([project.choices(), project.timesHeard('HALFWAY')]).toEqual([['Esc'], 1]);
});

test.each(['server', 'host'] as const)('SIGTERM to the %s stops everything', async (victim) => {
  const project = standInProject({ main: inLongCommand });
  await project.up();
  await begun(project);
  const status = await project.status();
  process.kill(status[victim].pid, 'SIGTERM');
  await project.until(
    'the end',
    () => ![status.server.pid, status.host.pid, Number(status.agents[0]?.pid)].some(isAlive),
  );
  expect(project.events('server.stopped')).toHaveLength(1);
});

test('each agent keeps its own environment, which no file holds', async () => {
  const tell = ['sh', '-c', 'echo "pid $$ has $KEY/$PASSWORD."; exec cat'];
  const project = standInProject({ a: { command: tell, profile: 'generic' } });
  const [first, second] = [{ KEY: 'key-of-a' }, { KEY: 'key-of-b', PASSWORD: 'password-of-b' }];
  const has = async (agent: string, text: string) => {
    const pidOf = async () => (await project.status()).agents.find(({ name }) => name === agent)?.pid;
    await project.until(`${agent} to have ${text}`, async () =>
      (await project.ok('capture', agent)).includes(`pid ${await pidOf()} has ${text}.`),
    );
  };
  const restart = async (agent: string, env: Record<string, string>) => {
    const starts = project.events('agent.started', { agent }).length;
    await project.kickmux(['restart', '--now', agent], { env });
    await project.event('agent.started', { agent }, starts + 1);
  };
  await project.kickmux(['up'], { env: first });
  await project.kickmux(['add', 'b', '--', ...tell], { env: second });
  await kill(project, 'server');
  await Promise.all([restart('a', second), restart('b', first)]);
  await Promise.all([has('a', 'key-of-a/'), has('b', 'key-of-b/password-of-b')]);

  await kill(project, 'host');
  await has('a', 'key-of-a/');
  expect((await project.status()).agents[1]).toMatchObject({
    state: 'exited',
    reason: expect.stringContaining('kickmux restart b'),
  });
  await project.ok('down');
  const { stdout } = await project.kickmux(['up'], { env: { KEY: 'new-key' } });
  expect(stdout).toMatch(/b waits: the environment .* `kickmux restart b`/);
  await restart('b', second);
  await Promise.all([has('a', 'new-key/'), has('b', 'key-of-b/password-of-b')]);
  expect(spawnSync('grep', ['-rlE', 'key-of-|password-of', project.base], { encoding: 'utf8' }).stdout).toBe('');
});

test("the server's tuning of its allocator reaches no agent, and the person's own does", async () => {
  const tell = { command: ['sh', '-c', 'echo "tuned [$GLIBC_TUNABLES]"; exec cat'], profile: 'generic' };
  const project = standInProject({ main: tell });
  await project.up();
  await kill(project, 'host');
  await project.event('agent.started', {}, 2);
  await shows(project, 'tuned []');
  await project.ok('down');
  await project.kickmux(['up'], { env: { GLIBC_TUNABLES: 'glibc.malloc.top_pad=1' } });
  await shows(project, 'tuned [glibc.malloc.top_pad=1]');
});

test('`up` right after the socket is cleaned away starts no second server', async () => {
  const project = standInProject();
  await project.up();
  rmSync(join(project.base, `kickmux-${process.getuid?.()}`), { recursive: true });
  expect(await project.up()).toBe('already running\n');
  expect([project.events('server.started').length, project.events('agent.started').length]).toEqual([1, 1]);
});

test('a replaced package breaks nothing, and `reload` moves to it in mid-turn', async () => {
  const api = await modelApi();
  const tabs = { gpt: { openai: { model: 'gpt-5', baseUrl: api.baseUrl } } };
  const project = standInProject({ main: inLongCommand }, { config: { tabs } });
  project.env.OPENAI_API_KEY = 'made-up';
  const installed = join(project.base, 'package');
  const install = () => {
    for (const part of ['dist', 'package.json', 'src/clis'])
      cpSync(join(REPO, part), join(installed, part), {
        recursive: true,
        filter: (path) => !/\.(map|ts)$|compiled$/.test(path),
      });
    symlinkSync(join(REPO, 'node_modules'), join(installed, 'node_modules'));
  };
  const installedKickmux = (...args: string[]) =>
    spawnSync(process.execPath, [join(installed, 'dist/quick.cjs'), ...args], {
      cwd: project.root,
      env: project.env,
      encoding: 'utf8',
    }).stdout;
  install();
  installedKickmux('up');
  await begun(project);
  expect(installedKickmux('reload')).toBe('reloaded\n');
  const before = await project.status();

  rmSync(installed, { recursive: true });
  await project.ok('ask', 'A question');
  await project.event('tab.answered');
  install();
  expect(installedKickmux('reload')).toMatch(/^upgraded to kickmux .*\nreloaded\n$/);
  await project.event('server.started', { reason: 'after an upgrade' });
  project.write('../go', '');
  await shows(project, '● FINISHED');
  const after = await project.status();
  expect([after.host.pid, after.agents[0]?.pid]).toEqual([before.host.pid, before.agents[0]?.pid]);
});

test('a new supervisor that does not start leaves the agents with the old one', async () => {
  const project = standInProject({ main: { command: ['cat'], profile: 'generic' } });
  await project.up();
  const { agents } = await project.status();
  const peer = await project.connect();
  await peer.call('upgrade', { command: ['false'], stamp: 'broken' });
  await expect(peer.call('status', null)).rejects.toThrow('the new kickmux did not start');
  expect((await project.status()).agents[0]?.pid).toBe(agents[0]?.pid);
});

test('a host that is too old for the new supervisor is replaced, and its agents are resumed', async () => {
  const project = standInProject();
  await project.up();
  await project.ok('send', '--wait', 'main', 'REMEMBER');
  const before = await project.status();
  const peer = await project.connect();
  await peer.call('upgrade', { command: ['sh', '-c', `exit ${NEEDS_NEW_HOST}`], stamp: 'newer' });
  await project.event('agent.started', {}, 2);
  await project.ok('send', 'main', 'AGAIN');
  expect((await project.hears('AGAIN')).conversation).toBe((await project.hears('REMEMBER')).conversation);
  expect((await project.status()).host.pid).not.toBe(before.host.pid);
  expect(isAlive(Number(before.agents[0]?.pid))).toBe(false);
});

test('an agent in a tiny pane keeps a terminal that it can work in', async () => {
  const project = standInProject({
    main: { rules: [{ when: 'SIZE', steps: [{ run: 'stty size < /dev/tty > ../size' }, { say: 'Measured.' }] }] },
  });
  await project.up();
  await takeSeat(project, 'main', { cols: 20, rows: 3 });
  await project.ok('restart', '--now', 'main');
  await project.event('agent.started', {}, 2);
  await project.ok('send', '--wait', 'main', 'SIZE');
  await shows(project, '● Measured.');
  expect(project.read('../size')).toBe('16 60\n');
});

test('a client in a pane cannot press keys', async () => {
  const project = standInProject({ main: { command: ['cat'], profile: 'generic' } });
  await project.up();
  const [person, agent] = [await takeSeat(project), await takeSeat(project)];
  await agent.peer.call('hello', { protocol: PROTOCOL_VERSION, pane: 'main' });
  agent.press('theirs');
  await agent.screen();
  person.press('mine');
  await expect.poll(person.screen).toBe('mine');
});
