import { execFileSync } from 'node:child_process';
import { appendFileSync, readdirSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { standInProject } from '../support/agents.ts';

const SPOOL = '.kickmux/nudges/main';

test('files that waited for the server arrive, however they were saved, and none is left', async () => {
  const project = standInProject();
  project.write(`${SPOOL}/a 笔记.txt`, '\uFEFFFirst line\r\nsecond line\r\n');
  project.write(`${SPOOL}/.hidden`, 'Skipped.');
  project.write(`${SPOOL}/half.TMP`, 'Skipped.');
  await project.up();
  await project.hears('\nFirst line\nsecond line\n');
  expect(project.timesHeard('Skipped.')).toBe(0);
  expect(readdirSync(project.path(SPOOL)).sort()).toEqual(['.hidden', 'half.TMP']);
});

test('a file that is written in place goes once, when it has stopped changing', async () => {
  const project = standInProject();
  await project.up();
  project.write(`${SPOOL}/slow`, 'The start,');
  const writing = setInterval(() => appendFileSync(project.path(`${SPOOL}/slow`), '.'), 100);
  await project.ok('send', '--wait', 'main', 'Meanwhile.').finally(() => clearInterval(writing));
  appendFileSync(project.path(`${SPOOL}/slow`), ' and the end.');
  await project.hears(/The start,\.* and the end\./);
  expect(project.timesHeard('The start,')).toBe(1);
});

test('a 1 GB file, a binary file, a pipe and links are refused by name and kept, under a small heap', async () => {
  const project = standInProject(undefined, { files: { secret: 'SECRET' } });
  project.env.NODE_OPTIONS = '--max-old-space-size=64';
  await project.up();
  const inSpool = (name: string) => project.path(`${SPOOL}/${name}`);
  project.write(`${SPOOL}/huge`, 'x');
  truncateSync(inSpool('huge'), 1024 ** 3);
  project.write(`${SPOOL}/binary`, Buffer.from([0x89, 0x50, 0, 0xff]));
  execFileSync('mkfifo', [inSpool('pipe')]);
  symlinkSync('loop', inSpool('loop'));
  symlinkSync(project.path('secret'), inSpool('link'));

  await project.event('nudge.refused', {}, 5);
  const refusals = project.events('nudge.refused');
  expect(refusals.map(({ reason }) => reason).sort()).toEqual([
    'binary: not UTF-8 text; save it as UTF-8',
    'huge: 1024 MB is over the limit of 256 KB',
    'link: is a symbolic link that cannot be followed',
    'loop: is a symbolic link that cannot be followed',
    'pipe: not a regular file',
  ]);
  expect(readdirSync(inSpool('.refused'))).toHaveLength(5);
  expect(statSync(String(refusals.find(({ file }) => file === 'huge')?.keptAt)).size).toBe(1024 ** 3);
  project.nudge('main', 'Still here.');
  await project.hears('Still here.');
  expect(project.timesHeard('SECRET')).toBe(0);
});
