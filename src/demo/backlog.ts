import { git } from '../workspace/git.ts';
import { commitTree } from '../workspace/landing.ts';
import type { Rule } from './stand-in/script.ts';

// The demo's small backlog. Its first two tasks edit the same line, so whichever comes second goes back to its author.

const exported = (name: string): string => `echo "export * from './${name}.mjs';" >> text/index.mjs`;

function task(when: string, ...commands: string[]): Rule {
  return { when, steps: [{ think: 1500 }, ...commands.map((run) => ({ run })), { run: 'kickmux done' }] };
}

const WORKER: Rule[] = [
  task('conflict markers in text/index', "grep '^export' text/index.mjs > kept && mv kept text/index.mjs"),
  task('task is T1 ', `echo "export const words = (text) => text.split(' ');" > text/words.mjs`, exported('words')),
  task('task is T2 ', 'echo "export const shout = (text) => text.toUpperCase();" > text/shout.mjs', exported('shout')),
  task(
    'task is T3 ',
    `echo "import { words } from './words.mjs'; export const count = (text) => words(text).length;" > text/count.mjs`,
    exported('count'),
  ),
];

export const BACKLOG_FILES: Record<string, string> = {
  'BACKLOG.md': '- [ ] T1 Add words()\n- [ ] T2 Add shout()\n- [ ] T3 Add count() (depends on T1, T2)\n',
  'text/index.mjs': 'export {};\n',
  '.tour/worker.json': JSON.stringify({ rules: WORKER }),
};

export const BACKLOG_CONFIG = { file: 'BACKLOG.md', parallel: 2, check: 'node text/index.mjs' };

/** Makes the demo's folder a repository, whatever the person's git config asks of a commit. */
export async function commitDemo(root: string): Promise<void> {
  await git(root, 'init', '--quiet', '--template=');
  await git(root, 'add', '--all', '--force');
  await git(root, 'update-ref', 'HEAD', await commitTree(root, (await git(root, 'write-tree')).trim(), [], 'Start'));
}
