import type { Command } from 'commander';
import { example } from '../helpers.ts';

export function define(task: Command): void {
  const subcommand = (
    name: string,
    summary: string,
    load: () => Promise<{ run(command: Command): Promise<void> }>,
  ): Command =>
    task
      .command(name)
      .description(summary)
      .action(async (...given) => (await load()).run(given.at(-1)));
  const file = ['--file <path>', "the backlog; default: the config's, or the one that was last worked on"] as const;

  example(task, 'kickmux task list', 'kickmux task retry T004 "Use the staging database"');
  example(
    subcommand('list', 'Show every task and its state', () => import('./task/list.ts'))
      .option(...file)
      .option('--json', 'print JSON'),
    'kickmux task list --file prd.json',
    `kickmux task list --json | jq -r '.[] | select(.state == "open").id'`,
  );
  example(
    subcommand('add', 'Add a task at the end of the backlog', () => import('./task/add.ts'))
      .argument('<text...>', 'its title, and on further lines its description; - reads standard input')
      .option(...file),
    'kickmux task add "Show the total on the basket page"',
  );
  example(
    subcommand(
      'retry',
      'Open a parked or skipped task again, on the branch that it has',
      () => import('./task/order.ts'),
    )
      .argument('<id>', "the task's id")
      .argument('[note...]', 'an answer or a hint for its next agent; - reads standard input')
      .option(...file),
    'kickmux task retry T004 "Use the staging database"',
  );
  example(
    subcommand('skip', 'Go on without a task; what waits for it may start', () => import('./task/order.ts'))
      .argument('<id>', "the task's id")
      .option(...file),
    'kickmux task skip T004',
  );
  example(
    subcommand('land', 'Merge and check branches, and land those that pass', () => import('./task/land.ts'))
      .argument('<branches...>', 'branches or commits, in the order to land them')
      .option('--check <command>', "a shell command that must exit 0 on the merged result; default: the config's")
      .option('--setup <command>', 'a shell command that is run before the check')
      .option('--protect <globs...>', 'existing files that no branch may change or delete')
      .option('--json', 'print events as JSON, one a line'),
    'kickmux task land origin/task/T001 origin/task/T002 --check "npm test"',
  );
}
