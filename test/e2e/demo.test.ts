import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { processesWith } from '../support/processes.ts';
import { scratch } from '../support/scratch.ts';
import { openTerminal } from '../support/terminal.ts';

const TOUR = 180_000;

function watchedScratch() {
  const project = scratch();
  project.env.TMPDIR = join(project.base, 'tmp');
  mkdirSync(project.env.TMPDIR);
  const leftovers = () => [
    ...[project.root, project.home, join(project.base, 'tmp')].flatMap((folder) => readdirSync(folder)),
    ...processesWith(project.base),
  ];
  return { ...project, leftovers };
}

test('with no terminal the demo prints each mechanism, ends by itself and leaves nothing', {
  timeout: TOUR,
}, async () => {
  const project = watchedScratch();
  const { code, stdout } = await project.kickmux(['demo']);
  expect(stdout).toContain('scripted stand-ins');
  for (const kind of ['kick', 'lesson', 'nudge', 'refresh', 'handoff'])
    expect(stdout).toMatch(new RegExp(`builder +${kind} \\w+ delivered`));
  expect(stdout).toMatch(/tab answered.*handoff resumed.*builder +done: checked/s);
  expect(stdout).toMatch(/it conflicts with kickmux\/landed.*3 of 3 tasks done/s);
  expect(stdout).toMatch(/builder +permission dialog: echo.*builder +allow from the shell/s);
  expect(code).toBe(0);
  expect(project.leftovers()).toEqual([]);
});

test('on a terminal the demo is labelled, plays to its end and leaves nothing', { timeout: TOUR }, async () => {
  const project = watchedScratch();
  const terminal = openTerminal(project, ['demo']);
  await terminal.sees('scripted stand-ins');
  await terminal.sees('That was the tour', TOUR);
  terminal.command('d');
  expect(await terminal.exited).toBe(0);
  expect(project.leftovers()).toEqual([]);
});
