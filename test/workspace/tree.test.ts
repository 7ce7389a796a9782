import { execFileSync } from 'node:child_process';
import { appendFileSync, chmodSync, existsSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { git, gitNow } from '../../src/workspace/git.ts';
import { contentOf, nameWithout, readTree, treeChanges } from '../../src/workspace/tree.ts';
import { scratch } from '../support/scratch.ts';

function repository(files: Record<string, string>) {
  const project = scratch(files);
  const run = (...words: string[]) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...words], {
      cwd: project.root,
      env: project.env,
      stdio: 'pipe',
    }).toString();
  const commit = (folder = '.') => {
    run('-C', folder, 'init', '-q');
    run('-C', folder, 'add', '-A');
    run('-C', folder, 'commit', '-qm', 'work');
  };
  return { ...project, run, commit, name: async () => (await readTree(project.root)).name };
}

test('the name depends on content alone: not on git, times, the place or ignored files', async () => {
  const files = { 'a.txt': 'a', 'src/b.txt': 'b', '.gitignore': 'out\n' };
  const project = repository(files);
  const name = await project.name();
  project.run('init', '-q');
  expect(await project.name()).toBe(name);
  project.commit();
  project.write('out/x', 'x');
  project.write('.kickmux/journal.jsonl', 'x');
  project.write('a.txt', 'a');
  expect(await readTree(project.path('src'))).toMatchObject({ name, head: project.run('rev-parse', 'HEAD').trim() });
  expect(await repository(files).name()).toBe(name);
  project.write('a.txt', 'b');
  expect(await project.name()).not.toBe(name);
  project.write('a.txt', 'a');
  expect(await project.name()).toBe(name);
});

test('every kind of change gives a new name, whatever the index says', async () => {
  const project = repository({ a: '1', b: '1', c: '1', 'sub/s': '1' });
  utimesSync(project.path('a'), 1000, 1000);
  project.commit('sub');
  project.commit();
  project.run('update-index', '--assume-unchanged', 'b');
  project.run('update-index', '--skip-worktree', 'c');
  // Old enough for the first reading to be remembered.
  await setTimeout(60);
  const changes = [
    () => {},
    () => [project.write('a', '2'), utimesSync(project.path('a'), 1000, 1000)],
    () => project.write('b', '2'),
    () => project.write('c', '2'),
    () => chmodSync(project.path('a'), 0o755),
    () => symlinkSync('a', project.path('link')),
    () => [rmSync(project.path('link')), symlinkSync('b', project.path('link'))],
    () => project.write('sub/s', '2'),
    () => [project.write('nested/n', '1'), project.commit('nested')],
    () => project.write('nested/new', ''),
    () => rmSync(project.path('b')),
    () => project.write('b/now-a-folder', ''),
  ];
  if (process.platform === 'linux')
    changes.push(() => writeFileSync(Buffer.from(project.path('caf\xe9'), 'latin1'), ''));
  const names = new Set<string>();
  for (const change of changes) {
    change();
    names.add(await project.name());
  }
  expect(names.size).toBe(changes.length);
});

test('changes tell a growing log from an edit, and a name can leave files out', async () => {
  const project = repository({ 'code.ts': 'old', gone: 'x' });
  project.commit();
  const clean = await project.name();
  project.write('big.log', 'line\n'.repeat(100_000));
  const before = await readTree(project.root);
  expect(nameWithout(before, [project.path('big.log'), project.path('none')])).toBe(clean);
  expect((await readTree(project.root, { skip: (path) => path.endsWith('.log') })).name).toBe(clean);
  appendFileSync(project.path('big.log'), 'more\n');
  project.write('code.ts', 'newer');
  rmSync(project.path('gone'));
  expect(await treeChanges(before, await readTree(project.root))).toMatchObject([
    { path: project.path('big.log'), appended: true, tracked: false },
    { path: project.path('code.ts'), appended: false, tracked: true },
    { path: project.path('gone'), after: null, tracked: true },
  ]);
});

test('work in a folder that the repository around it ignores still counts', async () => {
  const project = repository({ '.gitignore': 'play\n', 'play/a': '1' });
  project.commit();
  const { name } = await readTree(project.path('play'));
  project.write('play/a', '2');
  expect((await readTree(project.path('play'))).name).not.toBe(name);
});

test('contentOf takes paths, folders and globs', async () => {
  const names = ['[id].ts', 'spec/.hidden', 'spec/deep/a', 'src/a.test.ts', 'test/.rc'];
  const others = ['src/a.ts', 'node_modules/p/b.test.ts', 'spec/__pycache__/a.pyc'];
  const { root } = scratch(Object.fromEntries([...names, ...others].map((name) => [name, name])));
  const ids = await contentOf(root, ['[id].ts', './spec/', '**/*.test.ts', 'test/**', 'missing']);
  expect(Object.keys(ids).sort()).toEqual(names);
  expect(new Set(Object.values(ids)).size).toBe(names.length);
});

test('no command that a repository names is run, and its index stays as it is', async () => {
  const attributes = '* filter=own diff=own\n';
  const project = repository({
    a: '1',
    '.gitattributes': attributes,
    'sub/s': '1',
    'sub/.gitattributes': '* filter=inner',
  });
  project.commit('sub');
  project.commit();
  const marker = join(project.base, 'ran');
  const command = `touch ${marker}; cat`;
  for (const key of ['filter.own.clean', 'filter.own.smudge', 'diff.own.textconv', 'diff.external', 'core.fsmonitor'])
    project.run('config', key, command);
  project.run('-C', 'sub', 'config', 'filter.inner.clean', command);
  project.write('.git/hooks/post-checkout', `#!/bin/sh\ntouch ${marker}\n`, 0o755);
  project.write('a', '2');
  project.write('sub/s', '2');
  const index = project.read('.git/index');

  await project.name();
  expect(await git(project.root, 'status', '--porcelain')).toBe(' M a\n M sub\n');
  expect(gitNow(project.root, 'status', '--porcelain')).toBe(' M a\n');
  expect(project.read('.git/index')).toBe(index);
  expect(await git(project.root, 'diff')).toContain('+2');
  await git(project.root, 'worktree', 'add', '--detach', join(project.base, 'second'));
  expect(existsSync(marker)).toBe(false);

  project.run('-C', 'sub', 'status');
  expect(existsSync(marker)).toBe(true);
});
