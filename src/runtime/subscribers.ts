import type { Notifications } from '../protocol/methods.ts';
import type { Peer } from '../protocol/peer.ts';
import type { Status } from '../protocol/status.ts';

/** Status goes out at most this often, however many agents change. */
const STATUS_INTERVAL_MS = 50;

/** The clients that follow the server's status and events. */
export class Subscribers {
  private readonly peers = new Set<Peer>();
  private timer: NodeJS.Timeout | undefined;
  private lastSent = '';
  private readonly status: () => Status;

  constructor(status: () => Status) {
    this.status = status;
  }

  add(peer: Peer): void {
    this.peers.add(peer);
    this.lastSent = '';
    void peer.closed.then(() => this.peers.delete(peer));
  }

  tell<Name extends keyof Notifications>(name: Name, params: Notifications[Name]): void {
    for (const peer of this.peers) peer.notify(name, params);
  }

  readonly statusChanged = (): void => {
    if (this.peers.size === 0) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      const status = this.status();
      const json = JSON.stringify(status);
      if (json !== this.lastSent) this.tell('status', status);
      this.lastSent = json;
    }, STATUS_INTERVAL_MS);
  };
}
