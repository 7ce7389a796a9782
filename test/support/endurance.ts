import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { standInProject } from './agents.ts';
import { seeded } from './lessons.ts';
import { processesWith } from './processes.ts';
import { REPO } from './scratch.ts';

type Project = ReturnType<typeof standInProject>;

const liveStandIns = ({ base }: Project) => processesWith(`--script ${base}/`);

/** The outbox keeps its order, so when this message has arrived, all that was going to arrive has. */
async function drain(project: Project) {
  await project.until('an empty spool', () => readdirSync(project.path('.kickmux/nudges/main')).length === 0);
  project.nudge('main', 'That is all.');
  return project.hears('That is all.');
}

/** Drips nudges into the spool while the server is killed at seeded moments. Each must reach the model once. */
export async function expectNudgesSurviveKills({ nudges, kills, seed }: Record<string, number>) {
  const random = seeded(seed);
  // Some turns use tools, so that both routes are in flight when a kill comes.
  // Each call has a result of its own, or the agent would be stopped for going in circles.
  const rules = [{ when: 'number \\d*[05]\\.', steps: [{ repeat: 2, steps: [{ think: 60 }, { run: 'echo $$' }] }] }];
  const project = standInProject({ main: { rules, prompt: 'Listen.', budget: { wakeups: false } } });
  const texts = Array.from({ length: nudges }, (_, index) => `This is number ${index}.`);
  await project.up();
  await project.hears('Listen.');

  const ROUND = 1500;
  for (let round = 0; round < kills; round++) {
    const { pid } = await project.event('server.started', {}, round + 1);
    const share = texts.filter((_, index) => Math.floor((index * kills) / nudges) === round);
    await Promise.all([
      sleep(random() * ROUND).then(() => process.kill(Number(pid), 'SIGKILL')),
      ...share.map((text) => sleep(random() * ROUND).then(() => project.nudge('main', text))),
    ]);
  }
  await drain(project);

  const heard = project.heard().flatMap(({ text }) => text.match(/This is number \d+\./g) ?? []);
  expect({
    lost: texts.filter((text) => !heard.includes(text)),
    doubled: heard.filter((text, index) => heard.indexOf(text) !== index),
  }).toEqual({ lost: [], doubled: [] });
  expect(project.events('server.started')).toHaveLength(kills + 1);
  expect(liveStandIns(project)).toHaveLength(1);
  return project;
}

export const WAYS_TO_HAND_OFF = {
  command: 'kickmux handoff "Halfway up the hill."',
  file: 'echo "Halfway up the hill." > .kickmux/handoff/main.md',
};

/** Kills the server at one step of a handoff, and expects one resumed agent. False if there are fewer steps. */
export async function expectHandoffSurvivesKill(way: keyof typeof WAYS_TO_HAND_OFF, step: number) {
  const rules = [
    { when: 'Handoff from your previous context', steps: [{ say: 'Climbing on.' }] },
    { when: 'Write your handoff now', steps: [{ run: WAYS_TO_HAND_OFF[way] }] },
    { when: 'Climb the hill', steps: [{ context: 80 }] },
  ];
  const project = standInProject({ main: { rules, prompt: 'Climb the hill.', automode: true } });
  project.env.NODE_OPTIONS = `--require ${JSON.stringify(join(REPO, 'test/support/crash-point.cjs'))}`;
  project.env.CRASH_AT = String(step);
  await project.up();
  const successor = await project.hears('Handoff from your previous context');
  await project.until(
    'the successor to rest',
    async () => (await project.status().catch(() => {}))?.agents[0]?.state === 'idle',
  );
  const crashed = project.events('server.started').length > 1;
  const last = await drain(project);

  expect(successor.text).toMatch(/# Automode.*Climb the hill.*Halfway up the hill.*continue at once/s);
  expect(project.timesHeard('Handoff from your previous context')).toBe(1);
  expect(last.conversation).toBe(successor.conversation);
  expect(new Set(project.heard().map(({ conversation }) => conversation)).size).toBe(2);
  if (crashed) expect(liveStandIns(project)).toHaveLength(1);
  await project.down();
  return crashed;
}

/** Kills the server after each of a handoff's writes in turn. Gives the number of steps. */
export async function killAtEachStep(way: keyof typeof WAYS_TO_HAND_OFF) {
  let step = 1;
  const named = (error: Error) => Promise.reject(new Error(`killed at step ${step}`, { cause: error }));
  while (await expectHandoffSurvivesKill(way, step).catch(named)) step++;
  return step;
}
