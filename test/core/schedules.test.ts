import { expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../src/common/duration.ts';
import type { Drift } from './nights/drifts.ts';
import type { Machine } from './nights/machine.ts';
import { machineWith } from './nights/night.ts';
import { chanceFrom, EVENING, Time } from './nights/time.ts';

const STEADY = { skills: ['lean'], handoff: { context: false }, budget: { time: false, wakeups: false } };

const worker = (time: Time, config: object, drift: Drift = { churns: true }, seed = 1) =>
  machineWith(time, { ...STEADY, ...config }, drift, chanceFrom(seed));
const entries = ({ journal }: Machine, wanted: string, ofKind?: string) =>
  journal.filter(({ type, kind }) => type === wanted && (!ofKind || kind === ofKind));
const refreshTimes = (machine: Machine) =>
  entries(machine, 'message.queued', 'refresh')
    .filter(({ summary }) => String(summary).startsWith('A refresh'))
    .map(({ at }) => at - EVENING);

test.each([{ every: '3h' }, { cron: '0 * * * *' }])(
  'in 12 hours, 8 agents get every refresh on time, and never improve one skill at once (%j)',
  (improve) => {
    const time = new Time();
    const team = Array.from({ length: 8 }, (_, seed) => worker(time, { improve }, undefined, seed));
    for (const machine of team) machine.team = team;
    let mostAtOnce = 0;
    time.run(12 * HOUR + 10 * MINUTE, () => {
      // A full context would be compacted, and that brings a refresh of its own.
      for (const { cli } of team) if (cli) cli.conversation.used = 0;
      mostAtOnce = Math.max(mostAtOnce, team.filter(({ state }) => state.rules.improve?.openSince).length);
      return false;
    });

    expect(mostAtOnce).toBe(1);
    for (const machine of team) {
      expect(refreshTimes(machine)).toEqual([1, 2, 3, 4, 5, 6, 7, 8].map((run) => run * 90 * MINUTE));
      expect(entries(machine, 'heard', 'improve').length).toBeGreaterThanOrEqual(3);
    }
  },
);

test('the refreshes that a sleep has missed happen once', () => {
  const time = new Time();
  const machine = worker(time, {});
  time.after(10 * MINUTE, () => {
    time.offset += 9 * HOUR;
    machine.tell({ type: 'tick' });
  });
  time.run(20 * MINUTE);
  expect(refreshTimes(machine)).toEqual([10 * MINUTE]);
});

test('an agent that always says there is nothing to do costs three kicks in a night, and no other wake-up', () => {
  const time = new Time();
  const machine = worker(time, {}, { talks: 1 });
  time.run(12 * HOUR);
  expect(entries(machine, 'heard').map(({ kind }) => kind)).toEqual(['prompt', 'kick', 'kick', 'kick']);
  expect(machine.state.mark).toEqual({ kind: 'stalled', reason: '3 kicks brought no progress' });
});

test('a limit that names no time is tried less and less often, and one that does is waited out', () => {
  const gaps = (limitStyle: Drift['limitStyle'], span: number) => {
    const time = new Time();
    const machine = worker(time, { skills: [] }, { limits: 1, limitStyle });
    time.run(span);
    const times = entries(machine, 'heard').map(({ at }) => at);
    return times.slice(1).map((at, index) => Math.round((at - times[index]) / MINUTE));
  };
  expect(gaps('for ever', 6 * HOUR)).toEqual([5, 10, 20, 40, 60, 60, 60, 60]);
  expect(gaps('days', 73 * HOUR)).toEqual([72 * 60 + 1]);
});

test("a done agent's background work is under its budget", () => {
  const time = new Time();
  const machine = worker(time, { budget: { cost: 5 } }, {});
  time.run(12 * HOUR, () => machine.state.mark !== null && machine.state.live.observation.state === 'idle');
  machine.tell({ type: 'observed', observation: { state: 'waiting', signal: 'model', reason: '', composer: 'empty' } });
  const spend = (cost: number) => machine.tell({ type: 'acted', activity: { type: 'usage', cost }, timely: true });
  spend(5.5);
  time.run(MINUTE);
  expect(machine.state.mark?.kind).toBe('done');
  spend(6.5);
  time.run(MINUTE);
  expect(machine.state).toMatchObject({
    mark: { reason: 'out of budget: $6.50 of $5.00' },
    lifecycle: { phase: 'retired' },
  });
});
