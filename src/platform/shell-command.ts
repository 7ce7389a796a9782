import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration } from '../common/duration.ts';
import { errorMessage } from '../common/errors.ts';
import { plainText } from '../common/text.ts';
import { endProcesses, MARKER_VARIABLE } from './process-tree.ts';

const TAIL_CHARACTERS = 4000;
/** Far more than is reported, so that a secret that reaches into the tail is still whole when it is redacted. */
const KEPT_BYTES = 128 * 1024;
/** How long to read on after the command has ended. A daemon that escaped may hold the pipes for ever. */
const DRAIN_MS = 250;

export interface ShellCommand {
  command: string;
  cwd: string;
  env: Record<string, string | undefined>;
  /** Marks its processes, so that `endProcesses` can end it early. */
  marker: string;
  timeout: number;
  input?: string;
  /** Ends it early. */
  signal?: AbortSignal;
  /** Sees the output before it is trimmed or cut. */
  redact?(text: string): string;
}

export interface ShellResult {
  /** How it failed, if it did. */
  failure: string | undefined;
  /** The end of all that it printed. */
  tail: string;
}

/** Runs one of the user's commands, and leaves none of its processes behind. */
export async function runShellCommand(options: ShellCommand): Promise<ShellResult> {
  const { command, cwd, env, marker, timeout, input, signal, redact = (text) => text } = options;
  if (signal?.aborted) return { failure: 'was stopped', tail: '' };
  const child = spawn('/bin/sh', ['-c', command], { cwd, env: { ...env, [MARKER_VARIABLE]: marker }, detached: true });
  const drained = new Promise((resolve) => child.once('close', resolve));
  let output = Buffer.alloc(0);
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk: Buffer) => {
      output = Buffer.concat([output, chunk]).subarray(-KEPT_BYTES);
    });
  }
  child.stdin.on('error', () => {}).end(input);
  const overdue = AbortSignal.timeout(Math.min(timeout, 2 ** 31 - 1));
  const failure = await once(child, 'exit', { signal: AbortSignal.any(signal ? [overdue, signal] : [overdue]) }).then(
    ([code, killedBy]) =>
      code === 0 ? undefined : killedBy ? `was killed by ${killedBy}` : `exited with code ${code}`,
    (error) => {
      if (signal?.aborted) return 'was stopped';
      return overdue.aborted ? `timed out after ${formatDuration(timeout)}` : `could not start: ${errorMessage(error)}`;
    },
  );
  await endProcesses({ marker, leader: child.pid });
  await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false })]);
  for (const stream of child.stdio) stream?.destroy();
  // Twice: a secret may hold characters that plain text loses, or be split by colours.
  const text = redact(plainText(redact(output.toString())));
  return { failure, tail: text.trim().slice(-TAIL_CHARACTERS).toWellFormed() };
}
