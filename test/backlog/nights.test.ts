import { expect, test } from 'vitest';
import type { BacklogEffect, BacklogEvent } from '../../src/core/backlog/messages.ts';
import { statesOf } from '../../src/core/backlog/standing.ts';
import {
  type Backlog,
  type BacklogSettings,
  type CrewMember,
  EMPTY_BACKLOG,
  reviewerOf,
} from '../../src/core/backlog/state.ts';
import { stepBacklog } from '../../src/core/backlog/step.ts';
import type { Task } from '../../src/tasks/task.ts';

// The production reducer, between a model of git and scripted agents. A tree is the sorted list of its changes, such as
// `t1.good`. The check fails on a `bad` change, and on any two `clash` changes together.

const HABITS = ['good', 'good', 'good', 'good', 'bad', 'clash', 'clash', 'conflict', 'hopeless', 'stall'] as const;
type Habit = (typeof HABITS)[number];

const changesOf = (tree: string) => tree.split(' ').filter(Boolean);
const passes = (tree: string) => !/\.(bad|hopeless)/.test(tree) && (tree.match(/\.clash/g) ?? []).length < 2;

function generator(seed: number) {
  let value = seed * 2654435761 + 1;
  return (below: number) => {
    value = (Math.imul(value, 1664525) + 1013904223) >>> 0;
    return Math.floor((value / 2 ** 32) * below);
  };
}

function night(
  seed: number,
  given: { habits?: Habit[]; settings?: Partial<BacklogSettings>; crashes?: number; fault?: string } = {},
) {
  const random = generator(seed);
  const habits = given.habits ?? Array.from({ length: 2 + random(10) }, () => HABITS[random(HABITS.length)] as Habit);
  const tasks = habits.map((_, place): Task => {
    const id = `t${place}`;
    const needs = !given.habits && place > 0 && random(4) === 0 ? [`t${random(place)}`] : [];
    return { id, key: id, name: id, title: id, text: () => '', state: 'open', needs, priority: 0 };
  });
  const settings = {
    parallel: 1 + random(4),
    reviews: !given.habits && random(3) === 0,
    maxReturns: 3,
    budget: {},
    ...given.settings,
  };
  const crew = new Map<string, CrewMember>();
  const landed = new Set<string>();
  const seen = {
    tip: '',
    landings: [] as string[],
    checks: [] as string[],
    starts: [] as string[],
    branches: new Map<string, string>(),
  };
  const mended = new Set<string>();
  let state: Backlog = EMPTY_BACKLOG;
  let lanes = new Map<string, BacklogEffect[]>();
  let now = 0;

  const dispatch = (event: BacklogEvent) => {
    const step = stepBacklog(state, event, { now, awake: now, tasks, landed, crew, paused: false, settings });
    state = JSON.parse(JSON.stringify(step.state));
    for (const effect of step.effects)
      if (effect.do !== 'record') lanes.getOrInsert('task' in effect ? effect.task.name : '', []).push(effect);
    if (event.type === 'checked') seen.checks.push(event.tree);
    const working = [...crew.values()].filter(({ standing }) => standing === 'working');
    const leaving = Object.values(state.attempts).filter(({ closing }) => closing);
    expect(working.length).toBeLessThanOrEqual(settings.parallel + leaving.length);
  };
  const changeOf = (name: string) => {
    const habit = habits[Number(name.slice(1))];
    return `${name}.${mended.has(name) && habit !== 'hopeless' ? 'good' : habit}`;
  };
  const hire = (name: string): void =>
    void crew.set(name, { cost: 0, tokens: 0, ...crew.get(name), standing: 'working', reason: '' });

  const perform = (effect: BacklogEffect): BacklogEvent => {
    switch (effect.do) {
      case 'start': {
        const { name, needs } = effect.task;
        expect(needs.filter((id) => !landed.has(id))).toEqual([]);
        expect(landed.has(name)).toBe(false);
        seen.starts.push(name);
        if (given.fault === 'login') return { type: 'cannotStart', name, reason: 'log in' };
        if (effect.setback) mended.add(name);
        hire(name);
        return { type: 'started', name };
      }
      case 'seal':
        seen.branches.set(effect.task.name, changeOf(effect.task.name));
        return { type: 'sealed', name: effect.task.name, commit: changeOf(effect.task.name) };
      case 'review':
        hire(reviewerOf(effect.task));
        return { type: 'started', name: effect.task.name };
      case 'endReview':
        crew.delete(reviewerOf(effect.task));
        return { type: 'looked' };
      case 'close':
        crew.delete(effect.task.name);
        crew.delete(reviewerOf(effect.task));
        if (effect.as === 'landed') expect(changesOf(seen.tip)).toContain(seen.branches.get(effect.task.name));
        return { type: 'closed', name: effect.task.name };
      case 'merge': {
        const conflictAt = effect.candidates.findIndex(
          ({ commit }, place) => commit.endsWith('conflict') && (seen.tip || place),
        );
        const [oldest] = effect.candidates;
        if (conflictAt === 0 && oldest)
          return { type: 'rejected', candidate: oldest, setback: { reason: 'conflict', details: '' } };
        const candidates = effect.candidates.slice(0, conflictAt === -1 ? undefined : conflictAt);
        const tree = [...changesOf(seen.tip), ...candidates.map(({ commit }) => commit)].sort().join(' ');
        return {
          type: 'merged',
          merge: { tip: { commit: seen.tip, tree: seen.tip }, result: { commit: tree, tree }, candidates },
        };
      }
      case 'check': {
        const { tree } = effect.snapshot;
        const cannotRun = given.fault === 'check';
        return {
          type: 'checked',
          tree,
          result: passes(tree) && !cannotRun ? 'passed' : { failure: 'failed', tail: '', cannotRun },
        };
      }
      case 'advance':
        expect(effect.merge.tip.commit).toBe(seen.tip);
        seen.tip = effect.merge.result.tree;
        expect(passes(seen.tip)).toBe(true);
        for (const { task } of effect.merge.candidates) {
          seen.landings.push(task.key);
          landed.add(task.key);
        }
        return { type: 'moved' };
      default:
        throw new Error(effect.do);
    }
  };
  const finishTurn = (name: string, member: CrewMember) => {
    const isStuck = habits[Number(name.slice(1))] === 'stall';
    const reason = name.endsWith('review') && random(4) === 0 ? 'changes: name it better' : 'approved';
    crew.set(name, { ...member, standing: isStuck ? 'stuck' : 'done', reason, cost: member.cost + 1 });
    dispatch({ type: 'looked' });
  };

  let crashes = given.crashes ?? random(6);
  dispatch({ type: 'restarted', byPerson: true });
  for (; state.busy; now++) {
    if (now > 5000) throw new Error(`seed ${seed} never ends`);
    const working = [...crew].filter(([, { standing }]) => standing === 'working');
    // A slow check lets all else happen first.
    const open = [...lanes.values()].filter(({ length }) => length > 0);
    const quick = open.filter(([effect]) => effect?.do !== 'check');
    const waiting = given.fault === 'slow' && quick.length + working.length > 0 ? quick : open;
    const choice = random(waiting.length + working.length);
    const effect = waiting[choice]?.shift();
    const worker = working[choice - waiting.length];
    if (!effect && !worker) throw new Error(`seed ${seed} is busy with nothing`);
    if (worker) finishTurn(...worker);
    const crashesNow = crashes > 0 && random(12) === 0;
    // A crash comes before an effect, or between an effect and its report.
    const event = effect && (!crashesNow || random(2)) ? perform(effect) : undefined;
    if (crashesNow) {
      crashes--;
      lanes = new Map();
      if (random(2)) crew.clear();
      dispatch({ type: 'restarted', byPerson: false });
    } else if (event) dispatch(event);
  }
  const after = (event: BacklogEvent) =>
    stepBacklog(state, event, { now, awake: now, tasks, landed, crew, paused: false, settings }).state;
  return { ...seen, after, state, habits, crew, states: statesOf(state, { tasks, landed }) };
}

