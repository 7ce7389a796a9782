import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { randomId } from '../../src/common/ids.ts';
import { isAlive } from '../../src/common/is-alive.ts';
import { runShellCommand, type ShellCommand } from '../../src/platform/shell-command.ts';
import { standInProject } from '../support/agents.ts';
import { atEnd } from '../support/cleanup.ts';
import { scratch } from '../support/scratch.ts';

const run = ({ root, env }: ReturnType<typeof scratch>, command: string, rest: Partial<ShellCommand> = {}) =>
  runShellCommand({ command, cwd: root, env, marker: randomId(8), timeout: 60_000, ...rest });

test('a run ends although its check leaves a daemon that cannot be found and holds the output', async () => {
  const daemon = `const child = require('child_process').spawn('/bin/sleep', ['600'], { env: {}, detached: true, stdio: 'inherit' });
    require('fs').writeFileSync('../daemon', String(child.pid)); child.unref();`;
  const rules = [{ when: 'TASK', steps: [{ run: 'kickmux done' }] }];
  const main = { prompt: 'TASK', done: { check: 'node daemon.cjs' }, rules };
  const project = standInProject({ main }, { files: { 'daemon.cjs': daemon } });
  atEnd(() => void process.kill(Number(project.read('../daemon'))));
  expect((await project.kickmux(['run'])).code).toBe(0);
});

test('a command that is stopped leaves no process', async () => {
  const project = scratch();
  const stop = new AbortController();
  const result = run(project, 'sleep 600 & echo $! >tmp; echo begun; mv tmp pid; wait', { signal: stop.signal });
  await expect.poll(() => existsSync(project.path('pid'))).toBe(true);
  stop.abort();
  expect(await result).toEqual({ failure: 'was stopped', tail: 'begun' });
  expect(isAlive(Number(project.read('pid')))).toBe(false);
});

test('output is redacted before it is cut or trimmed', async () => {
  const secret = `${'s3cret'.repeat(1000)}\n`;
  const redact = (text: string) => text.replaceAll(secret, '[hidden]');
  expect((await run(scratch({ secret }), 'cat secret', { redact })).tail).toBe('[hidden]');
});

test('the machine is kept awake while an agent works, and no longer', async () => {
  const rules = [{ when: 'TASK', steps: [{ run: 'until [ -e ../awake ]; do sleep 0.1; done' }] }];
  const project = standInProject({ main: { prompt: 'TASK', rules } });
  for (const tool of ['systemd-inhibit', 'caffeinate'])
    project.write(`../bin/${tool}`, `#!/bin/sh\ncd '${project.base}'; touch awake; cat; touch released\n`, 0o755);
  project.env.PATH = `${project.base}/bin:${project.env.PATH}`;
  project.env.DBUS_SYSTEM_BUS_ADDRESS = `unix:path=${project.base}/no-bus`;
  await project.up();
  await project.until('the release', () => existsSync(project.path('../released')));
  expect((await project.status()).agents[0]?.state).toBe('idle');
});
