import type { Command } from 'commander';
import { sendRequest } from '../agent-request.ts';
import { example, textArgument } from '../helpers.ts';

export function define(command: Command): void {
  command
    .argument('<question...>', 'what only the person can decide; - reads it from standard input')
    .option('--agent <name>', 'outside a pane: who is blocked')
    .action(async (words: string[], { agent }: { agent?: string }) =>
      sendRequest(command, { type: 'blocked', question: await textArgument(words) }, agent),
    );
  example(command, 'kickmux blocked "May I drop the legacy table? The migration cannot keep it."');
}
