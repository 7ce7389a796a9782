// The overview, the finder, `diff`, `ls` and the search of a conversation, on large inputs. Linux only.
import { execFileSync } from 'node:child_process';
import { appendFileSync, globSync, readFileSync } from 'node:fs';
import { setTimeout as sleep, setImmediate as yieldTurn } from 'node:timers/promises';
import { median, quantile } from 'simple-statistics';
import { standInProject } from '../support/agents.ts';
import { cleanUp } from '../support/cleanup.ts';
import { openTerminal } from '../support/terminal.ts';
import { header, row, timed } from './table.ts';

const CAT = { command: 'cat', profile: 'generic' };
const READY = {
  command: ['sh', '-c', 'while printf "> "; read -r line; do :; done'],
  ready: '^> ',
  profile: 'generic',
};
const SIZE = { cols: 200, rows: 50 };
const REST_MS = 10_000;
const numbers = (count: number) => Array.from({ length: count }, (_, index) => index);
const ms = (value: number) => `${value.toFixed(1)} ms`;

type Terminal = ReturnType<typeof openTerminal>;

/** From the keys until the text has been written to the terminal. */
function timeUntil(terminal: Terminal, keys: string, text: string) {
  const from = terminal.output().length;
  return timed(async () => {
    terminal.type(keys);
    while (!terminal.output().includes(text, from)) await sleep(1);
  });
}

function cpuMs(pid: number) {
  const threads = globSync(`/proc/${pid}/task/*/schedstat`);
  return threads.reduce((total, file) => total + Number.parseInt(readFileSync(file, 'utf8'), 10) / 1e6, 0);
}

async function overview() {
  const agents = numbers(50).map((n) => [`agent-${n}`, { ...READY, prompt: `Port module ${n} to the new interface` }]);
  const project = standInProject(Object.fromEntries(agents));
  const terminal = openTerminal(project, [], SIZE);
  await terminal.sees('╭ agent-0');
  await sleep(3000);
  const opens: number[] = [];
  const cpu: number[] = [];
  for (const _ of numbers(9)) {
    const before = cpuMs(terminal.pid);
    opens.push(await timeUntil(terminal, '\x11o', 'Overview'));
    cpu.push(cpuMs(terminal.pid) - before);
    terminal.type('q');
    await sleep(1200);
  }
  row('The overview of 50 agents opens, the first time', `${ms(opens[0] as number)} (CPU ${ms(cpu[0] as number)})`);
  row('The same, median', `${ms(median(opens))} (CPU ${ms(median(cpu))})`);
  const { server, host } = await project.status();
  const pids = [terminal.pid, server.pid, host.pid];
  const rest = async (name: string) => {
    await sleep(3000);
    const before = pids.map(cpuMs);
    await sleep(REST_MS);
    const shares = pids.map((pid, index) => `${((100 * (cpuMs(pid) - (before[index] ?? 0))) / REST_MS).toFixed(2)}%`);
    row(`${name} at rest, share of a core: the screen, the supervisor, the host`, shares.join(', '));
  };
  await rest('Closed');
  terminal.command('o');
  await rest('Open');
  row('The finder narrows them', ms(await timeUntil(terminal, '/ent47', 'ent47')));
}

/** How long `work` takes, and how soon keys are echoed meanwhile. */
async function whileTyping(name: string, terminal: Terminal, work: () => Promise<unknown>) {
  const echoes: number[] = [];
  let elapsed: number | undefined;
  const working = timed(work).then((time) => {
    elapsed = time;
  });
  while (elapsed === undefined) {
    const key = String.fromCodePoint(0x1401 + (echoes.length % 600));
    echoes.push(await timeUntil(terminal, key, key));
    terminal.type('\x15');
    await yieldTurn();
  }
  await working;
  row(name, `${ms(elapsed)}; echo ${ms(median(echoes))}, 99th percentile ${ms(quantile(echoes, 0.99))}`);
}

async function largeInputs() {
  const files = Object.fromEntries(numbers(50_000).map((n) => [`src/${n % 250}/${n}.txt`, `line ${n}\n`.repeat(20)]));
  const project = standInProject({ typing: CAT, main: { prompt: 'TASK' } }, { files });
  const commit =
    'git init -q && git add . && git -c gc.auto=0 -c user.name=Bench -c user.email=bench@example.com commit -qm All';
  execFileSync('sh', ['-c', commit], { cwd: project.root, env: project.env });
  const terminal = openTerminal(project, [], SIZE);
  await terminal.sees('╭ typing');
  await project.hears('TASK', 'main');
  await whileTyping('Nothing else', terminal, () => sleep(1000));

  for (const name of Object.keys(files).slice(0, 2000)) project.write(name, 'changed\n');
  await whileTyping('`diff`: 2,000 of 50,000 files changed', terminal, () => project.ok('diff', 'main'));

  const [transcript = ''] = globSync(`${project.home}/.claude/projects/*/*.jsonl`);
  const text = 'The quick brown fox jumps over the lazy dog.\n'.repeat(100);
  const reply = `${JSON.stringify({ type: 'assistant', message: { content: [{ type: 'text', text }] } })}\n`;
  appendFileSync(transcript, reply.repeat(Math.ceil(50e6 / reply.length)));
  await sleep(3000);
  const peer = await project.connect();
  for (const wanted of ['absent', 'fox']) {
    const search = () => peer.call('searchConversation', { agent: 'main', text: wanted, skip: 0 });
    await whileTyping(`Searching a 50 MB conversation for "${wanted}"`, terminal, search);
  }
  peer.close();

  for (const _ of numbers(19)) {
    const other = standInProject({ main: CAT });
    other.env.KICKMUX_RUNTIME_DIR = project.base;
    await other.up();
  }
  await whileTyping('`ls` with 20 projects', terminal, () => project.ok('ls'));
}

header('what', 'time');
for (const [name, measure] of Object.entries({ overview, largeInputs })) {
  if (process.argv.length > 2 && !process.argv.includes(name)) continue;
  await measure().finally(cleanUp);
}