test('in 200 nights with crashes, the branch always passes, nothing lands or is checked twice, and no task is lost', () => {
  const outcomes = new Set<string>();
  for (let seed = 0; seed < 200; seed++) {
    const { landings, checks, states, state, habits, tip, crew } = night(seed);
    expect(landings, `seed ${seed}`).toEqual([...new Set(landings)]);
    expect(checks, `seed ${seed}`).toEqual([...new Set(checks)]);
    expect(changesOf(tip)).toHaveLength(landings.length);
    for (const [place, taskState] of states.entries()) {
      outcomes.add(taskState);
      if (!state.hold) expect(['done', 'parked', 'waiting'], `seed ${seed}`).toContain(taskState);
      if (taskState === 'parked' && habits[place] === 'good')
        expect(state.attempts[`t${place}`]?.reason, `seed ${seed}`).toMatch(/reviewer/);
    }
    if (!state.hold) expect([...crew.keys()], `seed ${seed}`).toEqual([]);
  }
  expect([...outcomes]).toEqual(expect.arrayContaining(['done', 'parked', 'waiting']));
});

const many = (count: number, habit: Habit = 'good'): Habit[] => Array(count).fill(habit);

test('a slow check takes whole batches, and one bad task among them is found by halving', () => {
  const options = { settings: { parallel: 4 }, crashes: 0, fault: 'slow' };
  expect(night(1, { ...options, habits: many(24) }).checks.length).toBeLessThanOrEqual(6);
  const { checks, starts, landings } = night(1, { ...options, habits: many(24).with(5, 'bad') });
  expect(landings).toHaveLength(24);
  expect(starts.filter((name, place) => starts.indexOf(name) < place)).toEqual(['t5']);
  expect(checks.length).toBeLessThanOrEqual(11);
});

test.each([
  ['login', /log in/, 2],
  ['check', /the check cannot run/, 6],
])('a fault of the %s does not burn through the backlog', (fault, reason, most) => {
  for (let seed = 0; seed < 20; seed++) {
    const { state, starts, states } = night(seed, { habits: many(30), settings: { parallel: 2 }, crashes: 0, fault });
    expect(state.hold?.reason).toMatch(reason);
    expect(starts.length).toBeLessThanOrEqual(most);
    expect(states).not.toContain('parked');
  }
});

test('five parked tasks in a row hold the rest', () => {
  const { state, starts } = night(1, { habits: many(30, 'stall'), settings: { parallel: 1 }, crashes: 0 });
  expect(starts).toHaveLength(5);
  expect(state.hold?.reason).toMatch(/5 tasks in a row/);
});

test('one budget binds all the agents, and what is finished still lands', () => {
  const { state, landings, after } = night(1, {
    habits: many(30),
    settings: { parallel: 3, budget: { cost: 7 } },
    crashes: 0,
  });
  expect(state.hold?.reason).toBe("the backlog's budget of $7 is spent");
  expect(landings).toHaveLength(7);
  expect(after({ type: 'restarted', byPerson: true })).toMatchObject({ busy: false, hold: { cause: 'budget' } });
  expect(after({ type: 'restarted', byPerson: true, renew: true })).toMatchObject({ busy: true, hold: null });
});
