import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.ts';
import { backlogProject } from './support.ts';

test('list, add, skip and retry need no server, config or repository', async () => {
  const project = scratch({ 'todo.md': '- [x] T1 One\n- [ ] T2 Two \x1b[2J\n- [ ] T3 Three (depends on T2)\n' });
  const task = (...words: string[]) => project.kickmux(['task', ...words, '--file', 'todo.md']);
  expect(JSON.parse((await task('list', '--json')).stdout)).toEqual([
    { id: 'T1', title: 'One', state: 'done', needs: [] },
    { id: 'T2', title: 'Two', state: 'open', needs: [] },
    { id: 'T3', title: 'Three (depends on T2)', state: 'waiting', needs: ['T2'] },
  ]);
  expect((await task('add', 'Four', '$(more)')).stdout).toBe('added T4 to todo.md\n');
  await task('skip', 't2');
  expect((await task('list')).stdout).toMatch(/skipped {2}T2 {2}Two\nopen {5}T3.*\nopen {5}T4 {2}Four \$\(more\)\n/);
  expect((await task('retry', 'T2')).stdout).toMatch(/^T2 is open again/);
  expect(await task('retry', 'T2')).toMatchObject({ code: 1, stderr: 'kickmux: T2 is open, not parked or skipped\n' });
  expect(await task('skip', 'T9')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no task has the id "T9"'),
  });
});

function withBranches(branches: Record<string, Record<string, string>>) {
  const project = backlogProject({ 'test/.unit.js': 'assert()' });
  for (const [name, files] of Object.entries(branches)) {
    project.git('switch', '--quiet', '--create', name, 'trunk');
    for (const [file, text] of Object.entries(files)) project.write(file, text);
    project.git('add', '.');
    project.git('commit', '--quiet', '--message', name);
  }
  project.git('switch', '--quiet', 'trunk');
  return project;
}

test('`task land` lands what passes once merged, checks no tree twice, and leaves the checkout alone', async () => {
  const branches = {
    left: { 'left.txt': '', 'shared.txt': 'left\n' },
    right: { 'right.txt': '' },
    fine: { 'test/new.js': '' },
    conflict: { 'shared.txt': 'other\n' },
    weaker: { 'check.sh': 'true' },
    untested: { 'test/.unit.js': '' },
  };
  const project = withBranches(branches);
  project.write('shared.txt', 'my own edit\n');
  project.git('add', 'shared.txt');
  const land = ['task', 'land', ...Object.keys(branches), '--check', 'sh check.sh', '--protect', 'test/**'];
  const { code, stderr } = await project.kickmux(land);
  expect(stderr.split('\n')).toEqual([
    'kickmux: 2 of 6 tasks done, 4 parked; take the work with `git merge kickmux/landed`',
    'right is parked: the check fails on the merged result: it exited with code 1',
    'conflict is parked: it conflicts with kickmux/landed in shared.txt',
    'weaker is parked: it changes what is protected: check.sh',
    'untested is parked: it changes what is protected: test/.unit.js',
    '',
  ]);
  expect(code).toBe(3);
  expect(project.landedFiles()).toEqual(expect.arrayContaining(['left.txt', 'test/new.js']));
  expect(project.alwaysPassed()).toBe(true);
  const trees = project.events('backlog.checked').map(({ tree }) => tree);
  expect(trees).toEqual([...new Set(trees)]);
  expect(project.git('status', '--porcelain', '--branch')).toBe('## trunk\nM  shared.txt');
  expect(project.git('worktree', 'list').split('\n')).toHaveLength(1);

  const tip = project.git('rev-parse', 'kickmux/landed');
  await project.ok('task', 'land', 'left', 'fine', '--check', 'false');
  expect(project.git('rev-parse', 'kickmux/landed')).toBe(tip);
});

test('`task land` refuses to work with no check, a wrong branch, or its own branch checked out', async () => {
  const project = withBranches({ fine: { 'a.txt': '' } });
  const refusal = async (...words: string[]) => (await project.kickmux(['task', 'land', ...words])).stderr;
  expect(await refusal('fine')).toMatch(/nothing lands unchecked/);
  expect(await refusal('fien', '--check', 'true')).toMatch(/no branch or commit is named "fien"/);
  expect(await refusal('fine', '--check', 'no-such-check')).toMatch(/the check cannot run.*no-such-check/);
  project.git('switch', '--quiet', 'kickmux/landed');
  expect(await refusal('fine', '--check', 'true')).toMatch(/kickmux\/landed is checked out in/);
});

test('`doctor` looks at the backlog and its worker', async () => {
  const project = backlogProject({ 'BACKLOG.md': '- [ ] T1 One (depends on T7)\n' }, { check: 'no-such-check' });
  const { code, stdout } = await project.kickmux(['doctor']);
  expect(stdout).toMatch(/and a backlog.*agent worker.*no-such-check.*T1 depends on T7/s);
  expect(code).toBe(1);
});
