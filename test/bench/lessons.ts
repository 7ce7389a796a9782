// Lessons: warm matching, cold commands, hooks, and how well `lesson effect` finds what was planted.
import { spawnSync } from 'node:child_process';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median, quantile } from 'simple-statistics';
import { contextsOf } from '../../src/lessons/contexts.ts';
import { lessonEffects } from '../../src/lessons/effect.ts';
import { newLessonMemory, selectLessons } from '../../src/lessons/injection.ts';
import { LessonLibrary } from '../../src/lessons/library.ts';
import { packageFile } from '../../src/package.ts';
import { standInProject } from '../support/agents.ts';
import { cleanUp } from '../support/cleanup.ts';
import { judge, simulateLedger } from '../support/lesson-simulation.ts';
import { lesson, seeded } from '../support/lessons.ts';

const base = mkdtempSync(join(tmpdir(), 'km-bench-'));
const random = seeded(1);
// Keywords and texts draw on the same English, at its real frequencies, so near misses are as common as in life.
const companions = packageFile('knowledge/lessons');
const english = readdirSync(companions).flatMap((file) =>
  readFileSync(join(companions, file), 'utf8').match(/\b[a-z]+\b/g),
);
const words = (count: number) =>
  Array.from({ length: count }, () => english[Math.floor(random() * english.length)]).join(' ');

/** Lessons of about 2 KB with five keywords. One in ten has a wildcard, one in ten a pattern, one in three a companion. */
function workspace(count: number) {
  const root = join(base, String(count));
  const write = (file: string, text: string) => {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  };
  const keywords = [];
  for (let index = 0; index < count; index++) {
    const own = Array.from({ length: 5 }, () => words(4));
    if (index % 10 === 0) own[4] = `${words(2)} * ${words(2)}`;
    const patterns = index % 10 === 1 ? [`${words(3)} \\d+ (${words(1)}|${words(1)})`] : undefined;
    const [file, companion] = [`lessons/group${index % 10}/l${index}.md`, `knowledge/lessons/l${index}.md`];
    const more = Array.from({ length: 30 }, () => `- ${words(12)}`).join('\n');
    const text = lesson(`L${index}`, { keywords: own, patterns }, { rule: words(20), more });
    const described = text.replace('status:', `description: "${words(20)}"\nstatus:`);
    write(file, index % 3 ? described : `${described}\n## Related\n- ${companion}\n`);
    if (index % 3 === 0) write(companion, `For ${file}.\n\n${more}\n`);
    keywords.push(own[0]);
  }
  write('kickmux.yaml', 'lessons: { holdout: 0 }\n');
  const text = () => `${keywords[Math.floor(random() * count)]} ${words(500)}`.slice(0, 2048);
  return { root, text };
}

function time(work: () => unknown) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

const rows: string[][] = [];
const row = (what: string, value: string, target = '', met?: boolean) =>
  rows.push([what, value, target, met === undefined ? '' : met ? 'met' : '**missed**']);
const show = (times: number[]) => `${median(times).toFixed(2)} ms (p99 ${quantile(times, 0.99).toFixed(2)})`;
const workspaces = Object.fromEntries([78, 300, 3000].map((count) => [count, workspace(count)]));

for (const [count, { root, text }] of Object.entries(workspaces)) {
  const library = new LessonLibrary({ root, config: { dirs: ['lessons'], pools: [], shipped: true, holdout: 0 } });
  row(`first load, ${count} lessons`, `${time(() => library.current()).toFixed(0)} ms`);
  const texts = Array.from({ length: 1500 }, text);
  const warm = (work: (text: string) => unknown) => texts.map((each) => time(() => work(each))).slice(500);
  const matches = warm((each) => library.current().matcher.match({ text: each }));
  row(`warm match of 2 KB, ${count} lessons`, show(matches), 'under 1 ms', median(matches) < 1);
  const state = newLessonMemory({ root, agent: 'bench', session: 'bench' });
  const events = warm((each) => selectLessons({ library, state, record() {} }, { text: each, tool: 'Bash' }));
  row(`the same with caps and ledger, ${count} lessons`, show(events));
}

