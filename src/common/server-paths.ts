import { lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { basename, join } from 'node:path';
import { UserError } from './errors.ts';
import { isAlive } from './is-alive.ts';
import { projectStateFolder } from './project-state.ts';

/** macOS allows 104 bytes, with the final NUL. */
const MAX_SOCKET_PATH_BYTES = 103;

export interface ServerPaths {
  socket: string;
  /** Holds the pid of the keeper, which tells a server that is restarting from one that is gone. */
  keeperFile: string;
  /** The project's state, out of a sandboxed agent's reach. */
  projectState: string;
  /** This server's own part of it. */
  state: string;
}

/** Where the project's server lives, or one of its headless runs. */
export function serverPaths(root: string, run?: string): ServerPaths {
  const projectState = projectStateFolder(root);
  const key = basename(projectState);
  const base = join(runtimeFolder(), run ? `${key}-${run}` : key);
  const socket = `${base}.sock`;
  if (Buffer.byteLength(socket) > MAX_SOCKET_PATH_BYTES) {
    throw new UserError(`${socket}: too long for a socket; set KICKMUX_RUNTIME_DIR to a shorter path`);
  }
  return {
    socket,
    keeperFile: `${base}.pid`,
    projectState,
    state: run ? join(projectState, 'runs', run) : projectState,
  };
}

export function keeperPid({ keeperFile }: ServerPaths): number | undefined {
  try {
    const pid = Number.parseInt(readFileSync(keeperFile, 'utf8'), 10);
    return pid > 1 && isAlive(pid) ? pid : undefined;
  } catch {
    return undefined;
  }
}

// Not XDG_RUNTIME_DIR: it is removed at logout and unset under cron, and the server outlives the one and serves the other.
function runtimeFolder(): string {
  const uid = process.getuid?.() ?? userInfo().uid;
  const folder = join(process.env.KICKMUX_RUNTIME_DIR || '/tmp', `kickmux-${uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== uid || stats.mode & 0o077) {
    throw new UserError(`${folder}: must be a folder that only you can open (chmod 700)`);
  }
  return folder;
}
