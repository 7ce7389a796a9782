import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { occurrences } from '../../support/project.ts';
import type { Turn } from '../rig/dialects.ts';
import { type AnyCli, CHOSEN_CLIS } from '../rig/recipes.ts';
import { SITUATIONS, type Situation, type Try } from './conformance/situations.ts';
import { METHODS } from './conformance/stages.ts';
import { FAULTS, type Fault, openTrial, type Trial } from './conformance/trial.ts';

// KICKMUX_TEST_TRIES sets the tries for each cell, KICKMUX_TEST_BASELINES=1 adds the two usual methods, and
// KICKMUX_TEST_ONLY is a pattern for "<cli> <method> <situation>".

const TRIES = Number(process.env.KICKMUX_TEST_TRIES ?? 1);
const ONLY = new RegExp(process.env.KICKMUX_TEST_ONLY ?? '');
const methods = process.env.KICKMUX_TEST_BASELINES ? Object.keys(METHODS) : ['kickmux'];

const kick = (token: string) =>
  `You have been idle for a while. Look at your task list, pick the next action and keep going without waiting for instructions. This reminder is ${token} today.`;

/** A new context opens with all that the person has said to earlier ones, and a handoff that may quote it. */
const RECAP = /# Your task\n.*?\[kickmux /s;

/** It was sent twice, or one context holds it twice. */
function isDuplicate({ api }: Trial, token: string) {
  const asOneCopy = ({ text }: Turn) => text.replace(RECAP, (recap) => (recap.includes(token) ? token : ''));
  const copies = api.requests.map(({ turns }) => occurrences(turns.map(asOneCopy), token));
  return api.timesHeard(token, RECAP) > 1 || Math.max(...copies) > 1;
}

/** Runs one try. The result judges it, and is called later, so that a late duplicate counts. */
async function tryOnce(trial: Trial, situation: Situation, index: number) {
  const token = `m${randomUUID().slice(-12)}`;
  const sent = new Map<string, string>();
  const faults = new Set<Fault>();
  const attempt: Try = {
    ...trial,
    index,
    token,
    fault: (fault, happened) => void (happened && faults.add(fault)),
    send(text, own = token, whole = true) {
      sent.set(own, whole ? (text ?? kick(own)) : own);
      return trial.stage.send(text ?? kick(own));
    },
  };
  await situation.run(attempt);
  await trial.settle([...sent.keys()]);
  situation.after?.(attempt);
  for (const [own, text] of sent) {
    const arrived = trial.api.timesHeard(text) > 0;
    attempt.fault('lost', !arrived);
    attempt.fault('false receipt', !arrived && trial.stage.saysDelivered(own));
  }
  return () => {
    for (const own of sent.keys()) attempt.fault('duplicate', isDuplicate(trial, own));
    return [...faults];
  };
}

/** Takes one CLI through every situation, in one process for as long as it stays usable. */
async function runLane(cli: AnyCli, method: string) {
  const cells: Record<string, Fault[][]> = {};
  const chosen = Object.entries(SITUATIONS).filter(
    ([name, { notIn }]) => notIn !== cli && ONLY.test(`${cli} ${method} ${name}`),
  );
  if (chosen.length === 0) return cells;
  const shared = await openTrial(cli, method);
  await shared.stage.start();
  await shared.ready();
  for (const [name, situation] of chosen) {
    const began = Date.now();
    await situation.before?.(shared);
    const verdicts = [];
    for (let index = 0; index < TRIES; index++) {
      const trial = situation.untrusted ? await openTrial(cli, method, false) : shared;
      if (situation.untrusted) await trial.stage.start();
      const stuck = (error: Error) => {
        console.log(`${name}: ${error.message}`);
        return (): Fault[] => ['stuck'];
      };
      verdicts.push(await tryOnce(trial, situation, index).catch(stuck));
      await (situation.untrusted ? trial.stage.stop() : trial.tidy());
    }
    cells[name] = verdicts.map((verdict) => verdict());
    shared.api.requests.length = 0;
    console.log(`${cli}, ${method}, ${name}: ${describe(cells[name])} (${Math.round((Date.now() - began) / 1000)} s)`);
  }
  await shared.stage.stop();
  return cells;
}

/** The tries with no fault, and then each fault's count. */
function describe(tries: Fault[][] | undefined) {
  if (!tries) return '';
  const counts = FAULTS.map((fault) => [tries.filter((faults) => faults.includes(fault)).length, fault] as const);
  const faults = counts.filter(([count]) => count).map((pair) => pair.join(' '));
  const clean = tries.filter((each) => each.length === 0).length;
  return faults.length ? `${clean} (${faults.join(', ')})` : `${clean}`;
}

test('messages reach the real CLIs once, and disturb nothing', { timeout: 600_000 + TRIES * 300_000 }, async () => {
  const lanes = await Promise.all(CHOSEN_CLIS.map((cli) => Promise.all(methods.map((method) => runLane(cli, method)))));

  const row = (cells: string[]) => `| ${cells.join(' | ')} |`;
  const tables = lanes.map((columns, at) =>
    [
      row([CHOSEN_CLIS[at], ...methods]),
      row([CHOSEN_CLIS[at], ...methods].map(() => '---')),
      ...Object.keys(SITUATIONS).map((name) => row([name, ...columns.map((cells) => describe(cells[name]))])),
      row(['**all**', ...columns.map((cells) => describe(Object.values(cells).flat()))]),
    ].join('\n'),
  );
  console.log(`Tries with no fault, out of ${TRIES} a cell:\n\n${tables.join('\n\n')}`);

  const ours = lanes.flatMap(([cells], at) =>
    Object.entries(cells).map(([name, tries]) => ({ cli: CHOSEN_CLIS[at], name, tries })),
  );
  expect(ours.filter(({ tries }) => tries.flat().length > 0)).toEqual([]);
});
