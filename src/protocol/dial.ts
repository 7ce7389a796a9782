import { connect, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { UserError } from '../common/errors.ts';
import { PROTOCOL_VERSION } from './methods.ts';
import { Peer } from './peer.ts';

/** The server is one process that holds its own terminals, so it cannot make way while its agents go on. */
export class EarlierRelease extends UserError {
  readonly pid: number;

  constructor(pid: number) {
    super(
      'an earlier release of kickmux is still running here; `kickmux down` and then `kickmux up` move its agents over, in their conversations',
    );
    this.pid = pid;
  }
}

/** Undefined when nothing listens there. */
export function dial(path: string): Promise<Socket | undefined> {
  return new Promise((resolve) => {
    const socket = connect(path, () => resolve(socket)).on('error', () => resolve(undefined));
  });
}

/** Checks that both ends speak one protocol. `pane` names the agent in whose pane the caller runs. */
export async function greet(stream: Duplex, pane?: string): Promise<Peer> {
  const peer = new Peer(stream);
  try {
    const { pid, hostPid } = await peer.call('hello', { protocol: PROTOCOL_VERSION, pane });
    if (hostPid === undefined) throw new EarlierRelease(pid);
  } catch (error) {
    peer.close();
    throw error;
  }
  return peer;
}
