import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { formatDuration } from '../common/duration.ts';
import { errorMessage } from '../common/errors.ts';
import { plainText } from '../common/text.ts';
import { endProcesses, MARKER_VARIABLE } from './process-tree.ts';

const TAIL_BYTES = 4000;

export interface ShellCommand {
  command: string;
  cwd: string;
  env: Record<string, string | undefined>;
  /** Marks its processes, so that `endProcesses` can end it early. */
  marker: string;
  timeout: number;
  input?: string;
}

export interface ShellResult {
  /** How it failed, if it did. */
  failure: string | undefined;
  /** The end of all that it printed. */
  tail: string;
}

/** Runs one of the user's commands, and leaves none of its processes behind. */
export async function runShellCommand({
  command,
  cwd,
  env,
  marker,
  timeout,
  input,
}: ShellCommand): Promise<ShellResult> {
  const child = spawn('/bin/sh', ['-c', command], { cwd, env: { ...env, [MARKER_VARIABLE]: marker }, detached: true });
  let tail = Buffer.alloc(0);
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk: Buffer) => {
      tail = Buffer.concat([tail, chunk]).subarray(-TAIL_BYTES);
    });
  }
  child.stdin.on('error', () => {}).end(input);
  const signal = AbortSignal.timeout(Math.min(timeout, 2 ** 31 - 1));
  const failure = await once(child, 'exit', { signal }).then(
    ([code, killedBy]) =>
      code === 0 ? undefined : killedBy ? `was killed by ${killedBy}` : `exited with code ${code}`,
    (error) =>
      signal.aborted ? `timed out after ${formatDuration(timeout)}` : `could not start: ${errorMessage(error)}`,
  );
  await endProcesses({ marker, leader: child.pid });
  return { failure, tail: plainText(tail.toString()).trim() };
}