function node(args: string[], input?: string, env = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    input,
    env: { HOME: base, ...env },
    maxBuffer: 2 ** 26,
  });
  if (status !== 0) throw new Error(`${args.join(' ')}: ${stderr}`);
  return stdout.toString();
}

/** Alternates with a bare `node -e 0`, so that both meet the same load. */
async function besideBareNode(
  what: string,
  runs: number,
  measure: (run: number) => number | Promise<number>,
  limit?: number,
) {
  const pairs: number[][] = [];
  for (let run = 0; run < runs; run++) pairs.push([await measure(run), time(() => node(['-e', '0']))]);
  const [ours, bare] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
  const target = limit ? ([`at most ${limit}x`, ours / bare <= limit] as const) : [];
  row(what, `${ours.toFixed(0)} ms, ${(ours / bare).toFixed(2)}x \`node -e 0\``, ...target);
}

for (const [count, { root, text }] of Object.entries(workspaces)) {
  for (const command of ['match', 'check', 'hook']) {
    const args = [
      packageFile('dist/quick.cjs'),
      'lesson',
      command,
      '--dir',
      root,
      ...(command === 'match' ? ['-'] : []),
    ];
    const measure = (run: number) => {
      const payload = { hook_event_name: 'UserPromptSubmit', session_id: `s${run}`, prompt: text() };
      return time(() => node(args, command === 'hook' ? JSON.stringify(payload) : payload.prompt));
    };
    const small = count !== '3000';
    await besideBareNode(
      `cold \`lesson ${command}\`, ${count} lessons`,
      small || command === 'hook' ? 15 : 5,
      measure,
      command === 'hook' ? 2 : small ? 8 : undefined,
    );
  }
}

// A replay of the shipped lessons. Nearly all of this transcript is text to match; real ones hold much else.
{
  const outputs = Array.from({ length: 200 }, () => Array.from({ length: 60 }, () => `  ${words(12)}`).join('\n'));
  const rows = outputs.flatMap((content, id) => [
    {
      type: 'assistant',
      message: { content: [{ type: 'tool_use', id, name: 'Bash', input: { command: `make ${words(3)} | tail` } }] },
    },
    { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: id, content }] } },
  ]);
  const block = rows.map((each) => `${JSON.stringify(each)}\n`).join('');
  const file = join(base, 'past.jsonl');
  const blocks = Math.ceil(200e6 / block.length);
  for (let index = 0; index < blocks; index++) appendFileSync(file, block);
  const heap = '--max-old-space-size=64';
  const elapsed = time(() =>
    node([heap, packageFile('dist/quick.cjs'), 'lesson', 'replay', '--shipped', '--dir', workspaces[78].root, file]),
  );
  const rate = (blocks * block.length) / 1000 / elapsed;
  row(
    '`lesson replay` of 200 MB, 93 lessons, in a heap of 64 MB',
    `${rate.toFixed(0)} MB/s`,
    'at least 50 MB/s',
    rate >= 50,
  );
}

// The hooks of a running agent, whose stand-in gives away its own launch's address so that the calls can be timed.
const address = {
  rules: [{ when: 'begin', steps: [{ run: 'echo "$KICKMUX_HOOK_PORT $KICKMUX_LAUNCH" > address' }, { hang: true }] }],
};
const project = standInProject(
  { main: { prompt: 'begin', automode: true, ...address } },
  { config: { lessons: { pools: [workspaces[3000].root] } } },
);
await project.up();
const told = () => existsSync(project.path('address')) && readFileSync(project.path('address'), 'utf8').trim();
const [port, token] = (await project.until('the address', told)).split(' ');
const transcripts = join(project.home, '.claude');
const transcript = join(
  transcripts,
  readdirSync(transcripts, { recursive: true }).find((name) => name.endsWith('.jsonl')),
);
/** As the CLI would, so that each lesson gets its receipt. The pause is the shortest that a model's turn could be. */
async function record(reply: string) {
  const attachment = { type: 'hook_additional_context', content: [reply] };
  appendFileSync(transcript, `${JSON.stringify({ type: 'attachment', attachment })}\n`);
  await sleep(40);
}
const toolResult = () =>
  JSON.stringify({ hook_event_name: 'PostToolUse', tool_name: 'Bash', tool_response: workspaces[3000].text() });
