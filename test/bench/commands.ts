// Every command on a usual project and on one ten times as large. `answer` and landing have benchmarks of their own.
import { execSync, spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { median } from 'simple-statistics';
import { DAY } from '../../src/common/duration.ts';
import { standInProject } from '../support/agents.ts';
import { cleanUp } from '../support/cleanup.ts';
import { busyJournal } from '../support/journal.ts';
import { simulateLedger } from '../support/lesson-simulation.ts';
import { lesson, seeded } from '../support/lessons.ts';
import { CLI } from '../support/scratch.ts';
import { longSkill } from '../support/skills.ts';
import { header, row, timed } from './table.ts';

const RUNS = 3;
const USUAL = { lessons: 300, skills: 20, days: 3, sessions: 200, files: 2000, changed: 20, tasks: 50 };
const COMMANDS = [
  ...['--help', 'status', 'capture a', 'wait a --state idle,working', 'send a Hello', 'nudge a Hello', 'kick a'],
  ...['refresh a', 'ask Why', 'reload', 'log -n 200', 'log', 'log --type stalled', 'report', 'report --since 31d'],
  ...['doctor', 'skill list', 'skill check', 'skill digest s0', 'lesson match Hello', 'lesson check', 'lesson stats'],
  ...['lesson effect', 'lesson backfill', 'completion --for -- kick a'],
  ...['inbox', 'ls', 'diff a', 'diff --stat a', 'capture --scrollback a', 'send --all Hello', 'send b --task Hello'],
  ...['lesson list', 'lesson replay --shipped', 'lesson review', 'task list --file BACKLOG.md'],
  ...['task add --file BACKLOG.md More', 'task skip --file BACKLOG.md T1', 'task retry --file BACKLOG.md T1'],
  ...['add c --worktree -- cat', 'close c'],
];

async function measure(scale: number) {
  const random = seeded(scale);
  const words = (count: number) => Array.from({ length: count }, () => random().toString(36).slice(2, 7)).join(' ');
  const files = busyJournal(Date.now() - USUAL.days * scale * DAY, USUAL.days * scale);
  for (let n = 0; n < USUAL.lessons * scale; n++)
    files[`lessons/g${n % 10}/l${n}.md`] = lesson(
      `L${n}`,
      { keywords: [words(3), words(2)] },
      { rule: words(15), more: words(200) },
    );
  for (let n = 0; n < USUAL.skills * scale; n++) files[`skills/s${n}/SKILL.md`] = longSkill(20, 10);
  const ledger = simulateLedger(1, USUAL.sessions * scale, 0.2);
  for (const entry of ledger) {
    const file = `.kickmux/ledger/${entry.session}.jsonl`;
    files[file] = `${files[file] ?? ''}${JSON.stringify(entry)}\n`;
  }
  for (let n = 0; n < USUAL.files * scale; n++) files[`src/${n % 100}/${n}.txt`] = `${words(50)}\n`;
  files['BACKLOG.md'] = Array.from({ length: USUAL.tasks * scale }, (_, n) => `- [ ] T${n} ${words(6)}\n`).join('');
  const agent = { skills: ['s0'], tabs: ['echo'] };
  const project = standInProject({ a: agent, b: agent }, { files, config: { tabs: { echo: { command: 'cat' } } } });
  const commit = 'git -c gc.auto=0 -c user.name=Bench -c user.email=bench@example.com commit -qm All';
  execSync(`git init -q && git add -- . :!.kickmux && ${commit}`, { cwd: project.root, env: project.env });
  for (let n = 0; n < USUAL.changed * scale; n++) project.write(`src/${n % 100}/${n}.txt`, 'changed\n');

  const samples = new Map<string, number[]>();
  const run = async (name: string, args = [CLI, ...name.split(' ')]) => {
    const elapsed = await timed(() => {
      const { status, stderr } = spawnSync(process.execPath, args, {
        cwd: project.root,
        env: project.env,
        maxBuffer: 2 ** 30,
      });
      // `doctor` rightly finds the stand-in logged out.
      if (status !== 0 && name !== 'doctor') throw new Error(`${name}: ${stderr}`);
    });
    samples.set(name, [...(samples.get(name) ?? []), elapsed]);
  };
  for (let round = 0; round < RUNS; round++) {
    await run('node -e 0', ['-e', '0']);
    await run('up');
    await project.ok('wait', 'a', '--state', 'idle');
    for (const command of COMMANDS) await run(command);
    await run('down');
  }
  for (let round = 0; round < RUNS; round++) {
    rmSync(project.path('kickmux.yaml'));
    await run('init');
  }
  return samples;
}

const usual = await measure(1).finally(cleanUp);
const large = await measure(10).finally(cleanUp);
header('command', 'usual', 'ten times as large');
for (const name of usual.keys())
  row(`\`${name}\``, ...[usual, large].map((each) => `${median(each.get(name) ?? []).toFixed(0)} ms`));
