import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { isAlive } from '../../common/is-alive.ts';
import type { Project } from '../../common/project.ts';
import { keeperPid, serverPaths } from '../../common/server-paths.ts';
import { isSupervised } from '../../core/agent/state.ts';
import { EarlierRelease, greet } from '../../protocol/dial.ts';
import type { Peer } from '../../protocol/peer.ts';
import { storedAgents } from '../../store/agent-file.ts';
import { ensureServer, findServer, paneAgent } from '../connect.ts';
import { example, print, projectOf, warn } from '../helpers.ts';

export function define(command: Command): void {
  example(command, 'kickmux down').action(async () =>
    print((await stopServer(projectOf(command))) ? 'stopped' : 'nothing is running'),
  );
}

/** Returns once no process is left. False if there was nothing to stop. */
export async function stopServer(project: Project): Promise<boolean> {
  const paths = serverPaths(project.root);
  // An earlier server may have left agents and their processes, which only a new server can end.
  const leftBehind = existsSync(paths.socket) || storedAgents(paths, warn).some(isSupervised);
  const socket =
    (await findServer(project)) ?? (leftBehind ? await ensureServer({ ...project, configFile: undefined }) : undefined);
  if (!socket) return false;
  const keeper = keeperPid(paths);
  const pids = [...(await askToStop(socket, paneAgent(project))), keeper];
  for (let tries = 0; tries < 1000 && pids.some((pid) => pid && isAlive(pid)); tries++) await sleep(10);
  return true;
}

/** Gives the processes that will end. */
async function askToStop(socket: Socket, pane: string | undefined): Promise<number[]> {
  let peer: Peer | undefined;
  try {
    peer = await greet(socket, pane);
    const { server, host } = await peer.call('status', null);
    await peer.call('down', null);
    return [server.pid, host.pid];
  } catch (error) {
    if (!(error instanceof EarlierRelease) || pane) throw error;
    // Its own `down` would forget the conversations, and this keeps them.
    process.kill(error.pid, 'SIGTERM');
    return [error.pid];
  } finally {
    peer?.close();
  }
}
