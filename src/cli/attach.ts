import { isInPaneOf } from '../common/environment.ts';
import { UsageError } from '../common/errors.ts';
import type { Project } from '../common/project.ts';
import type { TuiOptions } from '../tui/main.ts';
import { connect, findServer } from './connect.ts';
import { hasTerminal, print } from './helpers.ts';
import { adHocAgent, startConfigured, withServer } from './launching.ts';
import { withProgress } from './progress.ts';

export function requireTerminal(): void {
  if (!hasTerminal())
    throw new UsageError('attaching needs a terminal; use `kickmux up` to start detached, or `kickmux run`');
}

/** Bare `kickmux`, and `kickmux -- COMMAND`. `welcome` takes over where there is nothing to start or to show. */
export async function startAndAttach(
  project: Project,
  command: string[],
  welcome?: () => Promise<void>,
): Promise<void> {
  requireTerminal();
  if (isInPaneOf(project.root)) throw new UsageError('this is already one of its panes');
  if (welcome && command.length === 0 && !project.configFile && !(await findServer(project))?.destroy())
    return welcome();
  // The screen's code loads while the agents start.
  await Promise.all([import('../tui/main.ts'), withProgress('Starting the agents', () => start(project, command))]);
  await showScreen({ connect: () => connect(project) }, 'kickmux');
}

/** Starts the one agent of `command` unless it runs already, or with no command those of the config. */
export async function start(project: Project, command: string[]): Promise<void> {
  if (command.length === 0) await startConfigured(project, true);
  else await withServer(project, (peer) => peer.call('add', { ...adHocAgent(command), reuse: true }));
}

/** `invocation` is how the person reaches this project again. */
export async function showScreen(options: TuiOptions, invocation: string): Promise<void> {
  const ending = await (await import('../tui/main.ts')).runTui(options);
  print(
    ending === 'detached'
      ? `Detached. The agents keep running: \`${invocation}\` attaches, \`${invocation} down\` stops them.`
      : 'Stopped.',
  );
}
