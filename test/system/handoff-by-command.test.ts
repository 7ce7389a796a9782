import { expect, test } from 'vitest';
import { killAtEachStep } from '../support/endurance.ts';

// Each way has a file of its own, so that the two run side by side.

test('a SIGKILL at each step of a handoff by command ends in exactly one resumed agent', {
  timeout: 1_500_000,
}, async () => {
  expect(await killAtEachStep('command')).toBeGreaterThan(10);
});
