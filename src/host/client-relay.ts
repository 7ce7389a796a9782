import { EXIT } from '../common/errors.ts';
import type { Link, LinkNotifications } from '../protocol/link.ts';
import type { Params, Peer, WireMessage } from '../protocol/peer.ts';

const LOST = 'lost the connection to the server';

interface Client {
  peer: Peer;
  /** Said again to each new supervisor, which learns the client's rights from it. */
  hello?: WireMessage;
  subscribed: boolean;
  /** The ids of the calls that the supervisor has and has not answered. */
  unanswered: Set<number>;
  /** What waits for a supervisor. */
  queue: WireMessage[];
}

/** Passes on what clients ask of the supervisor. Their connections outlast it. */
export class ClientRelay {
  readonly #clients = new Map<number, Client>();
  readonly #isViewer: (peer: Peer) => boolean;
  #lastClient = 0;
  #link: Link | undefined;
  #holding = true;

  constructor(isViewer: (peer: Peer) => boolean) {
    this.#isViewer = isViewer;
  }

  /** `onAgent` is called if the client says that it runs in an agent's pane. */
  add(peer: Peer, onAgent: () => void): void {
    const number = ++this.#lastClient;
    const client: Client = { peer, subscribed: false, unanswered: new Set(), queue: [] };
    this.#clients.set(number, client);
    peer.onUnhandled = (message) => {
      if (message.method === 'hello' && (message.params as Params<'hello'> | null)?.pane) onAgent();
      if (this.#holding) client.queue.push(message);
      else this.#pass(number, client, message);
    };
    void peer.closed.then(() => {
      this.#clients.delete(number);
      this.#link?.notify('fromClient', { client: number, message: null });
    });
  }

  deliver({ client: number, message }: LinkNotifications['toClient']): void {
    const client = this.#clients.get(number);
    client?.unanswered.delete(message?.id ?? 0);
    if (message) client?.peer.send(message);
    else client?.peer.end();
  }

  passTo(link: Link): void {
    this.#link = link;
    this.#holding = false;
    for (const [number, client] of this.#clients) {
      // No call has the id 0, so the client ignores the reply.
      if (client.hello) link.notify('fromClient', { client: number, message: { ...client.hello, id: 0 } });
      if (client.subscribed) client.peer.notify('resubscribe', null);
      for (const message of client.queue.splice(0)) this.#pass(number, client, message);
    }
  }

  /** What clients say from now on is for the next supervisor. */
  hold(): void {
    this.#holding = true;
  }

  /** Nobody knows what became of the open calls. A command that follows events connects again and catches up. */
  supervisorGone(): void {
    this.#link = undefined;
    this.hold();
    for (const { peer, unanswered, subscribed } of this.#clients.values()) {
      for (const id of unanswered) fail(peer, id, LOST);
      unanswered.clear();
      if (subscribed && !this.#isViewer(peer)) peer.end();
    }
  }

  refuseWaiting(reason: string): void {
    for (const { peer, queue } of this.#clients.values())
      for (const { id } of queue.splice(0)) if (id !== undefined) fail(peer, id, reason);
  }

  endAll(): void {
    for (const { peer } of this.#clients.values()) peer.end();
  }

  #pass(number: number, client: Client, message: WireMessage): void {
    if (message.method === 'hello') client.hello = message;
    client.subscribed ||= message.method === 'subscribe';
    if (message.id !== undefined) client.unanswered.add(message.id);
    this.#link?.notify('fromClient', { client: number, message });
  }
}

function fail(peer: Peer, id: number, message: string): void {
  peer.send({ id, error: { code: EXIT.failure, message } });
}
