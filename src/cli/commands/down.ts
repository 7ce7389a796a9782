import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { isAlive } from '../../common/is-alive.ts';
import type { Project } from '../../common/project.ts';
import { keeperPid, serverPaths } from '../../common/server-paths.ts';
import { isSupervised } from '../../core/agent/state.ts';
import { greet } from '../../protocol/dial.ts';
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
  const peer = await greet(socket, paneAgent(project));
  const keeper = keeperPid(paths);
  try {
    const { server } = await peer.call('status', null);
    await peer.call('down', null);
    for (let tries = 0; tries < 300 && [server.pid, keeper].some((pid) => pid && isAlive(pid)); tries++)
      await sleep(10);
  } finally {
    peer.close();
  }
  return true;
}
