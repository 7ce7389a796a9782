import { expect, test } from 'vitest';
import { realProject } from '../rig/real-project.ts';

const EXHAUSTED = 'You have exhausted your capacity on this model. Your quota will reset after 3h2m5s.';

test('Gemini CLI makes no request between a spent quota and its reset', async () => {
  const project = await realProject('gemini', { agent: { prompt: 'Begin.', automode: true, kick: { idle: '1s' } } });
  project.api.otherwise = () => ({ error: { status: 429, body: { error: { code: 429, message: EXHAUSTED } } } });
  await project.up();
  await project.event('kick.skipped', { reason: /resuming in 3h/ });
  expect((await project.status()).agents[0]?.state).toBe('limited');
  expect(project.api.requests).toHaveLength(1);
});
