// kickmux, tmux and zellij as black boxes, each in a 160x48 PTY with 16 panes. Linux only: it reads /proc.
// Usage: npm run bench [-- busy echo flood cpu attach commands scale]
import { availableParallelism, cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { cleanUp } from '../support/cleanup.ts';
import { CLI, scratch } from '../support/scratch.ts';
import { kickmux, peers } from './multiplexer/contenders.ts';
import { agentFrame, colouredCjk, plainLogs, recordedRedraws } from './multiplexer/output.ts';
import { type Session, startSession } from './multiplexer/session.ts';
import { busyKickmux, keepBusy } from './multiplexer/supervision.ts';

const MB = 1_000_000;
const FLOOD_BYTES = 12 * MB;
const CPU_WINDOW_MS = 6000;
const FRAMES_PER_SECOND = 10;

const parts = process.argv.slice(2);
const wants = (part: string) => parts.length === 0 || parts.includes(part);
const percentile = (values: number[], share: number) =>
  values.toSorted((one, other) => one - other)[Math.floor(values.length * share)] ?? Number.NaN;
const median = (values: number[]) => percentile(values, 0.5);
const shown = (value: number) => (value >= 100 ? value.toFixed(0) : Number(value.toPrecision(value < 1 ? 2 : 3)));

/** A goal in words, and whether kickmux's figure meets it, given tmux's and zellij's. */
type Goal = [words: string, met: (ours: number, tmux: number, zellij: number) => boolean];

function row(measure: string, unit: string, figures: (number | undefined)[], must?: Goal, aim?: Goal) {
  const [ours = Number.NaN, ...others] = figures;
  const [tmux = Number.NaN, zellij = Number.NaN] = others;
  const peer = (value: number) =>
    Number.isNaN(value) ? '' : `${shown(value)}${unit}${value ? ` (${shown(ours / value)}x)` : ''}`;
  const verdict = (goal?: Goal) => {
    if (!goal) return '';
    const absent = (/tmux/.test(goal[0]) && Number.isNaN(tmux)) || (/zellij/.test(goal[0]) && Number.isNaN(zellij));
    return `${goal[0]}: ${absent ? 'not compared' : goal[1](ours, tmux, zellij) ? 'met' : '**missed**'}`;
  };
  console.log(
    `| ${[measure, shown(ours) + unit, peer(tmux), peer(zellij), verdict(must), verdict(aim)].join(' | ')} |`,
  );
}
const atMost = (limit: number, unit: string): Goal => [`${limit}${unit}`, (ours) => ours <= limit];
const timesTmux = (times: number): Goal => [
  times === 1 ? 'tmux' : `${times}x tmux`,
  (ours, tmux) => ours <= times * tmux,
];
const timesFasterPeer = (times: number): Goal => [
  `${times}x the faster of tmux and zellij`,
  (ours, tmux, zellij) => ours >= times * Math.max(tmux, zellij),
];

type Sessions = (Session | undefined)[];

/** Takes turns, so that a slow spell of the machine hits all alike. */
async function inRounds(sessions: Sessions, rounds: number, measure: (session: Session) => Promise<number | number[]>) {
  const samples = sessions.map((session) => session && ([] as number[]));
  for (let round = 0; round < rounds; round++) {
    for (const [index, session] of sessions.entries())
      if (session) samples[index]?.push(...[await measure(session)].flat());
  }
  return samples;
}

async function echoes(session: Session, count: number) {
  const times: number[] = [];
  // The pauses vary, so that keys do not fall in step with a frame timer.
  for (let key = 0; key < count; key++, await sleep(12 + (key % 7) * 2)) times.push(await session.echoMs());
  session.eraseLine();
  await session.clear();
  return times;
}

async function measureEcho(sessions: Sessions, floodFile: string) {
  await inRounds(sessions, 1, (session) => echoes(session, 30));
  const quiet = await inRounds(sessions, 12, (session) => echoes(session, 40));
  const flooded = await inRounds(sessions, 3, async (session) => {
    const stop = session.floodHidden(floodFile);
    await sleep(200);
    return echoes(session, 50).finally(stop);
  });
  for (const [when, samples] of Object.entries({ quiet, 'a hidden pane floods': flooded })) {
    for (const [name, share] of Object.entries({ median: 0.5, '95th percentile': 0.95 })) {
      row(
        `key echo, ${name}, ${when}`,
        ' ms',
        samples.map((times) => times && percentile(times, share)),
        timesTmux(when === 'quiet' ? 1.5 : 2),
        timesTmux(1),
      );
    }
  }
}

/** The supervision goes on during the peers' turns too, so all share the machine with it. */
async function measureBusyEcho([, ...others]: Sessions) {
  const ours = await startSession(busyKickmux, 16);
  const sessions = [ours, ...others];
  const stop = keepBusy(ours);
  await inRounds(sessions, 1, (session) => echoes(session, 100));
  const samples = await inRounds(sessions, 10, (session) => echoes(session, 100));
  const work = stop();
  ours.stop();
  const figures = samples.map((times) => times && percentile(times, 0.99));
  row(`key echo, 99th percentile, during ${work}`, ' ms', figures, timesTmux(2), timesTmux(1));
}

async function measureFlood(sessions: Sessions, kind: string, file: string, bytes: number) {
  const times = await inRounds(sessions, 3, (session) => session.floodMs(file));
  row(
    `flood, ${kind}`,
    ' MB/s',
    times.map((samples) => samples && bytes / 1000 / median(samples)),
    timesFasterPeer(2),
    timesFasterPeer(3),
  );
}

/** Percent of one core. Busy panes draw one after the other, as independent agents would. */
async function cpuPercent(session: Session, busy: boolean) {
  const [cpuBefore, start] = [session.cpuMs(), performance.now()];
  for (let drawn = 0; performance.now() - start < CPU_WINDOW_MS; await sleep(busy ? 2 : 500)) {
    const due = busy ? ((performance.now() - start) * FRAMES_PER_SECOND * session.paneCount) / 1000 : 0;
    for (; drawn < due; drawn++)
      session.print(drawn % session.paneCount, agentFrame(Math.floor(drawn / session.paneCount)));
  }
  return (100 * (session.cpuMs() - cpuBefore)) / (performance.now() - start);
}

async function fillScrollback(session: Session, file: string) {
  for (let pane = 0; pane < session.paneCount; pane++) await session.fill(pane, file);
  await session.clear();
}

/** The second window is the one measured: in the first, compilers warm up. */
async function busyCpu(session: Session, file: string) {
  await fillScrollback(session, file);
  await cpuPercent(session, true);
  return cpuPercent(session, true);
}

async function measureLoad(sessions: Sessions, file: string) {
  const each = <Value>(measure: (session: Session) => Value) =>
    Promise.all(sessions.map((session) => session && measure(session)));
  const busy = (await inRounds(sessions, 1, (session) => busyCpu(session, file))).map((samples) => samples?.[0]);
  row('CPU, 16 busy agents', '%', busy, timesTmux(1.25), timesTmux(1));
  const memory = await each((session) => session.memoryMb());
  await sleep(2000);
  row('CPU, 16 idle agents', '%', await each((session) => cpuPercent(session, false)), atMost(1, '%'));
  const [once, rss] = [memory.map((used) => used?.once), memory.map((used) => used?.rss)];
  row('memory, 16 full scrollbacks, program files counted once', ' MB', once, atMost(150, ' MB'), atMost(110, ' MB'));
  row('memory, as the sum of RSS', ' MB', rss, atMost(200, ' MB'), atMost(120, ' MB'));
  const [ours] = sessions as [Session];
  const afterMore = async (rounds: number) => {
    for (let round = 0; round < rounds; round++) await fillScrollback(ours, file);
    return ours.memoryMb().once;
  };
  // Both are taken right after a flood, when the most garbage is about.
  const [early, late] = [await afterMore(10), await afterMore(90)];
  row('memory right after 10 times the output', ' MB', [early]);
  row('memory right after 100 times the output', ' MB', [late], ['flat (within 10%)', (now) => now <= 1.1 * early]);
  return { cpu: busy[0] ?? 0, memory: once[0] ?? 0 };
}

function elapsed(act: () => number | null) {
  const start = performance.now();
  if (act() !== 0) throw new Error(`a command failed: ${act}`);
  return performance.now() - start;
}

function timesNode(bare: number[], times: number): Goal {
  return [`${times}x \`node -e 0\` (${shown(median(bare))} ms)`, (ours) => ours <= times * median(bare)];
}

async function measureAttach(sessions: Sessions, bareNode: () => number) {
  const bare: number[] = [];
  const times = await inRounds(sessions, 7, (session) => {
    bare.push(bareNode());
    return session.reattachMs();
  });
  const figures = times.map((samples) => samples && median(samples));
  row('attach to first full frame', ' ms', figures, timesNode(bare, 4), timesNode(bare, 3));
}

function measureCommands(ours: Session, bareNode: () => number) {
  for (const words of [['status'], ['send', 'a2', 'hello'], ['nudge', 'a3', 'hello']]) {
    const pairs = Array.from({ length: 15 }, () => [
      bareNode(),
      elapsed(() => ours.run([process.execPath, CLI, ...words])),
    ]);
    const [bare = [], times = []] = [0, 1].map((side) => pairs.map((pair) => pair[side] ?? 0));
    row(`\`kickmux ${words[0]}\``, ' ms', [median(times)], timesNode(bare, 2), timesNode(bare, 1.3));
  }
}

async function measureScale(file: string, at16: { cpu: number; memory: number }) {
  const crowd = await startSession(kickmux, 160);
  const noHigher = (value: number, unit: string): Goal => [
    `as at 16 (${shown(value / 16)}${unit})`,
    (ours) => ours <= value / 16,
  ];
  row('CPU for each of 160 busy agents', '%', [(await busyCpu(crowd, file)) / 160], noHigher(at16.cpu, '%'));
  row('memory for each of 160 agents', ' MB', [crowd.memoryMb().once / 160], noHigher(at16.memory, ' MB'));
}

try {
  const floods = {
    'plain logs': plainLogs(FLOOD_BYTES),
    'coloured CJK': colouredCjk(FLOOD_BYTES),
    'recorded agent redraws': recordedRedraws(FLOOD_BYTES),
  };
  const files = scratch({ scrollback: plainLogs(MB / 8) });
  for (const [kind, bytes] of Object.entries(floods)) if (bytes) files.write(kind, bytes);
  const { tmux, zellij } = peers();
  const sessions: Sessions = [];
  for (const contender of [kickmux, tmux, zellij])
    sessions.push(contender ? await startSession(contender, 16) : undefined);
  const [ours] = sessions as [Session];
  const bareNode = () => elapsed(() => ours.run([process.execPath, '-e', '0']));

  console.log(
    `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}. In brackets: kickmux's figure over theirs.\n`,
  );
  console.log(
    `| measure | kickmux | ${sessions[1]?.name ?? 'tmux (not found)'} | ${sessions[2]?.name ?? 'zellij (not found)'} | must reach | aim |`,
  );
  console.log(`|${' --- |'.repeat(6)}`);
  await sleep(1000);
  if (wants('busy')) await measureBusyEcho(sessions);
  if (wants('echo')) await measureEcho(sessions, files.path('coloured CJK'));
  for (const [kind, bytes] of Object.entries(floods)) {
    if (bytes && wants('flood')) await measureFlood(sessions, kind, files.path(kind), bytes.length);
  }
  const at16 = wants('cpu') || wants('scale') ? await measureLoad(sessions, files.path('scrollback')) : undefined;
  if (wants('attach')) await measureAttach(sessions, bareNode);
  if (wants('commands')) measureCommands(ours, bareNode);
  if (at16 && wants('scale')) await measureScale(files.path('scrollback'), at16);
} finally {
  await cleanUp();
}
