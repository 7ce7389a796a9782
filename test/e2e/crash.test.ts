import { appendFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { standInProject } from '../support/agents.ts';
import { REPO } from '../support/scratch.ts';

const INTERRUPTED = 'Your turn was interrupted';
const inLongTurn = { prompt: 'TASK', automode: true, rules: [{ when: 'TASK', steps: [{ hang: true as const }] }] };

/** Lets the test fill the server's disk and move its clock. */
function withFaults(project: ReturnType<typeof standInProject>) {
  project.env.NODE_OPTIONS = `--require ${JSON.stringify(join(REPO, 'test/support/faults.cjs'))}`;
  project.env.FAULTS = project.base;
  return project;
}

test.each(['agent', 'host'])('when the %s is killed, the turn goes on in the same conversation', async (victim) => {
  const project = standInProject({ main: inLongTurn });
  await project.up();
  const { conversation } = await project.hears('TASK');
  await project.event('message.delivered');
  const { host, agents } = await project.status();
  process.kill(victim === 'host' ? host.pid : Number(agents[0]?.pid), 'SIGKILL');
  expect((await project.hears(INTERRUPTED)).conversation).toBe(conversation);
  expect(project.timesHeard('TASK')).toBe(1);
});

test('an agent that dies between paste and Enter takes no other with it', async () => {
  const project = standInProject({ main: inLongTurn, frail: { prompt: 'TASK', quirks: ['exit-after-paste'] } });
  await project.up();
  const before = await project.status();
  await project.event('agent.exited', { agent: 'frail' });
  await project.hears('TASK');
  const after = await project.status();
  expect([after.server.pid, after.agents[0]?.pid]).toEqual([before.server.pid, before.agents[0]?.pid]);
  expect(project.events('server.error')).toEqual([]);
});

test('schedules and a pause outlive the server', async () => {
  const project = standInProject(
    { main: { prompt: 'TASK', skills: ['style'] } },
    { files: { 'skills/style.md': '# Style\n' } },
  );
  await project.up();
  await project.event('message.delivered');
  const refreshAt = async () => (await project.status()).agents[0]?.next.find(({ what }) => what === 'refresh')?.at;
  const due = await project.until('a refresh to be due', refreshAt);
  await project.ok('pause');
  process.kill((await project.status()).server.pid, 'SIGKILL');
  await project.event('server.started', {}, 2);
  expect((await project.status()).server.paused).toBe(true);
  await project.ok('pause', '--off');
  await expect.poll(refreshAt).toBe(due);
});

test('a full disk stops no agent, loses no nudge, and corrupts nothing', async () => {
  const project = withFaults(standInProject({ main: { prompt: 'TASK', automode: true, kick: { idle: '1s' } } }));
  await project.up();
  const { conversation } = await project.hears('TASK');
  await project.event('message.delivered');
  project.write('../disk-full', '');
  project.nudge('main', 'WHILE-FULL');
  expect((await project.kickmux(['send', 'main', 'REFUSED'])).stderr).toContain('is the disk full?');
  await project.hears('Take the next action now');
  const { server } = await project.status();
  process.kill(server.pid, 'SIGKILL');
  rmSync(project.path('../disk-full'));

  await project.until('a new supervisor', () => project.status().catch(() => {}));
  await project.ok('send', 'main', 'AFTERWARDS');
  expect((await project.hears('AFTERWARDS')).conversation).toBe(conversation);
  await project.hears('WHILE-FULL');
  expect(project.timesHeard('WHILE-FULL')).toBe(1);
});

test('a torn last line costs only that line, and a full journal file is followed by a new one', async () => {
  const project = standInProject({ main: { prompt: 'TASK' } });
  await project.up();
  await project.event('message.delivered');
  await project.ok('down');
  const folder = project.path('.kickmux/journal');
  const file = join(folder, readdirSync(folder).at(-1) ?? '');
  appendFileSync(file, '{"at":"20');
  await project.ok('up', '--fresh');
  await project.event('message.delivered', {}, 2);
  expect((await project.ok('log', '--json')).match(/"server\.started"/g)).toHaveLength(2);

  const count = readdirSync(folder).length;
  appendFileSync(file, `${' '.repeat(4 * 1024 * 1024)}\n`);
  await project.ok('send', '--wait', 'main', 'MORE');
  expect(readdirSync(folder).length).toBeGreaterThan(count);
});

test('the oldest journal files go once there are too many', async () => {
  const project = standInProject();
  const names = Array.from({ length: 130 }, (_, part) => `2020-01-01.${String(part).padStart(3, '0')}.v1.jsonl`);
  for (const name of names) project.write(`.kickmux/journal/${name}`, '');
  await project.up();
  expect(readdirSync(project.path('.kickmux/journal')).slice(0, 120)).toEqual(names.slice(10));
});

test.each([
  ['a night of sleep', 9],
  ['a clock that is set back', -9],
])('%s causes no burst of timers, and holds none up', async (_, hours) => {
  const project = withFaults(
    standInProject(
      { main: { prompt: 'TASK', automode: true, skills: ['style'], kick: { idle: '4s' }, budget: { time: '8h' } } },
      { files: { 'skills/style.md': '# Style\n' } },
    ),
  );
  await project.up();
  await project.event('kick.scheduled');
  project.write('../clock-shift', String(hours * 3_600_000));
  await project.until('a timer', () => project.heard().length > 1);
  await project.ok('send', '--wait', 'main', 'LAST');
  expect(project.events('message.queued', { kind: 'refresh' }).length).toBeLessThanOrEqual(hours > 0 ? 1 : 0);
  expect(project.events('message.queued', { kind: /handoff/ })).toEqual([]);
  expect(project.events('agent.stalled')).toEqual([]);
});
