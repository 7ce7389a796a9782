import type { Command } from 'commander';
import type { Params } from '../../protocol/peer.ts';
import { example, print, projectOf } from '../helpers.ts';
import { adHocAgent, withServer } from '../launching.ts';

export function define(command: Command): void {
  command
    .usage('[options] NAME -- COMMAND...')
    .argument('<name>', "the agent's name")
    .argument('<command...>', 'the program and its arguments')
    .option('--prompt <text>', 'its task')
    .option('--automode', 'keep it working with nobody watching')
    .option('--worktree', 'give it a git worktree and a branch of its own')
    .option('--setup <command>', 'a shell command that is run once in its new worktree')
    .option('--check <command>', 'a shell command that must exit 0 for the work to count as done')
    .option('--profile <name>', "a known CLI's name, generic, or a profile file")
    .action(
      async (
        name: string,
        words: string[],
        options: Pick<Params<'add'>, 'prompt' | 'automode' | 'profile' | 'worktree' | 'setup' | 'check'>,
      ) => {
        await withServer(projectOf(command), (peer) => peer.call('add', { name, ...adHocAgent(words), ...options }));
        print(`started ${name}`);
      },
    );
  example(command, 'kickmux add reviewer --prompt "Review the last commit" -- codex');
}
