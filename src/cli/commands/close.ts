import type { Command } from 'commander';
import { describeUnmerged } from '../../protocol/inspection.ts';
import { callServer } from '../connect.ts';
import { example, print, projectOf } from '../helpers.ts';

export function define(command: Command): void {
  command.argument('[agent]').action(async (agent: string | undefined) => {
    const project = projectOf(command);
    // A broken worktree must not keep its agent from being closed.
    const unmerged = await callServer(project, 'unmerged', { agent }).catch(() => null);
    await callServer(project, 'close', { agent });
    print(unmerged ? `closed\n${describeUnmerged(unmerged)}` : 'closed');
  });
  example(command, 'kickmux close reviewer');
}
