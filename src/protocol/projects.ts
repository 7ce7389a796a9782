import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SECOND } from '../common/duration.ts';
import { isInPaneOf } from '../common/environment.ts';
import { errorMessage, UserError } from '../common/errors.ts';
import { serverPaths } from '../common/server-paths.ts';
import { dial, greet } from './dial.ts';
import type { Peer } from './peer.ts';
import type { Status } from './status.ts';

const SOCKET_NAME = /^[0-9a-f]{16}(?:-(\w+))?\.sock$/;
/** One server that is stopped or busy must not hold up the list. */
const PATIENCE = 3 * SECOND;

/** A project's server, or one of its headless runs. */
export interface RunningProject {
  root: string;
  run: string | null;
  socket: string;
  agents: number;
  working: number;
  cost: number | null;
  /** Agents whose last turn the person has not seen. */
  unseen: string[];
  needsYou: { agent: string | null; reason: string }[];
}

export interface ProjectList {
  /** Those that need the person come first. */
  projects: RunningProject[];
  /** One line for each server that listens and gave no status. */
  problems: string[];
}

/** Every project that this user has running on this machine. */
export async function listProjects(): Promise<ProjectList> {
  const folder = dirname(serverPaths('/').socket);
  const { projects, problems }: ProjectList = { projects: [], problems: [] };
  await Promise.all(
    readdirSync(folder).map(async (name) => {
      const [matched, run = null] = SOCKET_NAME.exec(name) ?? [];
      const socket = join(folder, name);
      try {
        const status = matched && (await askStatus(socket));
        if (status) projects.push({ root: status.server.root, run, socket, ...summarise(status) });
      } catch (error) {
        problems.push(`${socket}: ${errorMessage(error)}`);
      }
    }),
  );
  const rank = ({ needsYou }: RunningProject): number => Number(needsYou.length === 0);
  projects.sort((one, other) => rank(one) - rank(other) || one.root.localeCompare(other.root));
  return { projects, problems };
}

export async function connectToProject({ root, socket }: RunningProject): Promise<Peer> {
  if (isInPaneOf(root)) throw new UserError(`this is one of the panes of ${root}`);
  const stream = await dial(socket);
  if (!stream) throw new UserError(`nothing is running in ${root}`);
  return greet(stream);
}

async function askStatus(socket: string): Promise<Status | undefined> {
  const stream = await dial(socket);
  if (!stream) return undefined;
  const overdue = AbortSignal.timeout(PATIENCE);
  overdue.onabort = () => stream.destroy();
  try {
    return await (await greet(stream)).call('status', null);
  } catch (error) {
    throw overdue.aborted ? new UserError('its server does not answer') : error;
  } finally {
    stream.destroy();
  }
}

function summarise({ agents, inbox }: Status): Omit<RunningProject, 'root' | 'run' | 'socket'> {
  const costs = agents.flatMap(({ cost }) => cost ?? []);
  return {
    agents: agents.length,
    working: agents.filter(({ state }) => state === 'working').length,
    cost: costs.length > 0 ? costs.reduce((total, cost) => total + cost) : null,
    unseen: agents.flatMap(({ name, unseen }) => (unseen ? name : [])),
    needsYou: inbox.map(({ agent, title }) => ({ agent, reason: title })),
  };
}
