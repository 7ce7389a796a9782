import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  appendJsonLine,
  EXCHANGE,
  exchangeFolder,
  placeFile,
  readExchangeFile,
  WORKTREES,
} from '../common/exchange.ts';
import { claimStateFolder, projectStateFolder, readClaim, TOKEN_FILE } from '../common/project-state.ts';
import { readBytes } from '../common/text-file.ts';
import { noteMove } from './moved-project.ts';

// Records are plain files in `.kickmux/`, where sandboxed agents and scripts read them. `git clean` deletes that folder,
// so each is also written to the state folder, and put back from there.

const RECORD_FOLDERS = ['journal', 'ledger', 'handoff', 'answers', 'messages'] as const;
type RecordFolder = (typeof RECORD_FOLDERS)[number];

const MAX_RECORD_BYTES = 64 * 1024 * 1024;
/** Beside the archives lie the agents' current handoff files, and one that came back would count as newly written. */
const HANDOFF_ARCHIVE = /\.\d{4}-\d\d-\d\dT\d{6}\.\w+\.md$/;

/** Writes `.kickmux/<folder>/<name>` and its safe copy. Returns the first's path. */
export function placeRecord(root: string, folder: RecordFolder, name: string, text: string): string {
  return writeBoth(root, folder, name, (file) => placeFile(file, text));
}

export function appendRecord(root: string, folder: RecordFolder, name: string, row: unknown): void {
  writeBoth(root, folder, name, (file) => appendJsonLine(file, row));
}

export function removeRecord(root: string, folder: RecordFolder, name: string): void {
  for (const place of [shownIn(root, folder), keptIn(root, folder)]) rmSync(join(place, name), { force: true });
}

/** For a reader: puts back what was deleted or left behind by a move. Where kickmux has never run, it makes nothing. */
export function restoreRecords(root: string): void {
  if (readClaim(projectStateFolder(root))) attempt(() => openRecords(root));
}

/** At a server's start: takes in records that were added by hand or by an earlier release, and forgets deleted ones. */
export function reconcileRecords(root: string): void {
  openRecords(root);
  for (const folder of RECORD_FOLDERS) {
    const [shown, kept] = [exchangePath(root, folder), keptIn(root, folder)];
    if (!shown) continue;
    copyMissing(shown, kept, folder);
    const deleted = recordsIn(kept, folder).filter((name) => !existsSync(join(shown, name)));
    if (isIntact(root)) for (const name of deleted) rmSync(join(kept, name), { force: true });
  }
}

/** Makes `.kickmux/` whole if it is not. With `thorough`, it compares every file. Says whether it had to. */
export function openRecords(root: string, thorough: boolean = false): boolean {
  if (!thorough && isIntact(root)) return false;
  const exchange = exchangeFolder(root);
  noteMove(root);
  const { token } = claimStateFolder(root);
  for (const folder of RECORD_FOLDERS) {
    const kept = keptIn(root, folder);
    if (existsSync(kept)) attempt(() => copyMissing(kept, exchangeFolder(root, folder), folder));
  }
  linkWorktrees(root);
  placeFile(join(exchange, TOKEN_FILE), token);
  return true;
}

/** Gives each worktree its link in `.kickmux/worktrees/`, and takes away the links of those that are gone. */
export function linkWorktrees(root: string): void {
  const real = join(projectStateFolder(root), WORKTREES);
  if (!existsSync(real)) return;
  attempt(() => {
    const links = exchangeFolder(root, WORKTREES);
    for (const entry of readdirSync(links, { withFileTypes: true }))
      if (entry.isSymbolicLink() && !existsSync(join(links, entry.name))) rmSync(join(links, entry.name));
    for (const name of readdirSync(real))
      if (!existsSync(join(links, name))) symlinkSync(join(real, name), join(links, name));
  });
}

function isIntact(root: string): boolean {
  const claim = readClaim(projectStateFolder(root));
  return (
    claim?.root === root &&
    claim.token === readExchangeFile(root, TOKEN_FILE) &&
    RECORD_FOLDERS.every((folder) => existsSync(shownIn(root, folder)) || !existsSync(keptIn(root, folder)))
  );
}

/** The safe copy is written even where the project has gone. A sandbox or a full disk may refuse it, which stops nothing. */
function writeBoth(root: string, folder: RecordFolder, name: string, write: (file: string) => void): string {
  const [shown, kept] = [join(shownIn(root, folder), name), join(keptIn(root, folder), name)];
  attempt(() => openRecords(root));
  attempt(() => {
    if (!existsSync(kept) && existsSync(shown) && exchangePath(root, folder)) copy(shown, kept);
    mkdirSync(dirname(kept), { recursive: true, mode: 0o700 });
    write(kept);
  });
  exchangeFolder(root, folder);
  write(shown);
  return shown;
}

/** Records only grow, so the longer of two is the newer. */
function copyMissing(from: string, to: string, folder: RecordFolder): void {
  const sizeOf = (file: string): number => lstatSync(file, { throwIfNoEntry: false })?.size ?? -1;
  for (const name of recordsIn(from, folder))
    if (sizeOf(join(from, name)) > sizeOf(join(to, name))) attempt(() => copy(join(from, name), join(to, name)));
}

function copy(from: string, to: string): void {
  const { atime, mtime } = lstatSync(from);
  mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
  placeFile(to, readBytes(from, { maxBytes: MAX_RECORD_BYTES, refuseLinks: true }));
  utimesSync(to, atime, mtime);
}

function recordsIn(place: string, folder: RecordFolder): string[] {
  return (existsSync(place) ? readdirSync(place, { withFileTypes: true }) : [])
    .filter((entry) => entry.isFile() && !entry.name.startsWith('.'))
    .map(({ name }) => name)
    .filter((name) => folder !== 'handoff' || HANDOFF_ARCHIVE.test(name));
}

/** Undefined if it is missing, or a link that leads out of `.kickmux/`. */
function exchangePath(root: string, folder: RecordFolder): string | undefined {
  const places = [join(root, EXCHANGE), shownIn(root, folder)];
  return places.every((place) => lstatSync(place, { throwIfNoEntry: false })?.isDirectory()) ? places[1] : undefined;
}

function shownIn(root: string, folder: RecordFolder): string {
  return join(root, EXCHANGE, folder);
}

function keptIn(root: string, folder: RecordFolder): string {
  return join(projectStateFolder(root), 'records', folder);
}

function attempt(action: () => unknown): void {
  try {
    action();
  } catch {
    // The other copy serves meanwhile, and the next write or start tries again.
  }
}
