import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPO } from '../../support/scratch.ts';
import { realProject } from '../rig/real-project.ts';

const PROFILE = readFileSync(join(REPO, 'docs/examples/pi/pi.yaml'), 'utf8');

test("the manual's YAML profile takes pi through an error, a kill and a handoff to done", async () => {
  const project = await realProject('pi', {
    files: { 'pi.yaml': PROFILE },
    agent: { profile: 'pi.yaml', prompt: 'Carry the parcel home.', automode: true, budget: { cost: 5 } },
  });
  const { api } = project;
  const agent = async () => (await project.status()).agents[0];
  api.plan.push({ say: 'The parcel is blue.', tokens: 50_000 });
  await project.up();
  await expect.poll(agent).toMatchObject({ state: 'idle', contextPercent: 25, cost: 0.15 });

  api.plan.push({ error: { status: 400, body: { error: { message: 'No such road' } } } });
  await project.ok('send', '--wait', 'main', '!Take the long road,\nand mind the gap.');
  await expect.poll(agent).toMatchObject({ state: 'error', reason: expect.stringContaining('No such road') });
  expect(api.timesHeard('!Take the long road,\nand mind the gap.')).toBe(1);

  api.on(/Go on\./, [{ tokens: 150_000 }]);
  api.on(/Write your handoff now/, [{ shell: 'kickmux handoff "Half way."' }]);
  api.on(/Half way\./, [{ shell: 'kickmux done' }]);
  process.kill(Number((await agent())?.pid), 'SIGKILL');
  await project.event('agent.started', {}, 2);
  await project.ok('send', 'main', 'Go on.');
  expect((await project.hears('Go on.')).turns).toContainEqual({ fromModel: true, text: 'The parcel is blue.' });
  await project.event('agent.done');
  expect(api.conversations()).toHaveLength(2);
});