const trips = { carrying: [], empty: [] };
for (let index = 0; index < 300; index++) {
  // A compaction now and then, or the context's cap would soon make every reply empty.
  const body = index % 20 === 0 ? '{"hook_event_name":"SessionStart","source":"compact"}' : toolResult();
  const start = performance.now();
  const reply = await (
    await fetch(`http://127.0.0.1:${port}`, { method: 'POST', headers: { authorization: `Bearer ${token}` }, body })
  ).text();
  if (index % 20 !== 0) trips[reply.includes('Lesson (') ? 'carrying' : 'empty'].push(performance.now() - start);
  await record(reply);
}
for (const [kind, times] of Object.entries(trips).filter(([, times]) => times.length > 0))
  row(`HTTP hook round trip, 3000 lessons, reply ${kind}`, show(times), 'under 10 ms', median(times) < 10);
const guardTrips = [];
for (let index = 0; index < 100; index++) {
  const body = JSON.stringify({
    hook_event_name: 'PreToolUse',
    tool_name: 'Bash',
    tool_input: { command: 'cd app && git reset --hard' },
  });
  const call = (payload: string) =>
    fetch(`http://127.0.0.1:${port}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
      body: payload,
    }).then((reply) => reply.text());
  await call('{"hook_event_name":"SessionStart","source":"compact"}');
  await sleep(40);
  const start = performance.now();
  if (!(await call(body)).includes('"deny"')) throw new Error('the guard let the command pass');
  guardTrips.push(performance.now() - start);
}
row(
  'HTTP hook round trip, 3000 lessons, a guard stops the call',
  show(guardTrips),
  'under 10 ms',
  median(guardTrips) < 10,
);
const relay = async (run: number) => {
  const call = (input: string) =>
    node([packageFile('dist/hook.cjs')], input, { KICKMUX_HOOK_PORT: port, KICKMUX_LAUNCH: token });
  if (run % 5 === 0) await record(call('{"hook_event_name":"SessionStart","source":"compact"}'));
  const input = toolResult();
  let reply = '';
  const elapsed = time(() => {
    reply = call(input);
  });
  await record(reply);
  return elapsed;
};
await besideBareNode('command hook round trip, 3000 lessons', 31, relay, 1.5);
await cleanUp();

const percent = (share: number) => `${(share * 100).toFixed(1)}%`;
for (const [sessions, holdout] of [
  [200, 0.2],
  [500, 0.2],
  [500, 0.5],
  [2000, 0.2],
  [2000, 0.5],
  [2000, 0],
]) {
  const runs = Array.from({ length: 100 }, (_, seed) =>
    lessonEffects(contextsOf(simulateLedger(seed, sessions, holdout))),
  );
  const { recovered, falseVerdicts, confoundedBlamed } = judge(runs.flat());
  const value = `${percent(recovered)} recovered, ${percent(falseVerdicts)} of verdicts false, ${percent(confoundedBlamed)} of confounded blamed`;
  row(`100 simulations of ${sessions} sessions, holdout ${holdout}`, value, 'at most 5% false', falseVerdicts <= 0.05);
}

rmSync(base, { recursive: true });
const header = [
  ['lessons', 'measured', 'target', ''],
  ['---', '---', '---', '---'],
];
console.log([...header, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n'));
