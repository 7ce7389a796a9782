import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import { MINUTE, SECOND } from '../common/duration.ts';
import { errorMessage, UserError } from '../common/errors.ts';

/** Git takes no lock that it can do without, and runs no monitor that an agent configured. */
const UNOBTRUSIVE = ['--no-optional-locks', '-c', 'core.fsmonitor=false'];

/** Git's output. A failure carries git's own last word. */
export async function git(cwd: string, ...words: string[]): Promise<string> {
  const options = { cwd, timeout: 5 * MINUTE, maxBuffer: 64 * 1024 * 1024 };
  try {
    return (await promisify(execFile)('git', [...UNOBTRUSIVE, ...words], options)).stdout;
  } catch (error) {
    throw new UserError(`git ${words[0]}: ${errorMessage(error).trim().split('\n').at(-1)}`);
  }
}

/** Undefined if git fails, as it does outside a repository. */
export function tryGit(cwd: string, ...words: string[]): Promise<string | undefined> {
  return git(cwd, ...words).catch(() => undefined);
}

/** For a quick question that cannot wait. Empty if git fails. */
export function gitNow(cwd: string, ...words: string[]): string {
  return spawnSync('git', [...UNOBTRUSIVE, ...words], { cwd, encoding: 'utf8', timeout: 2 * SECOND }).stdout ?? '';
}
