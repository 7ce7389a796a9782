import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { EXCHANGE, placeFile, readExchangeFile, WORKTREES } from './exchange.ts';

// Each project has a state folder outside itself. Its `project.json` says whose it is, so that it follows a folder that is moved.

const CLAIM_FILE = 'project.json';
/** In `.kickmux/`. It holds the claim's token, so it is missing after `git clean` and goes along to another disk. */
export const TOKEN_FILE: string = '.id';

export interface Claim {
  root: string;
  /** The folder's inode and birth time, which a rename keeps and a copy does not. */
  identity: string | undefined;
  token: string;
}

/** A server keeps its state folder even after its project has gone from `root`. */
const found = new Map<string, string>();

/** Loaded at first use: most hooks need only `worktreeOwner`, and start for every tool call. */
const crypto = (): typeof import('node:crypto') => process.getBuiltinModule('node:crypto');

function statesFolder(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local/state'), 'kickmux');
}

/** The project's state folder, which need not exist yet. */
export function projectStateFolder(root: string): string {
  const states = statesFolder();
  return found.getOrInsertComputed(`${states}\0${root}`, () => findStateFolder(states, root));
}

/** Where a worktree lives: out of reach of `git clean`, unless an earlier release has made it inside the project. */
export function worktreeFolder(root: string, slot: string): string {
  const inside = join(root, EXCHANGE, WORKTREES, slot);
  const outside = join(projectStateFolder(root), WORKTREES, slot);
  return !existsSync(outside) && existsSync(join(inside, '.git')) ? inside : outside;
}

/** The root of the project that owns the worktree around `folder`, if it is in one. */
export function worktreeOwner(folder: string): string | undefined {
  const [, inside] = new RegExp(`^(.*?)/${RegExp.escape(EXCHANGE)}/${WORKTREES}/`, 's').exec(folder) ?? [];
  const [, state] = new RegExp(`^(.*/kickmux/[0-9a-f]{16})/${WORKTREES}/`, 's').exec(folder) ?? [];
  return (state && readClaim(state)?.root) || inside;
}

export function readClaim(stateFolder: string): Claim | undefined {
  try {
    const claim: Claim = JSON.parse(readFileSync(join(stateFolder, CLAIM_FILE), 'utf8'));
    return typeof claim.root === 'string' && typeof claim.token === 'string' ? claim : undefined;
  } catch {
    return undefined;
  }
}

/** Notes that the state folder is that of the project now at `root`. */
export function claimStateFolder(root: string): Claim {
  const folder = projectStateFolder(root);
  const earlier = readClaim(folder);
  const claim = {
    root,
    identity: folderIdentity(root),
    token: earlier?.token ?? crypto().randomBytes(16).toString('hex'),
  };
  if (earlier?.root === root && earlier.identity === claim.identity) return earlier;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  placeFile(join(folder, CLAIM_FILE), JSON.stringify(claim));
  return claim;
}

export function folderIdentity(folder: string): string | undefined {
  try {
    const { ino, birthtimeNs } = statSync(folder, { bigint: true });
    return `${ino}-${birthtimeNs}`;
  } catch {
    return undefined;
  }
}

function findStateFolder(states: string, root: string): string {
  const named = (attempt: number): string =>
    join(
      states,
      crypto()
        .hash('sha256', root + '\0'.repeat(attempt))
        .slice(0, 16),
    );
  const identity = folderIdentity(root);
  const usual = readClaim(named(0));
  if (usual?.root === root && usual.identity === identity) return named(0);

  const claims = namesIn(states).flatMap((name) => {
    const claim = readClaim(join(states, name));
    return claim ? { ...claim, folder: join(states, name) } : [];
  });
  const token = readExchangeFile(root, TOKEN_FILE);
  // Without a birth time, a new folder may have the inode of a deleted one.
  const isSameFolder = (claim: Claim): boolean => claim.identity === identity && !identity?.endsWith('-0');
  const own =
    claims.find((claim) => claim.root === root && claim.identity === identity) ??
    claims.find((claim) => isSameFolder(claim) && folderIdentity(claim.root) !== identity) ??
    claims.find((claim) => claim.token === token && !existsSync(claim.root)) ??
    claims.find((claim) => claim.root === root);
  if (own) return own.folder;
  // The usual name may have gone with a project that was here before.
  let attempt = 0;
  while (readClaim(named(attempt))) attempt++;
  return named(attempt);
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
