import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { forAgents } from '../common/environment.ts';
import { errorCode } from '../common/errors.ts';
import { formatBytes, plainText } from '../common/text.ts';
import { endProcesses, MARKER_VARIABLE } from '../platform/process-tree.ts';
import { type Job, MAX_ANSWER_BYTES } from './backend.ts';

const ERROR_TAIL_LENGTH = 4000;

/** Runs a program with the question on its standard input. `marker` finds all its processes again. */
export async function askCommand(
  command: string | string[],
  { question, env, signal, cwd, marker }: Job & { cwd: string; marker: string },
): Promise<string> {
  const [program = '', ...args] = typeof command === 'string' ? ['/bin/sh', '-c', command] : command;
  const child = spawn(program, args, {
    cwd,
    // A tab is no agent, even if the server was started from a pane.
    env: { ...forAgents(env), [MARKER_VARIABLE]: marker },
    detached: true,
  });
  const chunks: Buffer[] = [];
  let size = 0;
  let errorTail = '';
  child.stdout.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size <= MAX_ANSWER_BYTES) chunks.push(chunk);
    else child.emit('error', new Error(`the answer is over the limit of ${formatBytes(MAX_ANSWER_BYTES)}`));
    if (size > MAX_ANSWER_BYTES) child.stdout.destroy();
  });
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    errorTail = (errorTail + text).slice(-ERROR_TAIL_LENGTH);
  });
  // A program may exit without reading its input.
  child.stdin.on('error', () => {}).end(question.endsWith('\n') ? question : `${question}\n`);

  // What it left running in the background would hold its output open.
  const exited = once(child, 'exit', { signal }).finally(() => endProcesses({ marker, leader: child.pid }));
  const closed = once(child, 'close', { signal });
  await Promise.allSettled([exited, closed]);
  await exited.catch((error: unknown) => {
    throw errorCode(error) === 'ENOENT' ? new Error(`cannot run ${program}: no such program`) : error;
  });
  const [code, endedBy] = await closed;
  if (code === 0) return Buffer.concat(chunks).toString();
  const lastWords = plainText(errorTail.trim() || Buffer.concat(chunks).subarray(-ERROR_TAIL_LENGTH).toString())
    .trim()
    .split('\n')
    .slice(-3)
    .join(' ');
  throw new Error(
    `the command ${endedBy ? `was ended by ${endedBy}` : `exited with ${code}`}${lastWords && `: ${lastWords}`}`,
  );
}
