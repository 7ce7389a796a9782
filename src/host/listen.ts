import { once } from 'node:events';
import { chmodSync, rmSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { lock } from 'proper-lockfile';
import { dial } from '../protocol/dial.ts';

/** The lock is held for a few milliseconds, so one this old was left by a server that was killed. */
const LOCK_OPTIONS = {
  realpath: false,
  stale: 2000,
  retries: { retries: 200, factor: 1, minTimeout: 50 },
  onCompromised: (): void => {},
};

/** Takes the socket, replacing a stale one. Undefined if a live server has it. */
export async function listen(path: string, accept: (socket: Socket) => void): Promise<Server | undefined> {
  const release = await lock(path, LOCK_OPTIONS);
  try {
    const rival = await dial(path);
    rival?.destroy();
    if (rival) return undefined;
    rmSync(path, { force: true });
    const listener = createServer((socket) => accept(socket.on('error', () => socket.destroy())));
    await once(listener.listen(path), 'listening');
    chmodSync(path, 0o600);
    return listener;
  } finally {
    await release();
  }
}
