import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { gitLine } from '../workspace/changes.ts';

/** Asked outside any repository, whose config an agent could have written. */
async function gitPager(): Promise<string> {
  const forDiff = await gitLine('/', 'config', 'pager.diff');
  if (/^(false|no|off|0)$/i.test(forDiff ?? '')) return 'cat';
  if (forDiff && !process.env.GIT_PAGER && !/^(true|yes|on|1)$/i.test(forDiff)) return forDiff;
  return (await gitLine('/', 'var', 'GIT_PAGER')) ?? 'cat';
}

/** Shows text through the person's git pager. With `hold`, even a short text stays until they dismiss it. */
export async function page(text: string, hold: boolean): Promise<void> {
  const pager = await gitPager();
  const { LESS = hold ? 'R' : 'FRX', LV = '-c' } = process.env;
  const isLess = /^(\S*\/)?(less|pager)( [^|;&]*)?$/.test(pager);
  const held = isLess ? `${pager} -+F` : `{ ${pager}\n}; printf '\\nPress Enter to go back. '; read -r line </dev/tty`;
  // Ctrl+C is the pager's, as it is under git.
  process.on('SIGINT', () => {});
  const child = spawn('/bin/sh', ['-c', `trap : INT; ${hold ? held : pager}`], {
    env: { ...process.env, LESS, LV },
    stdio: ['pipe', 'inherit', 'inherit'],
  });
  child.stdin.on('error', () => {}).end(text);
  const [code] = await once(child, 'exit');
  // The shell's code for a program that is not installed.
  if (code === 127) process.stdout.write(text);
}
