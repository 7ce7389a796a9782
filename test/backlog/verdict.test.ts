import { expect, test } from 'vitest';
import { objectionIn } from '../../src/core/backlog/verdict.ts';

test.each([
  'approved',
  'it ran `kickmux done`',
  'Approved: no changes needed',
  'LGTM, the fix is right',
  'The changes look good',
  'No issues found',
])("a reviewer's %j lets the work land", (verdict) => {
  expect(objectionIn(verdict)).toBeUndefined();
});

test.each([
  ['changes: add a test', 'add a test'],
  ['Changes required - add a test', 'add a test'],
  ['Needs changes: add a test'],
  ['CHANGES_REQUESTED'],
  ['Not approved, as it has no test'],
  ['Rejected because the total is off'],
  ['Looks good, but please add a test'],
  ["It doesn't compile"],
])("a reviewer's %j sends the work back", (verdict, wishes = verdict) => {
  expect(objectionIn(verdict)).toBe(wishes);
});
