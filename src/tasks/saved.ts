import { hash } from 'node:crypto';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import * as z from 'zod';
import { isAlive } from '../common/is-alive.ts';
import { type Backlog, EMPTY_BACKLOG } from '../core/backlog/state.ts';
import { type Format, readState, writeState } from '../store/state-file.ts';
import { backlogsFolder } from './saved-place.ts';

// Each backlog has one state file, which the project's server and its headless runs share.

/** The supervisor that is working through it. */
export interface BacklogOwner {
  pid: number;
  socket: string;
}

/** What its state depends on. */
export interface BacklogIdentity {
  file: string;
  branch: string;
  check?: string | undefined;
  setup?: string | undefined;
}

export interface SavedBacklog extends BacklogIdentity {
  backlog: Backlog;
  owner: BacklogOwner | null;
}

const FORMAT: Format<SavedBacklog> = {
  migrations: [],
  schema: z.looseObject({
    file: z.string(),
    branch: z.string(),
    backlog: z.looseObject({}).transform((backlog) => ({ ...EMPTY_BACKLOG, ...backlog })),
    owner: z.object({ pid: z.number(), socket: z.string() }).nullable().default(null),
  }),
};

export function backlogId(root: string, file: string): string {
  return hash('sha1', relative(root, resolve(root, file))).slice(0, 12);
}

const pathOf = (root: string, file: string): string => join(backlogsFolder(root), `${backlogId(root, file)}.json`);

/** Its `owner` is one that still lives. */
export function savedBacklog(root: string, file: string): SavedBacklog | undefined {
  const saved = readState(pathOf(root, file), FORMAT, console.error);
  const { pid = 0, socket = '' } = saved?.owner ?? {};
  return saved && (existsSync(socket) && isAlive(pid) ? saved : { ...saved, owner: null });
}

/** The file of the backlog that was last worked on here. */
export function latestBacklogFile(root: string): string | undefined {
  const folder = backlogsFolder(root);
  const [latest] = (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith('.json'))
    .map((name) => join(folder, name))
    .sort((one, other) => statSync(other).mtimeMs - statSync(one).mtimeMs);
  return latest && readState(latest, FORMAT, console.error)?.file;
}

/** What a tree did under another check or setup says nothing now. */
export function loadBacklog(root: string, { file, check, setup }: BacklogIdentity): Backlog {
  const saved = savedBacklog(root, file);
  if (!saved) return EMPTY_BACKLOG;
  return saved.check === check && saved.setup === setup ? saved.backlog : { ...saved.backlog, checked: {} };
}

export function saveBacklog(
  root: string,
  identity: BacklogIdentity,
  backlog: Backlog,
  owner: BacklogOwner | null,
): void {
  const { file, branch, check, setup } = identity;
  writeState(pathOf(root, file), FORMAT, { file, branch, check, setup, backlog, owner });
}
