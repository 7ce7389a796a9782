import type { Command } from 'commander';
import { EXIT } from '../../common/errors.ts';
import { example, print, projectOf } from '../helpers.ts';
import { startConfigured } from '../launching.ts';

export function define(command: Command): void {
  command.option(
    '--fresh',
    'start the configured agents anew, and forget conversations, added panes, marks and budgets',
  );
  example(command, 'kickmux up && kickmux status').action(async ({ fresh }: { fresh?: boolean }) => {
    const { started, failures, notes } = await startConfigured(projectOf(command), false, fresh);
    const lines = [...started.map((name) => `started ${name}`), ...notes];
    if (failures.length > 0) process.exitCode = EXIT.failure;
    else if (lines.length === 0) lines.push('already running');
    for (const line of lines) print(line);
  });
}
