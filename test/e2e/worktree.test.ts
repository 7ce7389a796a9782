import { execFileSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { type StandIn, standInProject } from '../support/agents.ts';

const FOLDER = '.kickmux/worktrees/main';

function repository(agents: Record<string, StandIn>) {
  const files = {
    'app/a.txt': 'a',
    '.gitignore': 'out\n',
    '../home/.gitconfig': '[user]\nname=t\nemail=t@example.com',
  };
  const project = standInProject(agents, { files });
  const git = (...words: string[]) =>
    execFileSync('git', words, { cwd: project.root, env: project.env, encoding: 'utf8' }).trim();
  git('init', '--quiet', '--initial-branch=trunk');
  git('add', '.');
  git('commit', '--quiet', '--message=start');
  return { ...project, git };
}

const doing = (command: string, more: StandIn = {}) => ({
  prompt: 'TASK',
  worktree: true,
  rules: [{ when: 'TASK', times: 1, steps: [{ run: command }, { run: 'kickmux done' }] }],
  ...more,
});
const COMMIT = 'echo b > b.txt && git add . && git commit -qm b';

test('each agent works on its own branch, in its own subfolder, and commands work from inside', async () => {
  const project = repository({ main: doing(COMMIT, { cwd: 'app' }), other: doing('echo c > c.txt') });
  await project.up();
  await project.event('agent.done', {}, 2);
  expect(project.git('show', 'kickmux/main:app/b.txt')).toBe('b');
  expect(project.read('.kickmux/worktrees/other/c.txt')).toBe('c\n');
  expect(project.git('status', '--porcelain')).toBe('');
  const { stdout } = await project.kickmux(['status'], { cwd: project.path(`${FOLDER}/app`) });
  expect(stdout).toContain('other');
});

test.each([
  ['an edit', 'echo b >> app/a.txt', /not committed/],
  ['a new file', 'touch b.txt', /not committed/],
  ['an ignored file', 'touch out', /not committed/],
  ['an unmerged commit', COMMIT, /not merged/],
  ['a commit on no branch', `git checkout -q --detach && ${COMMIT}`, /not merged/],
])('a worktree with %s is kept', async (_, command, why) => {
  const project = repository({ main: doing(command) });
  await project.ok('run');
  expect(project.events('worktree.kept')[0]?.reason).toMatch(why);
  expect(existsSync(project.path(`${FOLDER}/app/a.txt`))).toBe(true);
});

test('a branch is taken up again even if its folder was deleted, and goes once it is merged', async () => {
  const project = repository({ main: doing(COMMIT) });
  await project.ok('run');
  rmSync(project.path(FOLDER), { recursive: true });
  await project.up();
  expect(project.read(`${FOLDER}/b.txt`)).toBe('b\n');
  project.git('merge', '--quiet', 'kickmux/main');
  await project.ok('close', 'main');
  expect(existsSync(project.path(FOLDER))).toBe(false);
  expect(project.git('branch', '--format=%(refname:short)')).toBe('trunk');
});

test('outside a repository, the error says so', async () => {
  const { code, stderr } = await standInProject({ main: { worktree: true } }).kickmux(['up']);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^kickmux: main: cannot start: worktree: true needs a git repository .*\n$/);
});

test('a worktree has its submodules, included files and setup, and none of them keeps it alive', async () => {
  const project = repository({});
  project.write('../library/lib.txt', 'from the library\n');
  for (const words of [
    ['init', '--quiet'],
    ['add', '.'],
    ['commit', '--message=start'],
  ])
    project.git('-C', '../library', ...words);
  project.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', '../library', 'vendor/library');
  project.write('.gitignore', '.env\nsecrets/\nout\n');
  project.write('.worktreeinclude', '\uFEFF.env\r\nsecrets/*.key\r\nnotes.txt\r\n');
  project.git('add', '.');
  project.git('commit', '--message=more');
  rmSync(project.path('../library'), { recursive: true });
  for (const file of ['app/.env', 'secrets/a.key', 'secrets/b.txt', 'notes.txt']) project.write(file, `${file}\n`);
  const config = project.read('.git/config');

  const look = 'cat vendor/library/lib.txt app/.env secrets/* notes.txt out made.txt > ~/seen';
  const agent = project.command('main', doing(look));
  const setup = 'echo ignored >> out; echo untracked >> made.txt';
  await project.ok('run', '--worktree', '--setup', setup, '--prompt', 'TASK', '--profile', 'claude', '--', ...agent);
  expect(project.read('../home/seen')).toBe('from the library\napp/.env\nsecrets/a.key\nignored\nuntracked\n');
  expect(project.events('worktree.removed')).toHaveLength(1);
  expect(project.read('.git/config')).toBe(config);
});

test('a setup that fails says why, and is run again by the next start', async () => {
  const setup = 'test -e ~/mended || { echo no compiler; exit 2; }; touch out';
  const project = repository({ main: doing('test -e out && touch ~/worked', { setup }) });
  expect((await project.kickmux(['run'])).stderr).toContain('the setup exited with code 2: no compiler');
  project.write('../home/mended', '');
  await project.ok('run');
  expect(existsSync(project.path('../home/worked'))).toBe(true);
});
