import { expect, test } from 'vitest';
import { shownDialog } from '../../src/clis/detect/shown-dialog.ts';
import { loadProfile } from '../../src/clis/profile.ts';

const box = (...rows: string[]) => ['╭────────╮', ...rows.map((row) => `│ ${row.padEnd(90)} │`), '╰────────╯'];
const AUTOPILOT = 'Accept plan and continue in Autopilot execution mode';
const INTERACTIVE = 'Accept plan and continue in Interactive execution mode';
/** Rows that the model wrote, which look like choices. */
const QUOTED = ['? Shell', '  1. Yes', '  1. Allow once', `  3. ${INTERACTIVE}`, ''];
const copilotPlan = (first: string, second: string) =>
  box('Plan Ready for Review', ...QUOTED, `❯ 1. ${first}`, `  2. ${second}`, '', 'enter to select · esc to cancel');
const geminiPlan = box(
  'Ready to start implementation?',
  ...QUOTED,
  '● 1.  Yes, automatically accept edits',
  '      Approves plan and allows tools to run automatically',
  '  2.  Yes, manually accept edits',
  '',
  'Enter to select · Esc to cancel',
);

test.each([
  ['copilot', '2', copilotPlan(AUTOPILOT, INTERACTIVE)],
  ['copilot', '1', copilotPlan(INTERACTIVE, AUTOPILOT)],
  ['gemini', '2', geminiPlan],
])('a plan of %s is allowed with %s, the choice that widens no rights', (cli, allowKey, lines) => {
  expect(shownDialog(loadProfile(cli, [cli], '.'), lines)).toMatchObject({ kind: 'plan', allowKey });
});
