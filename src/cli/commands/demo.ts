import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { MINUTE, SECOND } from '../../common/duration.ts';
import { outsidePane } from '../../common/environment.ts';
import { type Project, projectAt } from '../../common/project.ts';
import { commitDemo } from '../../demo/backlog.ts';
import { playPerson } from '../../demo/person.ts';
import { demoFiles } from '../../demo/project.ts';
import { gitCanLand } from '../../workspace/landing.ts';
import { connect } from '../connect.ts';
import { example, hasTerminal, print } from '../helpers.ts';
import { startConfigured } from '../launching.ts';
import { stopServer } from './down.ts';

const CAPTION = 'demo: scripted stand-ins, no model';

export function define(command: Command): void {
  command
    .option('--headless', 'print events in place of the screen; the default with no terminal')
    .action(({ headless }: { headless?: boolean }) => runDemo(headless || !hasTerminal()));
  example(command, 'kickmux demo');
}

/** Plays the tour in a scratch folder, and leaves nothing behind. */
export async function runDemo(headless: boolean): Promise<void> {
  const scratch = mkdtempSync(join(tmpdir(), 'kickmux-demo-'));
  const [root, home] = [join(scratch, 'slug'), join(scratch, 'home')];
  const ended = new AbortController();
  process.env = { ...outsidePane(process.env), XDG_STATE_HOME: join(home, 'state') };
  try {
    // The rest of the tour needs no git.
    const withBacklog = await gitCanLand(scratch);
    for (const [name, text] of Object.entries(demoFiles(home, withBacklog))) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), text);
    }
    if (withBacklog) await commitDemo(root);
    const project = projectAt(root);
    void playPerson({
      connect: () => connect(project),
      patience: headless ? 0 : 6 * SECOND,
      signal: ended.signal,
      onAnswer: headless
        ? ({ agent, title }) =>
            print(
              `The demo played you: \`kickmux inbox\` showed ${title}\nand \`kickmux answer ${agent} --allow\` let it run.`,
            )
        : undefined,
    });
    await (headless ? playHeadless : playOnScreen)(project);
  } finally {
    ended.abort();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function playHeadless(project: Project): Promise<void> {
  const { runHeadless } = await import('./run.ts');
  print(`kickmux ${CAPTION}. The agents follow a script, and all that kickmux does is real.\n`);
  await runHeadless(project, [], { timeout: 5 * MINUTE });
}

async function playOnScreen(project: Project): Promise<void> {
  try {
    const [{ runTui }] = await Promise.all([import('../../tui/main.ts'), startConfigured(project, true)]);
    await runTui({ connect: () => connect(project), caption: CAPTION });
  } finally {
    await stopServer(project);
  }
  print('The demo has ended. To start on a project of your own, run `kickmux init` there.');
}
