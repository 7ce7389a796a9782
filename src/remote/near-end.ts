import { constants } from 'node:os';
import { finished } from 'node:stream/promises';
import { requireTerminal, showScreen } from '../cli/attach.ts';
import { hasTerminal } from '../cli/helpers.ts';
import type { CommandLine } from '../cli/words.ts';
import { UserError } from '../common/errors.ts';
import { shellWord } from '../common/text.ts';
import { connectOverSsh } from './relay.ts';
import { resumable, runResuming } from './resuming.ts';
import { parseTarget, SSH_FAILED, Ssh, type SshTarget } from './ssh.ts';

/** `kickmux --host HOST[:DIR] ...`: the screen runs here, and every other command runs there. */
export async function runOnHost(host: string, line: CommandLine): Promise<void> {
  const target = parseTarget(host);
  if (line.asksAbout) return runOnce(target, line.words);
  if (line.name === undefined) {
    requireTerminal();
    const options = { connect: connectOverSsh(target, line.words), caption: target.host, host };
    return showScreen(options, `kickmux --host ${shellWord(host)}`);
  }
  const job = resumable(line);
  return job ? runResuming(target, job) : runOnce(target, line.words);
}

/** A command that is cut off is not repeated, since it may have been carried out. */
async function runOnce(target: SshTarget, words: string[]): Promise<void> {
  const terminal = hasTerminal() && process.stderr.isTTY;
  // In `kickmux log | less`, the keys are the pager's.
  const stdin = terminal || !process.stdin.isTTY || words.includes('-') ? 'inherit' : 'ignore';
  const ssh = new Ssh(target, { words }, { stdin, terminal });
  for (const signal of ['SIGTERM', 'SIGHUP'] as const)
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  process.on('exit', () => ssh.child.kill());
  ssh.output.pipe(process.stdout);
  const [code] = await Promise.all([ssh.exited, finished(ssh.output)]);
  if (ssh.startedAt === undefined) throw ssh.failure(code);
  if (code === SSH_FAILED) throw new UserError(`${ssh.failure(code).message}; the command may have been carried out`);
  process.exitCode = code;
}
