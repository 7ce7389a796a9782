import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { atEnd } from '../support/cleanup.ts';
import { shell } from '../support/examples.ts';
import { drive } from '../support/project.ts';
import { CLI, REPO, scratch } from '../support/scratch.ts';

// Follows docs/walkthrough.md as a reader does.

const PAGE = join(REPO, 'docs/walkthrough.md');
/** A file to save, under a line with its name, or a command with its output. */
const STEPS = /^`(?<file>\S+)`:\n\n```\w+\n(?<text>.*?)^```|^\$ (?<command>[^\n]*)\n(?<shown>.*?)(?=^\$ |^```)/gms;
/** Lines that are left out, and those of the report that draw or rank this run's own timing. */
const NOT_COMPARED = /^\s*(\.\.\.)?$|[█░]|^\s+K$|^ {2}time |^[\s\d:]+$/;

const LAST_WORDS = 'The total now counts each piece, and starts from 0.';

/** An empty folder, for a person whose `claude` is the stand-in, logged in and trusting that folder. */
function newcomer() {
  const project = drive(scratch({}, 'home/shop'));
  const save = (file: string, text: string) => project.write(`../${file}`, text, 0o755);
  save('bin/kickmux', `#!/bin/sh\nexec node "${CLI}" "$@"\n`);
  const projects = { [project.root]: { hasTrustDialogAccepted: true } };
  save('.claude.json', JSON.stringify({ hasCompletedOnboarding: true, oauthAccount: {}, projects }));
  save('.gitconfig', '[user]\nname = you\nemail = you@example.com\n');
  project.env.PATH = `${project.home}/bin:${REPO}/docs/stand-in:${project.env.PATH}`;
  atEnd(project.down);
  return project;
}

/** Without what differs from run to run: durations, ids, numbers, and the padding that follows from them. */
const steady = (line: string) =>
  line
    .replace(/\b[\d.]+(ms|s|m)\b( \d+s\b)?/g, 'TIME')
    .replace(/\b[\da-f]{6,}\b/g, 'ID')
    .replace(/\d\d[:-]\d\d(:\d\d)?|\d{4}-(?=\d)|\d+\.\d+\.\d+/g, 'N')
    .replace(/ +/g, ' ');

test("the walkthrough's commands print what it shows", { timeout: 180_000 }, async () => {
  const project = newcomer();
  const failures: string[] = [];
  for (const step of readFileSync(PAGE, 'utf8').matchAll(STEPS)) {
    const { file, text = '', command = '', shown = '' } = step.groups ?? {};
    if (file) {
      project.write(file, text);
      continue;
    }
    // A reader is slower than a script: the dialog has settled, and by morning the last turn has ended.
    if (command === 'kickmux inbox') await project.event('agent.attention');
    if (command === 'kickmux report') await project.event('agent.said', { text: LAST_WORDS });
    const { code, output } = await shell(`exec 2>&1; ${command}`, project);
    if (code !== 0) failures.push(`${command} exits with ${code}`);
    const printed = output.replaceAll(project.home, '/home/you');
    const wanted = shown.split('\n').filter((line) => !NOT_COMPARED.test(line));
    for (const line of wanted)
      expect(printed.split('\n').map(steady), `$ ${command}\n${printed}`).toContain(steady(line));
  }
  expect(failures).toEqual(['kickmux run exits with 3']);
  expect(project.read('receipt.js')).toContain('./tax.js');
  expect((await shell('npm test', project)).code).toBe(0);
});
