import { type ChildProcess, spawn } from 'node:child_process';
import { PassThrough, type Readable } from 'node:stream';
import { errorCode, errorMessage, UsageError, UserError } from '../common/errors.ts';
import { firstLine, shellWord } from '../common/text.ts';
import { splitCommand } from '../config/command-line.ts';
import { type Envelope, GREETING, seal } from './envelope.ts';

/** What ssh exits with when the failure is its own. */
export const SSH_FAILED: number = 255;
const NOT_FOUND = 127;
const KEPT_CHARACTERS = 4000;
const GREETING_LINE = new RegExp(`${GREETING}(\\d+)\\r?\\n`);
/** A silent link counts as dropped after 15 seconds. */
const OPTIONS = ['ServerAliveInterval=5', 'ServerAliveCountMax=3', 'ConnectTimeout=10', 'LogLevel=ERROR'];
/** A host's own `RemoteCommand`, as for tmux at each login, would make ssh refuse ours. */
const OUR_COMMAND = 'RemoteCommand=none';

export interface SshTarget {
  host: string;
  dir: string;
}

/** `HOST[:DIR]`, as scp reads it. */
export function parseTarget(text: string): SshTarget {
  const [, user = '', bracketed, plain, dir = ''] =
    /^([^:[\]]*@)?(?:\[([^\]]+)\]|([^:[\]@]+))(?::(.*))?$/s.exec(text) ?? [];
  const host = user + (bracketed ?? plain ?? '');
  if (!/^[^\s-]\S*$/.test(host)) throw new UsageError(`--host takes [USER@]HOST[:DIR], not "${text}"`);
  return { host, dir };
}

export interface SshOptions {
  stdin: 'inherit' | 'pipe' | 'ignore';
  /** Give the command a terminal. */
  terminal?: boolean;
  /** Nobody is there to answer, so ssh must not ask for a password. */
  unattended?: boolean;
}

/** One run of kickmux on another machine. */
export class Ssh {
  readonly child: ChildProcess;
  /** What the far kickmux prints, without what came before its greeting. */
  readonly output: PassThrough = new PassThrough();
  readonly exited: Promise<number>;
  /** The far machine's clock when kickmux started there. Undefined until it has. */
  startedAt: number | undefined;
  /** Whether standard error is passed on once kickmux has started. Before that it only explains a failure. */
  showsErrors: boolean = true;
  private lastWords = '';
  private readonly target: SshTarget;

  constructor(target: SshTarget, envelope: Omit<Envelope, 'dir'>, { stdin, terminal, unattended }: SshOptions) {
    this.target = target;
    const [program = '', ...own] = splitCommand(process.env.KICKMUX_SSH || 'ssh');
    const options = [...OPTIONS, OUR_COMMAND, ...(unattended ? ['BatchMode=yes'] : [])].flatMap((option) => [
      '-o',
      option,
    ]);
    const kickmux = `${process.env.KICKMUX_REMOTE || 'kickmux'} ${seal({ ...envelope, dir: target.dir })}`;
    // A login shell, because agents started there need the PATH and keys that the person's profile sets.
    const command = `exec "$SHELL" -lc ${shellWord(kickmux)}`;
    this.child = spawn(program, [...own, ...options, terminal ? '-t' : '-T', '--', target.host, command], {
      stdio: [stdin, 'pipe', 'pipe'],
    });
    this.child.stdin?.on('error', () => {});
    this.child.stderr?.on('data', (text: Buffer) => {
      this.remember(text.toString());
      if (this.startedAt !== undefined && this.showsErrors) process.stderr.write(text);
    });
    this.skipToGreeting(this.child.stdout as Readable);
    this.exited = new Promise((resolve) => {
      this.child.on('error', (error) =>
        this.remember(
          `cannot run ${program}: ${errorCode(error) === 'ENOENT' ? 'install OpenSSH' : errorMessage(error)}`,
        ),
      );
      this.child.on('close', (code) => {
        if (this.startedAt === undefined) this.output.end();
        resolve(code === null || code < 0 ? SSH_FAILED : code);
      });
    });
  }

  /** Why it ended with this code, as one line. */
  failure(code: number): UserError {
    const { host } = this.target;
    const reason = firstLine(this.lastWords.trim().split('\n').at(-1) ?? '', 300).replace(/^(kickmux|ssh): /, '');
    if (this.startedAt !== undefined && code !== SSH_FAILED && code !== 0) return new UserError(reason, code);
    if (this.startedAt !== undefined) return new UserError(`lost the connection to ${host}`);
    if (code === SSH_FAILED) return new UserError(`cannot reach ${host}: ${reason}`);
    const advice = code === NOT_FOUND ? '; install it there, or give its command in KICKMUX_REMOTE' : '';
    return new UserError(`kickmux did not start on ${host} (${reason || `exit code ${code}`})${advice}`);
  }

  /** What the far kickmux has warned of so far. */
  warnings(): string[] {
    return this.lastWords.match(/(?<=^kickmux: ).*/gm) ?? [];
  }

  private remember(text: string): void {
    this.lastWords = (this.lastWords + text).slice(-KEPT_CHARACTERS);
  }

  private skipToGreeting(stdout: Readable): void {
    let seen = '';
    const look = (chunk: Buffer): void => {
      seen = seen.slice(-KEPT_CHARACTERS) + chunk.toString('latin1');
      const greeting = GREETING_LINE.exec(seen);
      if (!greeting) return;
      if (this.showsErrors) process.stderr.write(this.lastWords);
      this.startedAt = Number(greeting[1]);
      this.output.write(Buffer.from(seen.slice(greeting.index + greeting[0].length), 'latin1'));
      stdout.off('data', look).pipe(this.output);
    };
    stdout.on('data', look).on('end', () => {
      // With a terminal, the shell's own errors come this way.
      if (this.startedAt === undefined) this.lastWords ||= seen;
    });
  }
}
