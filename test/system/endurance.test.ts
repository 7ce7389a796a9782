import { expect, test } from 'vitest';
import { expectNudgesSurviveKills } from '../support/endurance.ts';

const TIMEOUT = 900_000;
const seed = Number(process.env.KICKMUX_TEST_SEED ?? 1);

test(`1,000 nudges across 50 SIGKILLs of the server: none lost, none doubled (seed ${seed})`, {
  timeout: TIMEOUT,
}, async () => {
  const project = await expectNudgesSurviveKills({ nudges: 1000, kills: 50, seed });
  for (const route of ['typed', 'hook'])
    expect(project.events('message.delivered', { kind: 'nudge', route }).length).toBeGreaterThan(0);
});
