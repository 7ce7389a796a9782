import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { atEnd } from './cleanup.ts';

export const REPO = fileURLToPath(new URL('../..', import.meta.url));
/** KICKMUX_TEST_COMMAND names an installed copy to test in place of the checkout's own. */
export const CLI = process.env.KICKMUX_TEST_COMMAND ?? join(REPO, 'dist/quick.cjs');

/** A project folder with its own home, state and runtime folders, removed when the test ends. */
export function scratch(files: Record<string, string | Buffer> = {}, name = 'project') {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'km-')));
  const root = join(base, name);
  const home = join(base, 'home');
  for (const folder of [root, home]) mkdirSync(folder, { recursive: true });
  const env: Record<string, string> = {
    PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
    HOME: home,
    KICKMUX_RUNTIME_DIR: base,
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
  };
  const path = (file: string) => join(root, file);
  const write = (file: string, content: string | Buffer, mode?: number) => {
    mkdirSync(dirname(path(file)), { recursive: true });
    writeFileSync(path(file), content, { mode });
  };
  const read = (file: string) => readFileSync(path(file), 'utf8');
  for (const [file, content] of Object.entries(files)) write(file, content);

  /** Starts the built CLI. `output` grows while it runs, and `finished` adds the exit code. */
  const start = (args: string[], options: { input?: string; env?: Record<string, string>; cwd?: string } = {}) => {
    const child = spawn(process.execPath, [CLI, ...args], {
      cwd: options.cwd ?? root,
      env: { ...env, ...options.env },
    });
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => {
      output.stdout += text;
    });
    child.stderr.setEncoding('utf8').on('data', (text) => {
      output.stderr += text;
    });
    child.stdin.on('error', () => {}).end(options.input);
    const finished = new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) =>
      child.on('close', (code) => resolve({ code, ...output })),
    );
    return { child, output, finished };
  };
  const kickmux = (...args: Parameters<typeof start>) => start(...args).finished;

  atEnd(() => rmSync(base, { recursive: true, force: true, maxRetries: 5 }));
  return { base, root, home, env, path, read, write, start, kickmux };
}
