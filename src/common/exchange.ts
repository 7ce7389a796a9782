import {
  appendFileSync,
  chmodSync,
  closeSync,
  constants,
  existsSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { errorCode, UserError } from './errors.ts';
import { readBytes } from './text-file.ts';

// `.kickmux/` is writable by sandboxed agents, so nothing here follows a link out of it.

export const EXCHANGE: string = '.kickmux';
export const WORKTREES: string = 'worktrees';

/** Makes `.kickmux/<parts>` under the project root and returns its path. */
export function exchangeFolder(root: string, ...parts: string[]): string {
  let folder = root;
  for (const part of [EXCHANGE, ...parts]) {
    folder = join(folder, part);
    const stats = lstatSync(folder, { throwIfNoEntry: false });
    if (!stats) makeFolder(folder);
    else if (!stats.isDirectory()) throw new UserError(`${folder}: must be a folder, not a file or a link`);
    // A script may have made it first, with its own umask.
    else if (part === EXCHANGE && stats.mode & 0o077 && stats.uid === process.getuid?.()) chmodSync(folder, 0o700);
  }
  const ignoreFile = join(root, EXCHANGE, '.gitignore');
  if (!existsSync(ignoreFile)) placeFile(ignoreFile, '*\n');
  return folder;
}

/** Never with its parents: a project that was moved must not appear again, empty, in its old place. */
function makeFolder(folder: string): void {
  try {
    mkdirSync(folder, { mode: 0o700 });
  } catch (error) {
    if (errorCode(error) === 'ENOENT') throw new UserError(`${dirname(folder)}: was moved or deleted`);
    if (errorCode(error) !== 'EEXIST') throw error;
  }
}

/** A small file directly in `.kickmux/`, if it can be read. */
export function readExchangeFile(root: string, name: string): string | undefined {
  try {
    return readBytes(join(root, EXCHANGE, name), { maxBytes: 1024, refuseLinks: true }).toString();
  } catch {
    return undefined;
  }
}

/** Makes a whole file appear at once, replacing a link rather than writing through it. */
export function placeFile(path: string, text: string | Uint8Array): void {
  // The name need not be hard to guess, as `wx` opens nothing that is there, and loading crypto would slow every hook.
  const draft = join(dirname(path), `.${basename(path)}.${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  try {
    writeFileSync(draft, text, { flag: 'wx', mode: 0o600 });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Appends one JSON line in one write, so that several processes can share the file. */
export function appendJsonLine(path: string, value: unknown): void {
  const { O_RDWR, O_APPEND, O_CREAT, O_NOFOLLOW, O_NONBLOCK } = constants;
  const descriptor = openSync(path, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK, 0o600);
  try {
    appendFileSync(descriptor, `${endsInTornLine(descriptor) ? '\n' : ''}${JSON.stringify(value)}\n`);
  } finally {
    closeSync(descriptor);
  }
}

function endsInTornLine(descriptor: number): boolean {
  const { size } = fstatSync(descriptor);
  const last = Buffer.alloc(1);
  return size > 0 && readSync(descriptor, last, 0, 1, size - 1) === 1 && last[0] !== 0x0a;
}
