import { appendFileSync, existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { backlogProject, does } from './support.ts';

const COMMIT = 'git add -A && git -c user.name=a -c user.email=a@example.com commit -qm work';

test('with no config, a run lands what passes together, sends the rest back, and does nothing twice', async () => {
  const project = backlogProject({
    'prd.json': JSON.stringify([
      { id: 'L', title: 'Left', acceptanceCriteria: [{ text: 'It leans', testCommand: 'touch $HOME/ran' }] },
      { id: 'R', title: 'Right' },
      { id: 'C', title: 'Conflict' },
      { id: 'D', title: 'Dependant', dependsOn: ['L'] },
    ]),
  });
  // They start from the same tip, and finish after L has landed.
  const afterLeft = 'until git cat-file -e kickmux/landed:left.txt; do sleep 0.1; done';
  const rules = [
    does('The check failed', 'test -f left.txt && mv right.txt centre.txt'),
    does('conflict markers in shared.txt', 'grep -q "<<<<<<<" shared.txt && echo both > shared.txt'),
    does('task is L .*It leans', `echo left | tee left.txt > shared.txt && ${COMMIT}`),
    does('task is R ', `touch right.txt; ${afterLeft}`),
    does('task is C ', `echo other > shared.txt; ${afterLeft}`),
    does('task is D ', 'cp left.txt after.txt'),
  ];
  const run = ['run', '--tasks', 'prd.json', '--check', 'sh check.sh', '--parallel', '3', '--profile', 'claude', '--'];
  run.push(...project.command('main', { rules }));
  expect(await project.ok(...run)).toContain('4 of 4 tasks done; take the work with `git merge kickmux/landed`');

  expect(
    project
      .events('task.returned')
      .map(({ task }) => task)
      .sort(),
  ).toEqual(['C', 'R']);
  expect(project.events('agent.started')).toHaveLength(4);
  expect(project.alwaysPassed()).toBe(true);
  expect(existsSync(`${project.home}/ran`)).toBe(false);
  expect(project.git('status', '--porcelain', '--branch')).toBe('## trunk');
  expect(project.git('branch', '--format=%(refname:short)')).toBe('kickmux/landed\ntrunk');
  expect(project.git('worktree', 'list').split('\n')).toHaveLength(1);

  project.git('merge', '--squash', 'kickmux/landed');
  project.git('commit', '--no-edit');
  project.git('branch', '-D', 'kickmux/landed');
  expect(['shared.txt', 'after.txt', 'centre.txt'].map(project.read)).toEqual(['both\n', 'left\n', '']);
  await project.ok(...run);
  expect(project.events('agent.started')).toHaveLength(4);
});

test('under a server, a question parks its task, a reviewer sends work back, and the file may grow', async () => {
  const project = backlogProject(
    { 'BACKLOG.md': '- [ ] T1 Ask\n' },
    {
      worker: {
        rules: [
          does('The reviewer asks for changes.*Say please', 'echo please > two.txt'),
          does('The person adds: Blue', 'echo blue >> one.txt'),
          { when: 'task is T1 ', steps: [{ run: 'echo begun > one.txt; kickmux blocked "Which colour?"' }] },
          does('task is T2 ', 'echo now > two.txt'),
        ],
      },
      reviewer: {
        rules: [
          { when: '\\+now', steps: [{ run: 'kickmux done "changes: Say please"' }] },
          does('Review another', 'touch note.txt'),
        ],
      },
    },
  );
  expect(await project.up()).toContain('BACKLOG.md');
  await project.event('backlog.finished');
  const [parked] = await project.list();
  expect(parked).toMatchObject({ state: 'parked', reason: expect.stringContaining('Which colour?') });
  expect(project.git('show', `${parked?.branch}:one.txt`)).toBe('begun');
  expect(await project.ok('inbox')).toMatch(/Which colour\?.*kickmux task retry T1/s);

  appendFileSync(project.path('BACKLOG.md'), '- [ ] T2 Be polite\n');
  await project.ok('task', 'retry', 'T1', 'Blue');
  await project.event('task.landed', {}, 2);
  expect(project.git('show', 'kickmux/landed:one.txt', 'kickmux/landed:two.txt')).toBe('begun\nblue\nplease');
  expect(project.landedFiles()).not.toContain('note.txt');
  expect((await project.status()).backlog).toMatchObject({ counts: { done: 2 }, take: 'git merge kickmux/landed' });
});

const MANY = { 'BACKLOG.md': '- [ ] T1 One\n- [ ] T2 Two\n- [ ] T3 Three\n' };

test('a task that stalls or changes nothing is parked, the night goes on, and the run exits 3', async () => {
  const rules = [
    { when: 'task is T1 ', steps: [] },
    does('task is T2 ', 'true'),
    does('task is T3 ', 'touch three.txt'),
  ];
  const project = backlogProject(MANY, { parallel: 3, worker: { rules, kick: { idle: '200ms', giveUpAfter: 1 } } });
  const { code, stderr } = await project.kickmux(['run']);
  expect(stderr).toMatch(
    /1 of 3 tasks done, 2 parked.*\nT1 is parked on kickmux\/task\/T1.*\nT2 is parked.*changed nothing/,
  );
  expect(code).toBe(3);
});
