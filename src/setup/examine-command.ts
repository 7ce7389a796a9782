import { spawnSync } from 'node:child_process';
import { type Diagnosis, ok, problem } from '../clis/preflight.ts';
import { expandHome } from '../config/command-line.ts';

const FIRST_PROGRAM = /^(?:\w+=[^\s'"]* +)*(~?[\p{L}\p{N}_./+-]+)(?=[\s;]|$)/u;

/** Whether a command's first program can be found. The command is not run: a check can take an hour. */
export function examineCommand(
  what: string,
  command: string | string[],
  cwd: string,
  env: NodeJS.ProcessEnv = process.env,
): Diagnosis {
  const program = Array.isArray(command) ? command[0] : expandHome(FIRST_PROGRAM.exec(command.trim())?.[1] ?? '');
  if (!program) return ok(`${what} is shell code, which was not looked into`);
  const test = program.includes('/') ? 'test -f "$0" -a -x "$0"' : 'command -v "$0"';
  return spawnSync('/bin/sh', ['-c', test, program], { cwd, env }).status === 0
    ? ok(`${what} starts ${program}`)
    : problem(`${what} starts ${program}, which cannot be run from ${cwd}`, 'install it, or make it executable');
}
