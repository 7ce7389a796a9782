import type { Command } from 'commander';
import { runHook } from '../../lesson-hook.ts';

/** For the spellings that the installed command does not hand straight to `runHook`. */
export function run(command: Command): void {
  runHook(command.optsWithGlobals());
}
