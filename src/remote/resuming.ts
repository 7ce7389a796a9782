import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { printEvents } from '../cli/event-line.ts';
import { durationOption, print, warn } from '../cli/helpers.ts';
import { beforeDashes, type CommandLine } from '../cli/words.ts';
import { SECOND } from '../common/duration.ts';
import { EXIT, UserError } from '../common/errors.ts';
import { parseJsonLines } from '../common/json-lines.ts';
import type { JournalEvent } from '../protocol/events.ts';
import { SSH_FAILED, Ssh, type SshTarget } from './ssh.ts';

const FIRST_PAUSE = 200;
const LONGEST_PAUSE = 5 * SECOND;

/** A command that only watches, and so can be taken up again after a drop. */
export interface Resumable {
  /** The words for one attempt. A later attempt is told the far machine's clock at the first. */
  words(firstStartedAt: number | undefined): string[];
  onLine(line: string): void;
  /** When to give up, by this machine's clock. */
  deadline?: number;
}

export function resumable({ name, words }: CommandLine): Resumable | undefined {
  const options = { follow: { type: 'boolean', short: 'f' }, timeout: { type: 'string' } } as const;
  const { values } = parseArgs({ args: words, options, strict: false });
  if (name === 'log' && values.follow) return followLog(words, values.json === true);
  if (name !== 'wait') return undefined;
  const deadline = typeof values.timeout === 'string' ? Date.now() + durationOption(values.timeout) : undefined;
  return {
    words: (resumed) =>
      resumed && deadline ? withOptions(words, '--timeout', `${Math.max(1, deadline - Date.now())}ms`) : words,
    onLine: print,
    deadline,
  };
}

/** Events travel as JSON, so that after a drop the log goes on from the last one shown: no gap, and none twice. */
function followLog(words: string[], json: boolean): Resumable {
  let lastAt: string | undefined;
  let shownAtLast = 0;
  let toSkip = 0;
  return {
    words(firstStartedAt: number | undefined): string[] {
      toSkip = shownAtLast;
      const since = lastAt ?? (firstStartedAt && new Date(firstStartedAt).toISOString());
      return withOptions(words, '--json', ...(since ? ['--since', since, '--lines', 'all'] : []));
    },
    onLine(line: string): void {
      const [event] = parseJsonLines<JournalEvent>(line);
      if (!event || (event.at === lastAt && toSkip-- > 0)) return;
      if (event.at !== lastAt) [lastAt, shownAtLast, toSkip] = [event.at, 0, 0];
      shownAtLast++;
      printEvents([event], json);
    },
  };
}

/** Of an option that is given twice, the later counts. */
function withOptions(words: string[], ...options: string[]): string[] {
  return words.toSpliced(beforeDashes(words).length, 0, ...options);
}

export async function runResuming(target: SshTarget, job: Resumable): Promise<void> {
  let firstStartedAt: number | undefined;
  for (let pause = FIRST_PAUSE; ; pause = Math.min(pause * 2, LONGEST_PAUSE)) {
    const envelope = { words: job.words(firstStartedAt), tethered: true };
    const ssh = new Ssh(target, envelope, { stdin: 'pipe', unattended: firstStartedAt !== undefined });
    for await (const line of createInterface({ input: ssh.output })) job.onLine(line);
    const code = await ssh.exited;
    firstStartedAt ??= ssh.startedAt;
    if (ssh.startedAt === undefined && (firstStartedAt === undefined || code !== SSH_FAILED)) throw ssh.failure(code);
    if (code !== SSH_FAILED) {
      process.exitCode = code;
      return;
    }
    if (ssh.startedAt !== undefined) {
      warn(`${ssh.failure(code).message}; trying again`);
      pause = FIRST_PAUSE;
    }
    if (job.deadline && Date.now() >= job.deadline)
      throw new UserError(`timed out: ${ssh.failure(code).message}`, EXIT.timedOut);
    await sleep(pause);
  }
}
