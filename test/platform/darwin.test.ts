// No Mac has run these. Its tools are scripts that answer in the formats of ps(1), caffeinate(8), pbcopy(1) and osascript(1).
import { spawn } from 'node:child_process';
import { existsSync, statSync, symlinkSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { isAlive } from '../../src/common/is-alive.ts';
import { darwin } from '../../src/platform/darwin.ts';
import { Desktop } from '../../src/platform/desktop.ts';
import { lastingNodePath } from '../../src/platform/node-path.ts';
import { endProcesses, runningCommands } from '../../src/platform/process-tree.ts';
import { standInProject } from '../support/agents.ts';
import { atEnd } from '../support/cleanup.ts';
import { scratch } from '../support/scratch.ts';

afterEach(() => vi.unstubAllEnvs());

/** A machine whose tools write down their arguments and their input. */
function mac(env: Record<string, string> = {}) {
  const project = scratch();
  for (const tool of ['caffeinate', 'pbcopy', 'osascript']) {
    const record = `printf '%s\\n' "$@" >args; echo "$LC_ALL" >locale; touch started; cat >input; touch ended`;
    project.write(`bin/${tool}`, `#!/bin/sh\ncd '${project.root}'\n${record}\n`, 0o755);
  }
  const PATH = `${project.path('bin')}:${project.env.PATH}`;
  const has = (file: string) => expect.poll(() => existsSync(project.path(file))).toBe(true);
  return { ...project, PATH, has, desktop: new Desktop(darwin, { PATH, ...env }) };
}

test('a launch ends with the orphans whose environment ps hides, and nothing else does', async () => {
  const machine = mac();
  const [leader, sameTerminal, sameGroup, daemon, daemonsChild, stranger, otherLaunch] = Array.from(
    { length: 7 },
    () => {
      const child = spawn('sleep', ['600']);
      atEnd(() => void child.kill());
      return child.pid as number;
    },
  );
  const rows = [
    `${leader} 900 ${leader} ttys003  Ss+  node /opt/homebrew/bin/claude TERM=xterm KICKMUX_LAUNCH=abc`,
    `${sameTerminal}     1 99998 ttys003  SN   /bin/sleep 600`,
    `${sameGroup}     1 ${leader} ??       S    /usr/bin/tail -f build.log`,
    `${daemon}     1 ${daemon} ??       Ss   node server.js KICKMUX_LAUNCH=abc TOKEN=secret`,
    `${daemonsChild}     1 ${daemon} ??       S    /usr/bin/make all`,
    `${stranger}     1 ${stranger} ??       Ss   /usr/libexec/logd`,
    `${otherLaunch} 900 ${otherLaunch} ttys004  Ss+  codex KICKMUX_LAUNCH=abcd`,
  ];
  machine.write('listing', `${rows.join('\n')}\n`);
  const stillLive = `while read -r pid rest; do kill -0 $pid 2>/dev/null && printf '%5s %s\\n' $pid "$rest"; done`;
  machine.write('bin/ps', `#!/bin/sh\n${stillLive} <'${machine.path('listing')}'\nexit 0\n`, 0o755);
  vi.stubEnv('PATH', machine.PATH);

  const tree = { marker: 'abc', leader };
  expect(runningCommands(tree, darwin)).toEqual([
    '/bin/sleep 600',
    '/usr/bin/tail -f build.log',
    'node server.js',
    '/usr/bin/make all',
  ]);
  await endProcesses(tree, darwin);
  expect(rows.map((row) => Number.parseInt(row, 10)).filter(isAlive)).toEqual([stranger, otherLaunch]);
});

// The listing has the columns, escapes and placeholders of print.c in Apple's adv_cmds.
test('a listing gives sessions and markers, and passes over only the dead', async () => {
  const machine = mac();
  machine.write('bin/ps', `#!/bin/sh\ncat '${import.meta.dirname}/ps-listing.txt'\n`, 0o755);
  vi.stubEnv('PATH', machine.PATH);
  const listing = await darwin.listProcesses();
  expect(listing.map(({ pid, session, marker, command }) => [pid, session, marker, command()])).toEqual([
    [1, undefined, undefined, '/sbin/launchd'],
    [412, undefined, undefined, '/usr/sbin/coreaudiod'],
    [2057, 2057, undefined, 'login -pf you'],
    [2058, 2057, undefined, '-zsh'],
    [48417, 48417, 'abc', 'claude --permission-mode acceptEdits'],
    [48436, undefined, 'abc', String.raw`/bin/zsh -c make\012make test`],
    [48441, 48417, undefined, '(git)'],
    [48450, 48417, undefined, '/usr/bin/vi notes.txt'],
  ]);
});

// The fields are those of "Output for other programs" in lsof(8).
test('a file that is open for writing is found, whatever lsof makes of its name', async () => {
  const machine = mac();
  const paths = ['caf\u00e9.log', 'read.log', 'closed.log'].map((name) => {
    machine.write(name, '');
    return machine.path(name);
  });
  const [written, read] = paths.map((path) => statSync(path, { bigint: true }).ino);
  const fields = `p501 f1 aw i${written} p502 f3 ar i${read}`;
  machine.write('bin/lsof', `#!/bin/sh\n[ "$1" = -Fai ] && printf '%s\\n' ${fields}\nexit 1\n`, 0o755);
  vi.stubEnv('PATH', machine.PATH);
  expect(await darwin.filesBeingWritten(paths)).toEqual(paths.slice(0, 1));
});

test('caffeinate runs until the hold is given up', async () => {
  const machine = mac();
  {
    using _hold = machine.desktop.stayAwake();
    await machine.has('started');
    expect(machine.read('args')).toBe('-i\n-s\ncat\n');
    expect(existsSync(machine.path('ended'))).toBe(false);
  }
  await machine.has('ended');
});

test('a copy reaches pbcopy as UTF-8', async () => {
  const machine = mac({ TERM_PROGRAM: 'Apple_Terminal' });
  machine.desktop.copy(Buffer.from('naïve 你好\n'));
  await machine.has('ended');
  expect([machine.read('input'), machine.read('locale')]).toEqual(['naïve 你好\n', 'en_US.UTF-8\n']);
});

test('a notification is data to osascript, and is left to a terminal that has its own or is elsewhere', async () => {
  const text = 'main needs you: "quoted" & \\ more';
  const machine = mac({ TERM_PROGRAM: 'Apple_Terminal' });
  expect(machine.desktop.notify(text)).toBe(true);
  await machine.has('ended');
  expect(machine.read('args').split('\n').slice(-3)).toEqual(['--', text, '']);
  expect(mac({ TERM_PROGRAM: 'iTerm.app' }).desktop.notify(text)).toBe(false);
  expect(mac({ SSH_TTY: '/dev/ttys001' }).desktop.notify(text)).toBe(false);
  expect(new Desktop(darwin, { PATH: machine.home }).notify(text)).toBe(false);
});

test('names that differ only in case are refused on a disk that ignores it, and on no other', async () => {
  const project = standInProject({ dev: { command: 'cat', profile: 'generic' } });
  await project.up();
  if (!existsSync(project.path('.KICKMUX'))) {
    await project.ok('add', 'Dev', '--', 'cat');
    symlinkSync('.kickmux', project.path('.KICKMUX'));
  }
  expect((await project.kickmux(['add', 'DEV', '--', 'cat'])).stderr).toContain('"DEV" and "dev" for one name');
});

test("Homebrew's Node is named by the link that an upgrade keeps", () => {
  const { path } = scratch({ 'opt/node@26/bin/node': '' });
  expect(lastingNodePath(path('Cellar/node@26/26.1.0_1/bin/node'))).toBe(path('opt/node@26/bin/node'));
  expect(lastingNodePath(path('Cellar/node/26.1.0/bin/node'))).toBe(path('Cellar/node/26.1.0/bin/node'));
});
