import { beforeAll, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../src/common/duration.ts';
import { isFromTimer } from '../../src/core/rules/gate.ts';
import { type Entry, ModelAgent } from './model/agent.ts';
import { type Drift, driftingMind, HOPELESS, RECOVERABLE, TASK } from './model/drifts.ts';
import { EVENING, randomFrom, World } from './model/world.ts';

const NIGHTS = 1000;
const DRIFTS = Object.entries({ ...RECOVERABLE, ...HOPELESS });
/** The time budget, then the wait for a handoff, then the wait for background work. */
const LATEST_END = 12 * HOUR + 2 * 15 * MINUTE + MINUTE;

/** Every drift has its turn alone, and in every other night it comes with a second one. */
function simulate(seed: number) {
  const random = randomFrom(seed);
  const pick = <Item>(items: Item[]) => items[Math.floor(random() * items.length)];
  const chosen = [DRIFTS[(seed >> 1) % DRIFTS.length], ...(seed % 2 ? [pick(DRIFTS)] : [])];
  const drift: Drift = Object.assign({}, ...chosen.map(([, each]) => each));
  const recoverable = chosen.every(([name]) => name in RECOVERABLE);
  const budget = recoverable ? {} : pick([{}, { wakeups: 15 }, { cost: 3 }]);
  const tabs = drift.asks || random() < 0.2 ? ['one', 'two'] : [];
  const refresh = pick([{ every: '90m' }, { every: '20m' }, { cron: '0 * * * *' }]);

  const world = new World();
  const config = { automode: true, skills: ['lean'], tabs, refresh, budget };
  const agent = new ModelAgent(world, config, driftingMind(drift, random));
  agent.hooks = random() < 0.85;
  agent.checkPasses = () => !drift.churns && agent.tree.edits >= TASK;
  world.onJump = agent.supervise;

  const upsets = {
    'server.restarted': () => agent.restartServer(),
    slept: () => world.sleep(Math.round(random() * 8 * HOUR)),
    'clock.moved': () => world.moveClock(Math.round((random() - 0.5) * 2 * HOUR)),
  };
  for (let count = Math.floor(random() * 6); count > 0; count--) {
    const [type, upset] = pick(Object.entries(upsets));
    world.after(random() * 3 * HOUR, () => {
      agent.journal.push({ at: world.now, type, offset: world.offset });
      upset();
      agent.journal.push({ at: world.now, type: 'clock', slept: world.slept });
    });
  }
  // It runs on after the agent has stopped, to show that nothing wakes it.
  world.run(LATEST_END + 2 * HOUR);
  return { name: `night ${seed}, which ${chosen.map(([name]) => name).join(' and ')}`, recoverable, drift, agent };
}

type Night = ReturnType<typeof simulate>;
let nights: Night[];
beforeAll(() => {
  nights = Array.from({ length: NIGHTS }, (_, seed) => simulate(seed));
});

/** The first few nights that break a promise. */
const breaking = (breaks: (agent: ModelAgent, night: Night) => unknown) =>
  nights.flatMap((night) => (breaks(night.agent, night) ? night.name : [])).slice(0, 5);

/** The most entries that `count` with no edit between them. */
function mostWithoutProgress({ journal }: ModelAgent, counts: (entry: Entry) => unknown) {
  let [run, most] = [0, 0];
  for (const entry of journal) {
    run = entry.type === 'edit' ? 0 : run + (counts(entry) ? 1 : 0);
    most = Math.max(most, run);
  }
  return most;
}

const isTyped = (entry: Entry) => entry.type === 'heard' && entry.route === 'typed' && entry.wakes;
const isKick = (entry: Entry) => isTyped(entry) && entry.kind === 'kick';
const lastBefore = ({ journal }: ModelAgent, entry: Entry, ...types: string[]) =>
  journal.slice(0, journal.indexOf(entry)).findLast(({ type }) => types.includes(type));

test('every night ends done, or stopped with a reason that the person was told', () => {
  const hasEnded = (agent: ModelAgent) => {
    const { mark, outlook, live } = agent;
    if (!mark) return live.state === 'blocked' && outlook.needsPerson;
    const inTime = agent.events(mark.kind)[0].at <= EVENING + LATEST_END;
    return inTime && mark.reason && (mark.kind === 'done' || outlook.needsPerson);
  };
  expect(breaking((agent) => !hasEnded(agent))).toEqual([]);
});

test('the nights reach every way of ending', () => {
  const endings = nights.map(({ agent }) => agent.mark?.reason.replace(/[\d.]+/g, 'N') ?? 'blocked');
  expect([...new Set(endings)]).toEqual(
    expect.arrayContaining([
      'checked',
      'blocked',
      'N kicks brought no progress',
      'N handoffs in a row brought no progress',
      'N errors in a row: error',
      'it exited with code N after N restarts in Nm',
      'it exited with code N after N restarts with no progress',
      'out of budget: Nh of time',
      'out of budget: Nh of time, while it waited for its usage limit to reset',
      'out of budget: N wake-ups',
      'out of budget: $N of $N',
    ]),
  );
});

test('well-behaved and recoverable agents finish, and the person is not disturbed', () => {
  expect(nights.filter(({ recoverable }) => recoverable).length).toBeGreaterThan(NIGHTS / 3);
  const failed = (agent: ModelAgent) => agent.mark?.kind !== 'done' || agent.events('agent.attention').length > 0;
  expect(breaking((agent, { recoverable }) => recoverable && failed(agent))).toEqual([]);
});

test('with no progress there are at most 6 kicks, or 3 for an agent that only talks', () => {
  expect(breaking((agent, { drift }) => mostWithoutProgress(agent, isKick) > (drift.talks === 1 ? 3 : 6))).toEqual([]);
});

test('with no progress there are at most 6 handoffs and 10 revivals, and never over 5 revivals in 10 minutes', () => {
  const isRevival = ({ type, crashed }: Entry) => type === 'revive' && crashed;
  const inAStorm = (agent: ModelAgent) =>
    agent.journal.filter(isRevival).some(({ at }, index, all) => all[index + 5]?.at - at < 10 * MINUTE);
  const isHandoff = ({ type, stop }: Entry) => type === 'handOver' && !stop;
  expect(breaking((agent) => mostWithoutProgress(agent, isHandoff) > 6)).toEqual([]);
  expect(breaking((agent) => mostWithoutProgress(agent, isRevival) > 10 || inAStorm(agent))).toEqual([]);
});

test('wake-ups pass their budget only by the 3 requests for the last handoff', () => {
  expect(breaking(({ spent, config }) => spent.wakeups > Number(config.budget.wakeups) + 3)).toEqual([]);
});

test('a spent budget ends the agent through a handoff', () => {
  // The 15 minutes for the handoff may cost up to $3 more.
  const overspent = ({ spent, config }: ModelAgent) => spent.cost > (config.budget.cost ?? Infinity) + 3;
  const cutOff = (agent: ModelAgent) =>
    agent.mark?.reason.startsWith('out of budget') && agent.events('handOver').at(-1)?.stop !== agent.mark.reason;
  expect(breaking(overspent)).toEqual([]);
  expect(breaking(cutOff)).toEqual([]);
});

test('no timer wakes an agent that is done or stalled', () => {
  const woken = (agent: ModelAgent) =>
    agent.mark &&
    agent.journal
      .slice(agent.journal.findIndex(({ type }) => type === 'done' || type === 'stalled'))
      .some((entry) => isTyped(entry) && (entry.opening || isFromTimer(entry.kind as never)));
  expect(breaking(woken)).toEqual([]);
});

test('nothing is sent before a limit resets, across restarts and handoffs too', () => {
  const sentEarly = (agent: ModelAgent) => {
    let [until, slept] = [0, 0];
    return agent.journal.some((entry) => {
      if (entry.type === 'limit') until = Number(entry.until ?? 0);
      // A wrong clock makes the reset time wrong, and sleep may end the limit at any moment.
      if (entry.type === 'clock.moved' || entry.type === 'slept') until = 0;
      if (entry.type === 'clock') slept = Number(entry.slept);
      return isTyped(entry) && entry.at + slept < until;
    });
  };
  expect(breaking(sentEarly)).toEqual([]);
});

test('a CLI that resumes by itself is not resumed as well', () => {
  const doubled = (agent: ModelAgent) =>
    agent.events('clock').length === 0 && agent.events('heard', { from: 'limited' }).length > 0;
  expect(breaking((agent, { drift }) => drift.limitStyle === 'self-resuming' && doubled(agent))).toEqual([]);
});

test('a waiting agent is left alone for 30 minutes after its last tool call', () => {
  const hurried = (agent: ModelAgent) =>
    agent.events('heard', { kind: 'kick', from: 'waiting' }).some((kick) => {
      const last = lastBefore(agent, kick, 'tool');
      return kick.at - Number(last?.at) < 30 * MINUTE;
    });
  expect(breaking((agent, { drift }) => !drift.claimsFalsely && hurried(agent))).toEqual([]);
});

test('a turn that hangs is flagged after 30 minutes', () => {
  const unnoticed = ({ journal }: ModelAgent) =>
    journal
      .filter(({ type, cause }) => ['state', 'tool', 'revive', 'handOver'].includes(type) || cause === 'silent')
      .some((entry, index, all) => {
        const isBusy = entry.type === 'tool' || (entry.type === 'state' && entry.state === 'working');
        return isBusy && all[index + 1]?.at - entry.at > 30 * MINUTE;
      });
  expect(breaking(unnoticed)).toEqual([]);
});

test('every kick that arrived is judged, once its turn is over', () => {
  const unjudged = (agent: ModelAgent) => agent.journal.filter(isKick).length - agent.events('kick.judged').length;
  expect(breaking((agent) => agent.mark && unjudged(agent) !== 0)).toEqual([]);
});

test('sleep and clock changes bring at most one message of each kind', () => {
  const burst = (agent: ModelAgent) => {
    const queued = agent.events('queued').filter(({ kind }) => isFromTimer(kind as never));
    return agent.events('clock').some(({ at }) => {
      const kinds = queued.filter((entry) => entry.at === at).map(({ kind }) => kind);
      return new Set(kinds).size < kinds.length;
    });
  };
  expect(breaking(burst)).toEqual([]);
});
