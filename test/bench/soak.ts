// Soak: the host's and the supervisor's memory, descriptors and orphans while busy stand-ins restart. Linux only.
// Usage: npm run soak -- [--agents 32] [--restarts 500] [--minutes 20] [--growth 5]. It exits 1 if a target is missed.
import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { median } from 'simple-statistics';
import { standInProject } from '../support/agents.ts';
import { atEnd, cleanUp } from '../support/cleanup.ts';

const option = (value: string) => ({ type: 'string', default: value }) as const;
const { values } = parseArgs({
  options: { agents: option('32'), restarts: option('500'), minutes: option('20'), growth: option('5') },
});
const names = Array.from({ length: Number(values.agents) }, (_, index) => `agent${index}`);
const wanted = Number(values.restarts);
const duration = Number(values.minutes) * 60_000;
const SAMPLES = 20;
const NUDGE_EVERY = 4000;
/** A launch that is being ended gets this long to go before its processes count as orphans. */
const GRACE = 6000;

const standIn = {
  prompt: 'Keep busy.',
  automode: true,
  budget: { wakeups: false },
  quirks: ['grandchild'],
  rules: [
    { when: 'Write your handoff now', steps: [{ run: 'kickmux handoff "Carry on."' }] },
    { when: 'Keep busy', steps: [{ say: 'Busy. '.repeat(40) }, { think: 3000 }, { run: 'seq 20; echo $$' }] },
  ],
};
const project = standInProject(Object.fromEntries(names.map((name) => [name, standIn])));

function readProc(pid: number | string, file: string) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

/** The live processes of this project's agents, each with its launch. */
function agentProcesses() {
  return readdirSync('/proc').flatMap((pid) => {
    const env = /^\d+$/.test(pid) ? readProc(pid, 'environ').split('\0') : [];
    const launch = env.find((variable) => variable.startsWith('KICKMUX_LAUNCH='));
    return env.includes(`KICKMUX_DIR=${project.root}`) ? { pid: Number(pid), launch } : [];
  });
}

async function soak() {
  // It looks just like an agent's grandchild, but is not kickmux's to end.
  const bystander = spawn('sleep', ['3600'], { cwd: project.root, stdio: 'ignore' });
  atEnd(() => bystander.kill());
  await project.up();
  const peer = await project.connect();
  const status = () => peer.call('status', null);
  const { server, host } = await status();
  const sumOver = (measure: (pid: number) => number) => measure(server.pid) + measure(host.pid);
  let restarts = 0;
  let nudged = 0;
  let delivered = 0;
  peer.on('event', ({ type }) => {
    if (type === 'agent.started') restarts++;
    if (type === 'message.delivered') delivered++;
  });
  await peer.call('subscribe', { recent: 0 });

  const nudging = setInterval(() => {
    for (const name of names) project.nudge(name, 'Keep busy.');
    nudged += names.length;
  }, NUDGE_EVERY);
  atEnd(() => clearInterval(nudging));

  /** In turn: through a handoff, at once, and by killing the agent. It takes the agent that has run longest. */
  const order = [...names];
  const restartOne = async (number: number) => {
    const { agents } = await status();
    const agent = order.shift() ?? '';
    order.push(agent);
    const { pid } = agents.find(({ name }) => name === agent) ?? {};
    if (number % 3 === 2 && pid) process.kill(pid, 'SIGKILL');
    else await peer.call('force', { agent, what: number % 3 ? 'restartNow' : 'restart' });
  };

  const straysSince = new Map<number, number>();
  const sample = async () => {
    const processes = agentProcesses();
    const leaders = (await status()).agents.map(({ pid }) => pid);
    const current = processes.filter(({ pid }) => leaders.includes(pid)).map(({ launch }) => launch);
    const strays = processes.filter(({ launch }) => !current.includes(launch));
    for (const { pid } of strays) if (!straysSince.has(pid)) straysSince.set(pid, performance.now());
    return {
      megabytes: sumOver((pid) => Number(/VmRSS:\s*(\d+)/.exec(readProc(pid, 'status'))?.[1]) / 1024),
      descriptors: sumOver((pid) => readdirSync(`/proc/${pid}/fd`).length),
      orphans: strays.filter(({ pid }) => performance.now() - Number(straysSince.get(pid)) > GRACE).length,
    };
  };

  console.log('| minute | restarts | messages | MB | descriptors | orphans |\n|---|---|---|---|---|---|');
  const samples: Awaited<ReturnType<typeof sample>>[] = [];
  const start = performance.now();
  for (let asked = 0; samples.length < SAMPLES; await sleep(100)) {
    const share = (performance.now() - start) / duration;
    if (asked < Math.min(share, 1) * wanted) await restartOne(asked++);
    if (share * SAMPLES < samples.length + 1) continue;
    const now = await sample();
    samples.push(now);
    const minute = ((share * duration) / 60_000).toFixed(1);
    console.log(
      `| ${[minute, restarts, delivered, now.megabytes.toFixed(0), now.descriptors, now.orphans].join(' | ')} |`,
    );
  }
  // Two requests that overlap on one agent make one restart.
  for (let extra = 0; restarts < wanted && extra < names.length; extra++) {
    await sleep(2000);
    if (restarts < wanted) await restartOne(1);
  }
  clearInterval(nudging);
  peer.close();
  await project.down();

  // The first quarter is warm-up.
  const growth = (key: 'megabytes' | 'descriptors') => {
    const quarter = (index: number) => median(samples.slice(index * 5, index * 5 + 5).map((each) => each[key]));
    return Math.round((quarter(3) / quarter(1) - 1) * 100);
  };
  const expected = Math.floor(nudged * 0.9);
  const atMost = (what: string, value: number, limit: number) => [what, value, `at most ${limit}`, value <= limit];
  return [
    ['restarts', restarts, `at least ${wanted}`, restarts >= wanted],
    ['messages delivered', delivered, `at least ${expected}`, delivered >= expected],
    atMost('memory growth, second quarter to last (%)', growth('megabytes'), Number(values.growth)),
    atMost('descriptor growth, second quarter to last (%)', growth('descriptors'), 15),
    atMost('most orphans at once', Math.max(...samples.map(({ orphans }) => orphans)), 0),
    atMost('processes left after `down`', agentProcesses().length, 0),
    atMost('bystanders ended', Number(bystander.signalCode !== null), 0),
    atMost('messages unconfirmed', project.events('message.unconfirmed').length, 0),
    atMost('server errors', project.events('server.error').length, 0),
  ];
}

const results = await soak().finally(cleanUp);
console.log(`\n| ${names.length} agents | measured | target | met |\n|---|---|---|---|`);
for (const [what, value, target, met] of results)
  console.log(`| ${what} | ${value} | ${target} | ${met ? 'yes' : 'NO'} |`);
process.exitCode = results.every((result) => result[3]) ? 0 : 1;
