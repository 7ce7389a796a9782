import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { userInfo } from 'node:os';
import { expect, test } from 'vitest';
import { type StandIn, standInProject } from '../support/agents.ts';
import { atEnd } from '../support/cleanup.ts';
import { CLI, scratch } from '../support/scratch.ts';
import { openTerminal } from '../support/terminal.ts';

/** A project behind a real sshd on loopback, with keys of its own, and a machine that has only ssh to reach it. */
async function twoMachines(main: StandIn) {
  const far = standInProject({ main });
  const near = scratch();
  for (const key of ['host', 'user'])
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', near.path(key)]);
  if (process.getuid?.() === 0) mkdirSync('/run/sshd', { recursive: true });
  const settings = [`HostKey ${near.path('host')}`, `AuthorizedKeysFile ${near.path('user.pub')}`, 'StrictModes no'];
  const variables = `SetEnv HOME=${far.home} KICKMUX_RUNTIME_DIR=${far.base} LANG=C.UTF-8`;
  near.write('sshd_config', [...settings, variables, 'PasswordAuthentication no', 'UsePAM no'].join('\n'));

  // As under inetd, each connection gets an sshd of its own. Passing the bytes on lets a test cut the line.
  const lines = new Set<Socket>();
  let isDown = false;
  const listener = createServer((socket) => {
    if (isDown) return void socket.destroy();
    const sshd = spawn('/usr/sbin/sshd', ['-i', '-f', near.path('sshd_config')], { stdio: ['pipe', 'pipe', 'ignore'] });
    sshd.stdout
      .pipe(socket)
      .pipe(sshd.stdin)
      .on('error', () => {});
    lines.add(socket.on('error', () => {}).on('close', () => sshd.stdin.end()));
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  /** Cuts every connection, and takes no new one until the returned function is called. */
  const drop = () => {
    isDown = true;
    for (const socket of lines) socket.destroy();
    return () => {
      isDown = false;
    };
  };
  atEnd(() => listener.close() && drop());

  const { port } = listener.address() as AddressInfo;
  const client = [
    'HostName 127.0.0.1',
    `Port ${port}`,
    `User ${userInfo().username}`,
    `IdentityFile ${near.path('user')}`,
  ];
  const privately = [
    'IdentitiesOnly yes',
    `UserKnownHostsFile ${near.path('known')}`,
    'StrictHostKeyChecking accept-new',
  ];
  near.write('ssh_config', ['Host box', 'RemoteCommand tmux attach', ...client, ...privately].join('\n'));
  Object.assign(near.env, {
    KICKMUX_SSH: `ssh -F ${near.path('ssh_config')}`,
    KICKMUX_REMOTE: `${process.execPath} ${CLI}`,
  });
  return { far, near, drop, host: ['--host', `box:${far.root}`], close: () => listener.close() };
}

test('commands run there, with their text, input and exit code', async () => {
  const { far, near, host, close } = await twoMachines({});
  const there = (words: string[], input?: string) => near.kickmux([...host, ...words], { input });
  expect(await there(['up'])).toEqual({ code: 0, stdout: 'started main\n', stderr: '' });
  const awkward = `It's "$(touch ran)"; 你好 \\n *`;
  expect((await there(['send', '--wait', 'main', awkward])).code).toBe(0);
  expect((await there(['send', '--wait', 'main', '-'], 'From standard input.')).code).toBe(0);
  expect([awkward, 'From standard input.'].map((text) => far.timesHeard(text))).toEqual([1, 1]);
  expect(JSON.parse((await there(['status', '--json'])).stdout).server.root).toBe(far.root);
  expect((await there(['wait', '--state', 'done', '--timeout', '1s'])).code).toBe(124);
  expect(await near.kickmux(['--host', 'box:/no/such', 'status'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('/no/such: no such folder'),
  });
  expect((await near.kickmux([...host, 'status'], { env: { KICKMUX_REMOTE: 'absent' } })).stderr).toContain(
    'install it there',
  );
  close();
  expect(await there(['status'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^kickmux: cannot reach box.*\n$/),
  });
});

test('the screen and `log -f` come back after a drop, and no event is missed or repeated', async () => {
  const { far, near, host, drop } = await twoMachines({ prompt: 'TASK' });
  const terminal = openTerminal(near, host);
  await terminal.sees('● OK');
  const log = near.start([...host, 'log', '-f', '--json', '-n', 'all']);
  atEnd(() => log.child.kill());
  await expect.poll(() => log.output.stdout).toContain('message.delivered');

  const mend = drop();
  await terminal.sees('reconnecting');
  await far.ok('send', '--wait', 'main', 'While the line was down.');
  mend();
  await terminal.sees('While the line was down.');
  await far.state('idle');
  terminal.type('Typed afterwards.\r');
  await far.hears('Typed afterwards.');
  await far.state('idle');
  await expect.poll(() => log.output.stdout.trim().split('\n').length - far.events().length).toBe(0);
  expect(log.output.stdout).toBe(await far.ok('log', '--json'));
  terminal.command('d');
  expect(await terminal.exited).toBe(0);
});
