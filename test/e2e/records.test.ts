import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { standInProject } from '../support/agents.ts';
import { atEnd } from '../support/cleanup.ts';
import { eventsFrom, journalOf } from '../support/journal.ts';

const TABS = { config: { tabs: { helper: { command: 'echo 42' } } } };

test('records come back after git clean, with a server and without one', async () => {
  const steps = [{ run: 'kickmux ask "What is it?"' }];
  const earlier = journalOf([eventsFrom(Date.now())(0, 'server.error', undefined, { reason: 'FROM BEFORE' })]);
  const project = standInProject(
    { main: { prompt: 'TASK', tabs: ['helper'], rules: [{ when: 'TASK', times: 1, steps }] } },
    { ...TABS, files: earlier },
  );
  const git = (...words: string[]) => execFileSync('git', words, { cwd: project.root, env: project.env });
  git('init', '-q');
  git('add', '-A', ':!.kickmux');
  chmodSync(project.path('.kickmux'), 0o755);
  await project.up();
  expect(statSync(project.path('.kickmux')).mode & 0o777).toBe(0o700);
  await project.event('message.delivered', { kind: 'nudge' });
  const answer = `.kickmux/answers/${readdirSync(project.path('.kickmux/answers'))[0]}`;

  // Git fails if the server writes a record while it cleans.
  spawnSync('git', ['clean', '-xffdq'], { cwd: project.root, env: project.env });
  await project.until('the answer', () => existsSync(project.path(answer)));
  await project.ok('down');
  git('clean', '-xffdq');
  expect(await project.ok('log')).toMatch(/FROM BEFORE.*tab answered.*server stopped/s);
  expect(project.read(answer)).toBe('42\n');

  // What the person deletes stays deleted.
  rmSync(project.path(answer));
  await project.up();
  await project.ok('down');
  git('clean', '-xffdq');
  await project.ok('log');
  expect(existsSync(project.path(answer))).toBe(false);
});

test("a worktree's uncommitted work and the handoffs outlive git clean and a move", async () => {
  const steps = [{ run: 'echo mine > b.txt; kickmux handoff "Halfway there."' }];
  const project = standInProject({
    main: { prompt: 'TASK', worktree: true, rules: [{ when: 'TASK', times: 1, steps }] },
  });
  const git = (cwd: string, ...words: string[]) => execFileSync('git', words, { cwd, env: project.env }).toString();
  git(project.root, 'init', '-q');
  git(project.root, 'add', '-A');
  git(project.root, '-c', 'user.name=t', '-c', 'user.email=t@example.com', 'commit', '-qm', 'Start');
  await project.up();
  const { file } = await project.event('handoff.written');
  await project.ok('down');
  git(project.root, 'clean', '-xffdq');
  const moved = join(project.base, 'moved');
  renameSync(project.root, moved);
  mkdirSync(project.root);

  expect((await project.kickmux(['report'], { cwd: moved })).stdout).toContain('main');
  expect(git(join(moved, '.kickmux/worktrees/main'), 'status', '--porcelain')).toBe('?? b.txt\n');
  expect(readFileSync(String(file).replace(project.root, moved), 'utf8')).toContain('Halfway there.');
});

test('a server whose project is moved stops and says why, and `up` goes on in the new place', async () => {
  const project = standInProject({ main: { prompt: 'TASK' } });
  const moved = { cwd: join(project.base, 'moved') };
  const copy = { cwd: join(project.base, 'copy') };
  await project.up();
  await project.event('message.delivered');
  cpSync(project.root, copy.cwd, { recursive: true });
  expect((await project.kickmux(['status'], copy)).stderr).toContain('nothing is running');

  renameSync(project.root, moved.cwd);
  atEnd(() => mkdirSync(project.root, { recursive: true }));
  atEnd(() => project.kickmux(['down'], moved));
  await expect.poll(async () => (await project.kickmux(['status'], moved)).stderr).toContain('nothing is running');
  expect(existsSync(project.root)).toBe(false);
  expect((await project.kickmux(['log'], moved)).stdout).toMatch(/was moved or deleted.*server stopped/s);
  expect((await project.kickmux(['up'], moved)).code).toBe(0);
  const starts = (await project.kickmux(['log', '--json', '--type', 'agent.started'], moved)).stdout.trim().split('\n');
  expect(starts.map((line) => JSON.parse(line).cwd)).toEqual([project.root, moved.cwd]);

  // A new project in the old place is another project.
  mkdirSync(project.root);
  expect((await project.kickmux(['status'])).stderr).toContain('nothing is running');
});

test('secrets that a failing check prints reach neither the journal nor `run --json`', async () => {
  const random = (bytes: number) => randomBytes(bytes).toString('base64url');
  const env = {
    DEPLOY_KEY: `-----BEGIN PRIVATE KEY-----\n${random(48)}\n${random(48)}\n-----END PRIVATE KEY-----\n`,
    SESSION_TOKEN: random(600),
    AWS_SECRET_ACCESS_KEY: `/${random(30)}`,
  };
  const check = 'printf "%s %s %s" "$SESSION_TOKEN" "$AWS_SECRET_ACCESS_KEY" "$DEPLOY_KEY"; exit 1';
  const rules = [{ when: 'TASK', times: 1, steps: [{ run: 'kickmux done' }] }];
  const project = standInProject({ main: { prompt: 'TASK', done: { check }, rules } });
  const { child, finished } = project.start(['run', '--json'], { env });
  atEnd(() => child.kill());
  expect((await project.event('check.failed')).tail).toContain('[redacted]');
  child.kill();
  const written = (await finished).stdout + JSON.stringify(project.events());
  for (const [piece] of Object.values(env)
    .join(' ')
    .matchAll(/\w{12}/g))
    expect(written).not.toContain(piece);
});
