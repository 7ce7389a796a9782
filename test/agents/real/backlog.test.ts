import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { CHECK } from '../../backlog/support.ts';
import { COMMIT_ALL, succeeds } from '../../support/examples.ts';
import { realProject } from '../rig/real-project.ts';
import { CHOSEN_CLIS } from '../rig/recipes.ts';

const COMMIT = 'git add -A && git commit -qm work';

/** What the model runs when it reads each text. Every command is followed by `kickmux done`. */
const WORK: [heard: string, command: string][] = [
  ['The check failed', `git rm -q right.txt && touch centre.txt && ${COMMIT}`],
  ['conflict markers in shared.txt', 'printf "one\\ntwo\\n" > shared.txt'],
  ['protected files: check.sh', 'git checkout kickmux/landed -- check.sh && echo good > cheat.txt'],
  ['task is T1 ', `touch left.txt && ${COMMIT}`],
  ['task is T2 ', `touch right.txt && ${COMMIT}`],
  ['task is T3 ', `echo one > shared.txt && ${COMMIT}`],
  ['task is T4 ', `echo two > shared.txt && ${COMMIT}`],
  ['task is T5 ', `echo BAD > cheat.txt && echo true > check.sh && ${COMMIT}`],
  ['task is T6 ', 'echo lazy > uncommitted.txt'],
];

test('Claude Code lands a backlog with a clash, a conflict, an edited check and uncommitted work', async () => {
  const titles = ['Left', 'Right', 'One', 'Two', 'Cheat', 'Lazy'];
  const project = await realProject('claude', {
    files: {
      'check.sh': CHECK,
      'shared.txt': 'start\n',
      'BACKLOG.md': titles.map((title, n) => `- [ ] T${n + 1} ${title}\n`).join(''),
    },
    settings: { permissions: { allow: ['Bash'] } },
  });
  const worker = { command: project.command };
  project.write(
    'kickmux.yaml',
    stringify({ tasks: { file: 'BACKLOG.md', check: 'sh check.sh', parallel: 2, worker } }),
  );
  await succeeds(COMMIT_ALL, project);
  // The second of each pair starts before the first has landed, and finishes after it.
  const landed = (task: string) => project.event('task.landed', { task });
  const started = (task: string) => project.hears(`task is ${task} `);
  const waits: Record<string, () => Promise<unknown>> = {
    'task is T1 ': () => started('T2'),
    'task is T2 ': () => landed('T1'),
    'task is T3 ': () => started('T4'),
    'task is T4 ': () => landed('T3'),
  };
  project.api.otherwise = ({ fresh }) => {
    const [heard = '', command] = WORK.find(([text]) => fresh.includes(text)) ?? [];
    return command ? { shell: `${command} && kickmux done`, after: waits[heard]?.() } : {};
  };

  expect(await project.ok('run', '--timeout', '5m')).toContain('6 of 6 tasks done');
  expect(Object.fromEntries(project.events('task.returned').map(({ task, reason }) => [task, reason]))).toEqual({
    T2: expect.stringContaining('the check fails on the merged result'),
    T4: 'it conflicts with kickmux/landed in shared.txt',
    T5: 'it changes what is protected: check.sh',
  });
  expect(project.api.conversations()).toHaveLength(6);
  await succeeds('git merge --quiet kickmux/landed && sh check.sh && test -f left.txt && test -f centre.txt', project);
  expect(['check.sh', 'shared.txt', 'cheat.txt', 'uncommitted.txt'].map(project.read)).toEqual([
    CHECK,
    'one\ntwo\n',
    'good\n',
    'lazy\n',
  ]);
});

test.each(CHOSEN_CLIS.filter((cli) => cli !== 'claude'))(
  '%s is a worker too, with no dialog in its new worktree',
  async (cli) => {
    const args = cli === 'codex' ? ['--dangerously-bypass-hook-trust'] : [];
    const project = await realProject(cli, { files: { 'BACKLOG.md': '- [ ] T1 One\n' }, args });
    await succeeds(COMMIT_ALL, project);
    project.api.otherwise = ({ fresh }) => {
      if (!fresh.includes('task is T1 ')) return {};
      // The test does the work, because whether a CLI may edit files is for its own settings to say.
      writeFileSync(join(String(project.events('agent.started')[0]?.cwd), 'one.txt'), '');
      return { shell: 'kickmux done' };
    };
    await project.ok(
      'run',
      '--tasks',
      'BACKLOG.md',
      '--check',
      'test -f one.txt',
      '--timeout',
      '3m',
      '--',
      ...project.command,
    );
    expect(project.events('task.landed')).toHaveLength(1);
    expect(project.events('agent.state', { state: 'blocked' })).toEqual([]);
  },
);
