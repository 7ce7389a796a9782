import { createInterface } from 'node:readline';
import { installedClis, KNOWN_CLIS } from '../clis/registry.ts';
import { paint } from '../common/paint.ts';
import type { Project } from '../common/project.ts';
import { print } from './helpers.ts';

interface Choice {
  word: string;
  meaning: string;
  run(): Promise<void> | void;
}

/** A bare `kickmux` in a folder with no config offers what can be done there. */
export async function welcome(project: Project, attach: (command: string[]) => Promise<void>): Promise<void> {
  const installed = installedClis();
  const choices: Choice[] = [
    ...installed.map(({ program, title }) => ({
      word: program,
      meaning: `start ${title} in a pane`,
      run: () => attach([program]),
    })),
    {
      word: 'demo',
      meaning: 'take a tour on scripted stand-ins; it needs no account',
      run: async () => (await import('./commands/demo.ts')).runDemo(false),
    },
    {
      word: 'init',
      meaning: 'write a commented kickmux.yaml here',
      run: async () => (await import('./commands/init.ts')).runInit(project.root),
    },
  ];
  print(`There is no kickmux.yaml in ${project.root}.`);
  if (installed.length === 0) print(`No agent CLI is on PATH (${Object.keys(KNOWN_CLIS).join(', ')}).`);
  const rows = choices.map(
    ({ word, meaning }, index) => `  ${paint('bold', `${index + 1}  ${word.padEnd(7)}`)} ${meaning}`,
  );
  process.stdout.write(`\n${rows.join('\n')}\n\n`);
  await (await choose(choices))?.run();
}

/** Undefined if the person declines, with Enter, q, Ctrl+C or Ctrl+D. */
async function choose(choices: Choice[]): Promise<Choice | undefined> {
  const prompt = `Choose 1-${choices.length}, or press Enter to leave: `;
  const lines = createInterface({ input: process.stdin, output: process.stdout, prompt });
  try {
    lines.prompt();
    for await (const line of lines) {
      const answer = line.trim().toLowerCase();
      const choice = choices.find(({ word }, index) => answer === word || answer === `${index + 1}`);
      if (choice || /^(q|quit|)$/.test(answer)) return choice;
      lines.prompt();
    }
    print('');
    return undefined;
  } finally {
    lines.close();
  }
}
