import { cpSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { findProgram } from '../../src/common/find-program.ts';
import { backlogProject, does } from '../backlog/support.ts';
import { EXAMPLES, shell, succeeds } from '../support/examples.ts';
import { CLI, REPO } from '../support/scratch.ts';

const WRITES = [does('task is', 'echo $KICKMUX_TASK >> $KICKMUX_TASK.txt')];

/** The commands that change something on the way to the branch, in their order. `check` stands for the check itself. */
const STEPS = [
  'add --all',
  'commit-tree',
  'update-ref refs/heads/kickmux/task',
  'merge-tree',
  'worktree add --quiet --detach',
  'check',
  'worktree remove',
  'update-ref --create-reflog',
  'branch --delete',
];

test('with a SIGKILL after each step of landing, the task lands once, whole and checked', async () => {
  const project = backlogProject(
    { 'BACKLOG.md': '- [ ] T1 One\n' },
    { check: 'git check; sh check.sh', worker: { rules: WRITES } },
  );
  // This git kills the supervisor after the next of the steps, once for each.
  project.write('../steps', `${STEPS.join('\n')}\n`);
  project.write(
    '../bin/git',
    `#!/bin/sh
[ "$1" = check ] || ${findProgram('git', REPO, project.env.PATH)} "$@" || exit
step=$(head -n 1 ${project.base}/steps)
case "$*" in *"\${step:-none left}"*)
  [ -e ${project.base}/armed ] || [ "$1" = add ] || exit 0
  touch ${project.base}/armed
  pid=$(grep -ho '"pid":[0-9]*' ${project.home}/.local/state/kickmux/*/backlogs/*.json | cut -d: -f2)
  tail -n +2 ${project.base}/steps > ${project.base}/rest && mv ${project.base}/rest ${project.base}/steps
  kill -9 $pid
esac
`,
    0o755,
  );
  project.env.PATH = `${project.base}/bin:${project.env.PATH}`;
  await project.up();
  // After a few crashes in a row, the supervisor is not started again without the person.
  await project.until(
    'the end',
    async () => {
      if (project.events('backlog.finished').length > 0) return true;
      const { pid } = project.events('server.started').at(-1) ?? {};
      if (!existsSync(`/proc/${pid}`)) await project.kickmux(['up']);
      return false;
    },
    80_000,
  );

  expect(project.read('../steps')).toBe('');
  expect(project.git('show', 'kickmux/landed:T1.txt')).toBe('T1');
  expect(project.git('log', '--first-parent', '--format=%s', 'kickmux/landed')).toBe('Land: One\nstart');
  expect(project.alwaysPassed()).toBe(true);
  expect(project.events('task.landed')).toHaveLength(1);
  expect(project.git('worktree', 'list').split('\n')).toHaveLength(1);
  expect(project.git('status', '--porcelain')).toBe('');
});

test.each([
  ['a check that cannot run', { check: 'no-such-check' }, /the check cannot run.*no-such-check/],
  ['a script that is missing', { check: 'sh nothing.sh' }, /the check cannot run.*nothing\.sh/],
  [
    'a login',
    { worker: { rules: [{ when: '', steps: [{ error: 'Invalid API key · Please run /login' }] }] } },
    /login/,
  ],
  [
    'a usage limit that outlasts the night',
    { worker: { rules: [{ when: '', steps: [{ limit: "You've hit your limit · try again in 3 days" }] }] } },
    /usage limit/,
  ],
  ['a setup that fails', { setup: 'echo no network; exit 1' }, /the setup exited with code 1: no network/],
  ['a dialog before the first prompt', { worker: { quirks: ['trust'] } }, /trust/i],
  [
    'a budget that is spent',
    { budget: { cost: 1 }, worker: { rules: [{ when: 'task is', steps: [{ cost: 2 }] }] } },
    /budget of \$1/,
  ],
])('%s holds the backlog after one task', async (_, tasks, reason) => {
  const project = backlogProject(
    { 'BACKLOG.md': '- [ ] T1 One\n- [ ] T2 Two\n- [ ] T3 Three\n' },
    { worker: { rules: WRITES }, ...tasks },
  );
  expect(await project.kickmux(['run'])).toMatchObject({ code: 3, stderr: expect.stringMatching(reason) });
  expect(project.events('task.started')).toHaveLength(1);
  expect(await project.states()).toMatchObject({ T2: 'open', T3: 'open' });
});

test('no task starts for as long as an agent waits for its usage limit', async () => {
  const rules = [
    { when: 'task is T1 ', times: 1, steps: [{ limit: "You've hit your limit · try again in 2 hours" }] },
    does('', 'until [ -e ~/go ]; do sleep 0.1; done; touch $KICKMUX_TASK.txt'),
  ];
  const project = backlogProject(
    { 'BACKLOG.md': '- [ ] T1 One\n- [ ] T2 Two\n- [ ] T3 Three\n' },
    { parallel: 2, worker: { rules } },
  );
  await project.up();
  await project.event('agent.state', { state: 'limited' });
  project.write('../home/go', '');
  await project.event('task.landed');
  expect(await project.states()).toEqual({ T1: 'running', T2: 'done', T3: 'open' });
  await project.ok('task', 'skip', 'T1');
  await project.event('backlog.finished', { landed: 2 });
});

test('`down` and `up` keep a task in its conversation, and a parked branch that lands by hand frees its dependant', async () => {
  const rules = [
    { when: 'task is T1 ', times: 1, steps: [{ run: 'touch one.txt' }] },
    { when: 'Ask now', steps: [{ run: 'kickmux blocked "Enough?"' }] },
    does('task is T2 ', 'cp one.txt two.txt'),
  ];
  const project = backlogProject(
    { 'BACKLOG.md': '- [ ] T1 One\n- [ ] T2 Two (depends on T1)\n' },
    { worker: { rules } },
  );
  await project.up();
  await project.event('message.delivered');
  await project.state('idle');
  await project.down();
  expect(await project.states()).toEqual({ T1: 'open', T2: 'waiting' });
  await project.up();
  const { agent } = await project.event('agent.revived', { resumed: true });
  await project.ok('send', String(agent), 'Ask now');
  await project.event('backlog.finished');
  await project.ok('task', 'land', String(project.events('task.parked')[0]?.branch));
  await project.event('task.landed', { task: 'T2' });
  expect(project.events('task.started')).toHaveLength(2);
  expect(project.landedFiles()).toEqual(expect.arrayContaining(['one.txt', 'two.txt']));
});

const WORKFLOW = join(EXAMPLES, 'github-actions/backlog.yml');

test('the backlog workflow passes actionlint', async () => {
  expect(await shell(`actionlint "${WORKFLOW}"`, { root: REPO, env: { PATH: `${process.env.PATH}` } })).toEqual({
    code: 0,
    output: '',
  });
});

test("the workflow's jobs, each in a clone of its own, push the tasks that pass together", async () => {
  const backlog = '- [ ] T1 left\n- [ ] T2 right\n- [ ] T3 other\n- [ ] T4 later (depends on T1)\n';
  const project = backlogProject({ 'BACKLOG.md': backlog });
  const workflow = parse(readFileSync(WORKFLOW, 'utf8'));
  const rules = ['left', 'right', 'other'].map((name) => does(`T\\d ${name}`, `touch ${name}.txt`));
  project.write('../bin/claude', `#!/bin/sh\nexec ${project.command('main', { rules }).join(' ')} "$@"\n`, 0o755);
  project.write('../bin/kickmux', `#!/bin/sh\nexec node ${CLI} "$@"\n`, 0o755);
  project.write('../bin/gh', '#!/bin/sh\n', 0o755);

  /** Gives the exit code of each script, and the job's outputs. */
  const job = async (name: string, folder: string, variables: Record<string, string> = {}) => {
    const temp = join(project.base, folder);
    const root = join(temp, 'checkout');
    mkdirSync(temp, { recursive: true });
    await succeeds(`git clone --quiet . ${root} && touch ${temp}/env`, project);
    const runner = {
      RUNNER_TEMP: temp,
      GITHUB_WORKSPACE: root,
      GITHUB_ENV: `${temp}/env`,
      GITHUB_OUTPUT: `${temp}/env`,
      GITHUB_RUN_NUMBER: '7',
    };
    const own = { SETUP: 'true', CHECK: 'sh check.sh', PATH: `${project.base}/bin:${project.env.PATH}`, ...variables };
    const exported = () => parseEnv(readFileSync(`${temp}/env`, 'utf8'));
    const codes = [];
    for (const { run, name: step } of workflow.jobs[name].steps)
      if (run && step !== 'Install')
        codes.push(
          (await shell(run, { root, env: { ...project.env, ...workflow.env, ...runner, ...exported(), ...own } })).code,
        );
    return { codes, outputs: exported() };
  };

  const tasks: string[] = JSON.parse((await job('list', 'list')).outputs.tasks ?? '');
  expect(tasks).toEqual(['T1', 'T2', 'T3']);
  await Promise.all(
    tasks.map(async (TASK, index) => {
      expect((await job('work', TASK, { TASK })).codes).toEqual([0, 0]);
      cpSync(join(project.base, TASK, 'work.bundle'), join(project.base, `land/tasks/task-${index}/work.bundle`));
    }),
  );
  expect((await job('land', 'land')).codes).toEqual([3, 0]);
  project.git('merge', '--quiet', 'kickmux/landed-7');
  expect(await project.states('--file', 'BACKLOG.md')).toEqual({ T1: 'done', T2: 'open', T3: 'done', T4: 'open' });
});
