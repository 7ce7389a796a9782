// `log` and `report` for last night's part of a month's and a year's journal, beside a bare `node -e 0`.
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync } from 'node:fs';
import { median } from 'simple-statistics';
import { DAY } from '../../src/common/duration.ts';
import { cleanUp } from '../support/cleanup.ts';
import { busyJournal } from '../support/journal.ts';
import { CLI, scratch } from '../support/scratch.ts';
import { header, row, timed } from './table.ts';

const RUNS = 11;
const COMMANDS = ['node -e 0', 'log -n 200', 'log --since 12h', 'report --since 12h', 'report'];
const days = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [30, 365];

header('days', 'command', 'time', 'against `node -e 0`');
for (const count of days) {
  const project = scratch();
  const now = Date.now();
  mkdirSync(project.path('.kickmux/journal'), { recursive: true });
  for (let ago = count; ago > 0; ago--)
    for (const [file, text] of Object.entries(busyJournal(now - ago * DAY, 1)))
      appendFileSync(project.path(file), text);
  const samples = new Map(COMMANDS.map((name): [string, number[]] => [name, []]));
  for (let round = 0; round < RUNS; round++) {
    for (const [name, times] of samples) {
      const args = name.startsWith('node') ? ['-e', '0'] : [CLI, ...name.split(' ')];
      const options = { cwd: project.root, env: project.env, maxBuffer: 2 ** 30 };
      times.push(
        await timed(() => {
          if (spawnSync(process.execPath, args, options).status !== 0) throw new Error(`${name} failed`);
        }),
      );
    }
  }
  const bare = median(samples.get('node -e 0') ?? []);
  for (const [name, times] of samples)
    row(count, `\`${name}\``, `${median(times).toFixed(0)} ms`, `${(median(times) / bare).toFixed(1)}x`);
  await cleanUp();
}
