import { expect, onTestFinished, test, vi } from 'vitest';
import { nextCronTime } from '../../src/config/cron.ts';

// 2027-01-26 is a Tuesday.
test.each([
  ['0 9 27 * 1', 27],
  ['0 9 31 * thu', 28],
  ['0 0 9 31 * 4', 28],
  ['0 9 * * 5', 29],
  ['0 9 30 * *', 30],
  ['0 9 */2 * 0,4', 31],
])('%s is next due on the day that cron would take', (expression, day) => {
  vi.setSystemTime(new Date(2027, 0, 26, 12));
  onTestFinished(() => void vi.useRealTimers());
  expect(new Date(nextCronTime(expression, Date.now()))).toEqual(new Date(2027, 0, day, 9));
});
