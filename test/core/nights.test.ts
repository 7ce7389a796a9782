import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { runNights } from './nights/promises.ts';

// `npm run nights` runs 10,000, and `npm run nights -- --show SEED` prints one.

test('500 nights keep every promise, and reach every way of ending', () => {
  const { broken, endings } = runNights(0, 500);
  expect(broken).toEqual({});
  expect(endings).toEqual(
    expect.arrayContaining([
      'checked',
      'N kicks brought no progress',
      'N handoffs in a row brought no progress',
      'it is in a loop: it ran the same call N times with the same result',
      'it exited with code N after N restarts in Nm',
      'out of budget: Nh of time',
      'out of budget: N wake-ups',
      'out of budget: $N of $N',
    ]),
  );
});

test.each([
  [
    'a check passes although the tree changed under it',
    ['core/work/done.ts', 'check.changed.length === 0 ||', 'true ||'],
    'done and exit 0 are true of the final tree',
  ],
  [
    'a mark lifts the budget',
    ['core/rules/handoff.ts', 'facts.automode && inTurn', 'facts.automode && !facts.mark && inTurn'],
    'no turn runs far past the time budget',
  ],
  [
    'only the first message is kept for a successor',
    ['core/messages/outbox.ts', "kind !== 'send' || asCommand", 'true || asCommand'],
    "the person's words cross every handoff and compaction, in order",
  ],
])('the nights find it if %s', async (_, fault, promise) => {
  const here = (file: string) => join(import.meta.dirname, 'nights', file);
  const words = ['--import', here('put-back.ts'), here('main.ts'), '--nights', '400'];
  const env = { ...process.env, FAULT: JSON.stringify(fault) };
  const { stdout } = await promisify(execFile)(process.execPath, words, { env }).catch((failure) => failure);
  expect(Object.keys(JSON.parse(stdout).broken)).toContain(promise);
});
