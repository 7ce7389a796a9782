import { Command, CommanderError } from 'commander';
import { EXIT, errorCode, errorMessage, UserError } from '../common/errors.ts';
import { warn } from './helpers.ts';
import type { CommandEntry } from './quick-commands.ts';

/** What both entry points share: the options of every command, and the wording of usage errors. */
export function baseProgram(): Command {
  return new Command('kickmux')
    .option('--config <file>', 'use this config file')
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 'kickmux:').replace('\n(', ' (')) })
    .exitOverride();
}

/** Runs the process's one job. A failure becomes one line and an exit code. */
export async function execute(job: () => Promise<unknown>): Promise<void> {
  // `kickmux log | head` closes the pipe early, which is no failure.
  process.stdout.on('error', (error) => process.exit(errorCode(error) === 'EPIPE' ? EXIT.ok : EXIT.failure));
  process.stderr.on('error', () => {});
  try {
    await job();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
    } else {
      warn(errorMessage(error));
      process.exitCode = error instanceof UserError ? error.exitCode : EXIT.failure;
    }
  }
}

/** Runs a command line whose first word is the command that `load` gives, and knows of no other command. */
export function executeAlone(words: string[], load: CommandEntry['load']): Promise<void> {
  return execute(async () => {
    const program = baseProgram();
    (await load()).define(program.command(words[0] ?? ''));
    await program.parseAsync(words, { from: 'user' });
  });
}
