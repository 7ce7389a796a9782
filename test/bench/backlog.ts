// A backlog beside a serial script that starts the same CLI for each task and runs the same check.
// With no argument the agent is the stand-in. Under `npm run isolated`, the argument `claude` takes the real CLI.
import { spawnSync } from 'node:child_process';
import { median } from 'simple-statistics';
import { shellWord } from '../../src/common/text.ts';
import { realProject } from '../agents/rig/real-project.ts';
import { standInProject } from '../support/agents.ts';
import { cleanUp } from '../support/cleanup.ts';
import { COMMIT_ALL, succeeds } from '../support/examples.ts';
import { CLI, scratch } from '../support/scratch.ts';
import { header, row, timed } from './table.ts';

const TASKS = Number(process.env.KICKMUX_TEST_TASKS ?? 24);
const CASES = [
  { name: 'a slow model', model: 10, check: 0 },
  { name: 'a slow check', model: 1, check: 10 },
];
const checklist = (count: number) =>
  Array.from({ length: count }, (_, n) => `- [ ] T${n + 1} Write the file for part ${n + 1}\n`).join('');
const WORK = 'touch "$KICKMUX_TASK.txt"';
const TELL = 'if [ -n "$KICKMUX_AGENT" ]; then kickmux done; fi';

/** `inPane` is the CLI as kickmux starts it, and `alone` as a script does, to be followed by a prompt. */
async function contender(seconds: number) {
  const files = { 'BACKLOG.md': checklist(TASKS) };
  if (process.argv[2] === 'claude') {
    const project = await realProject('claude', { files, settings: { permissions: { allow: ['Bash'] } } });
    project.api.otherwise = ({ turns }) =>
      turns.some(({ fromModel }) => fromModel) ? {} : { shell: `${WORK}; ${TELL}`, after: seconds * 1000 };
    return { project, inPane: project.command, alone: [...project.command, '--print'].map(shellWord).join(' ') };
  }
  const project = standInProject({}, { files });
  const steps = [{ think: seconds * 1000 }, { run: WORK }];
  const inPane = project.command('main', { rules: [{ when: 'task is', steps: [...steps, { run: TELL }] }] });
  const once = project.command('alone', { rules: [{ when: '', steps: [...steps, { exit: 0 }] }] });
  return { project, inPane, alone: `in_terminal ${once.map(shellWord).join(' ')}` };
}

async function serially(model: number, check: number) {
  const { project, alone } = await contender(model);
  await succeeds(COMMIT_ALL, project);
  const script = `in_terminal() { script --quiet --return --command "$*" /dev/null; }
  for n in $(seq ${TASKS}); do
    KICKMUX_TASK=T$n ${alone} T$n
    sleep ${check}
    git add T$n.txt && git commit -qm T$n
  done`;
  return timed(() => succeeds(script, project));
}

async function withKickmux(model: number, check: number) {
  const { project, inPane } = await contender(model);
  await succeeds(COMMIT_ALL, project);
  const options = ['--tasks', 'BACKLOG.md', '--check', `sleep ${check}`, '--parallel', '4', '--profile', 'claude'];
  const elapsed = await timed(() => project.ok('run', ...options, '--', ...inPane));
  return { elapsed, checks: project.events('backlog.checked').length };
}

const verdict = (met: boolean) => (met ? 'met' : '**missed**');
const seconds = (elapsed: number) => `${(elapsed / 1000).toFixed(1)} s`;

async function listing() {
  const project = scratch({ 'BACKLOG.md': checklist(5000) });
  await succeeds(COMMIT_ALL, project);
  const time = (...args: string[]) =>
    timed(() => spawnSync(process.execPath, args, { cwd: project.root, env: project.env, maxBuffer: 2 ** 26 }));
  const [bare, list]: [number[], number[]] = [[], []];
  for (let round = 0; round < 21; round++) {
    bare.push(await time('-e', '0'));
    list.push(await time(CLI, 'task', 'list', '--file', 'BACKLOG.md'));
  }
  const ratio = median(list) / median(bare);
  header('`task list` on 5,000 tasks', '`node -e 0`', 'ratio', 'at most 5');
  row(`${median(list).toFixed(0)} ms`, `${median(bare).toFixed(0)} ms`, ratio.toFixed(1), verdict(ratio <= 5));
}

await listing().finally(cleanUp);
if (TASKS > 0) {
  console.log();
  header(`${TASKS} tasks with`, 'serial script', 'kickmux, 4 at a time', 'checks', 'ratio', 'at least 3');
  // The scripts mostly sleep, and take minutes each, so they run beside each other and beside kickmux.
  const scripts = Promise.all(CASES.map(({ model, check }) => serially(model, check)));
  const nights = Array.fromAsync(CASES, ({ model, check }) => withKickmux(model, check));
  const [serials, results] = await Promise.all([scripts, nights]).finally(cleanUp);
  for (const [place, { name, model, check }] of CASES.entries()) {
    const serial = serials[place] ?? 0;
    const { elapsed = 0, checks = 0 } = results[place] ?? {};
    const ratio = serial / elapsed;
    row(
      `${name} (model ${model} s, check ${check} s)`,
      seconds(serial),
      seconds(elapsed),
      checks,
      ratio.toFixed(1),
      verdict(ratio >= 3),
    );
  }
}
