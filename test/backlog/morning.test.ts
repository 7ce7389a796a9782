import { expect, test } from 'vitest';
import { backlogProject, does } from './support.ts';

// What the person does with the branches between one night and the next.

const ASKS = { when: 'task is T2 ', steps: [{ run: 'touch T2.txt; kickmux blocked "Enough?"' }] };
const WRITES = does('task is', 'ls *.txt > $KICKMUX_TASK.txt');

test('a squash with a message of its own does not bring the tasks back', async () => {
  const project = backlogProject({ 'BACKLOG.md': '- [ ] T1 One\n' }, { worker: { rules: [WRITES] } });
  const lines = (await project.ok('run')).trim().split('\n');
  expect(lines.map((line) => /^\S+ \S+ +\S+ +([^:]*)/.exec(line)?.[1])).toEqual([
    'backlog started',
    'task T1 started',
    'task T1 queued',
    'backlog checking',
    'backlog checked',
    'task T1 landed',
    'backlog finished',
  ]);
  project.git('merge', '--squash', 'kickmux/landed');
  for (const message of ['The night', 'The day']) {
    project.write('day.txt', message);
    project.git('add', 'day.txt');
    project.git('commit', '--message', message);
    expect(await project.ok('run')).toMatch(/1 of 1 task done\n$/);
    expect(project.git('diff', 'HEAD', 'kickmux/landed')).toBe('');
  }
  expect(project.events('task.started')).toHaveLength(1);
});

test('a dependant waits until the branch that it starts from has what the person merged by hand', async () => {
  const project = backlogProject(
    { 'BACKLOG.md': '- [ ] T1 One\n- [ ] T2 Two\n- [ ] T3 Three (depends on T2)\n' },
    { parallel: 2, worker: { rules: [ASKS, WRITES] } },
  );
  await project.kickmux(['run']);
  project.git('merge', String(project.events('task.parked')[0]?.branch));
  await project.up();
  await project.event('backlog.finished', {}, 2);
  expect(project.events('backlog.warning').at(-1)?.reason).toMatch(/^T2 is in your branch and not in kickmux\/landed/);
  expect(project.events('task.started')).toHaveLength(2);

  // The server is still up, and at rest.
  project.git('merge', '--no-edit', 'kickmux/landed');
  await project.ok('task', 'add', 'Four');
  await project.event('task.landed', { task: 'T3' });
  expect(project.git('show', 'kickmux/landed:T3.txt')).toContain('T2.txt');
});

test('a retried task takes in a new lock file and submodule, and its ticks and nested repository stay out', async () => {
  const identity = '-c user.name=a -c user.email=a@example.com';
  const rules = [
    does('is a git repository of its own', 'rm -rf tool/.git'),
    does(
      'The person adds',
      `sed -i 's/\\[ \\]/[x]/' BACKLOG.md; git init -q tool; cp lib/v lock tool; cd tool; git add .; git ${identity} commit -qm x`,
    ),
    ASKS,
  ];
  const project = backlogProject(
    { 'BACKLOG.md': '- [ ] T2 Two\n', lock: '1\n', '../library/v': '1\n' },
    { setup: 'echo installed >> lock', worker: { rules } },
  );
  for (const words of ['init', 'add v', 'commit -m 1']) project.git('-C', '../library', ...words.split(' '));
  project.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '../library', 'lib');
  project.git('commit', '--message=library');
  await project.kickmux(['run']);

  for (const file of ['lib/v', 'lock']) project.write(file, '2\n');
  for (const folder of ['lib', '.']) project.git('-C', folder, 'commit', '--all', '--message=2');
  await project.ok('task', 'retry', 'T2', 'Go on');
  await project.ok('run');
  expect(project.git('diff', '--name-only', 'HEAD', 'kickmux/landed')).toBe('T2.txt\ntool/lock\ntool/v');
  expect(project.git('show', 'kickmux/landed:tool/lock', 'kickmux/landed:tool/v')).toBe('2\n2');
});

test('no agent starts while a script of the check is not committed', async () => {
  const project = backlogProject({ 'BACKLOG.md': '- [ ] T1 One\n' }, { check: 'true && CI=1 node verify.js' });
  project.write('verify.js', '');
  expect(await project.kickmux(['run'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('verify.js is not committed'),
  });
  expect(project.events('task.started')).toEqual([]);
});

test('a title that is corrected in the night, in the queue or after landing, starts no second agent', async () => {
  const project = backlogProject(
    { 'BACKLOG.md': '- [ ] T1 Add a reciept\n' },
    { check: 'until [ -e ~/go ]; do sleep 0.1; done', worker: { rules: [WRITES] } },
  );
  await project.up();
  await project.event('backlog.checking');
  project.write('BACKLOG.md', '- [ ] T1 Add a reciept now\n');
  await project.until('the new title', async () => (await project.status()).backlog?.tasks[0]?.title.endsWith('now'));
  project.write('../home/go', '');
  await project.event('task.landed');
  project.write('BACKLOG.md', '- [ ] T1 Add a receipt now\n');
  await project.event('task.skipped', { reason: /landed under its old title/ });
  expect(project.events('task.started')).toHaveLength(1);

  project.write('BACKLOG.md', '- [ ] T1 Ship the shop\n');
  await project.event('task.started', { title: 'Ship the shop' });
});
