import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import type { Server as Listener } from 'node:net';
import type { Duplex } from 'node:stream';
import { SECOND } from '../common/duration.ts';
import { serverPaths } from '../common/server-paths.ts';
import { type HeldTerminal, LINK_VERSION, type Link, type Notes, type TerminalRequest } from '../protocol/link.ts';
import { Peer } from '../protocol/peer.ts';
import { ClientRelay } from './client-relay.ts';
import { HookEndpoint } from './hook-endpoint.ts';
import { listen } from './listen.ts';
import { applyNotes, SupervisedTerminal } from './supervised-terminal.ts';
import { Panes } from './view/panes.ts';

const UPKEEP_EVERY = 2 * SECOND;

interface HostEvents {
  /** The supervisor has started, and takes clients. */
  ready: [];
  /** The supervisor is leaving, and names its successor. */
  replace: [command: string[]];
  /** The supervisor has ended every agent. */
  stop: [];
  /** The socket had been deleted, and is back. */
  listening: [];
}

/** Holds the terminals, the viewers, the socket and the hook port, for one supervisor after another. */
export class Host extends EventEmitter<HostEvents> {
  readonly clients: ClientRelay = new ClientRelay((peer) => this.#panes.isViewer(peer));
  readonly #panes = new Panes();
  readonly #terminals = new Map<string, SupervisedTerminal>();
  readonly #hooks = new HookEndpoint(this.#terminals);
  readonly #notes: Notes = {};
  #listener: Listener | undefined;
  #upkeep: NodeJS.Timeout | undefined;

  static async start(): Promise<Host> {
    const host = new Host();
    await host.#hooks.listen();
    return host;
  }

  /** Takes clients on the project's socket, or a run's. False if another host has it. */
  async listen(root: string, run?: string): Promise<boolean> {
    const { socket } = serverPaths(root, run);
    if (!(await this.#listen(socket))) return false;
    // A cleaner of `/tmp` deletes the socket. What cannot be made now is tried again.
    const replaceSocket = async (): Promise<void> => {
      if (existsSync(socket)) return;
      this.#listener?.close();
      serverPaths(root, run);
      if (await this.#listen(socket)) this.emit('listening');
    };
    this.#upkeep = setInterval(() => void replaceSocket().catch(() => {}), UPKEEP_EVERY).unref();
    return true;
  }

  /** Serves a supervisor until its stream closes. */
  async serve(stream: Duplex): Promise<void> {
    const link: Link = new Peer(stream);
    const terminals = this.#terminals;
    link.handle('greet', () => ({
      version: LINK_VERSION,
      pid: process.pid,
      hookPort: this.#hooks.port,
      terminals: [...terminals.values()].map(({ held }) => held),
      notes: this.#notes,
    }));
    link.handle('open', (request) => this.#open(request));
    link.handle('capture', ({ id, scrollback }) => terminals.get(id)?.terminal.text(scrollback) ?? '');
    link.on('adopt', ({ id }) => {
      const terminal = terminals.get(id);
      terminal?.reportTo(link);
      if (terminal) this.#hooks.reroute(terminal);
    });
    link.on('close', ({ id }) => this.#closeTerminal(id));
    link.on('pace', ({ id, interval }) => terminals.get(id)?.pace(interval));
    link.on('write', (write) => {
      const terminal = terminals.get(write.id);
      if (terminal) terminal.writeIfUnchanged(write);
      else link.notify('written', { id: write.id, typed: false });
    });
    link.on('releaseKeys', ({ id, flush }) => terminals.get(id)?.releaseKeys(flush));
    link.on('note', ({ id, notes }) => applyNotes(id ? (terminals.get(id)?.held.notes ?? {}) : this.#notes, notes));
    link.on('hookReply', (reply) => this.#hooks.answer(reply));
    link.on('toClient', (delivery) => this.clients.deliver(delivery));
    link.on('ready', () => {
      this.emit('ready');
      this.clients.passTo(link);
    });
    link.on('replace', ({ command }) => {
      this.clients.hold();
      this.emit('replace', command);
    });
    link.on('stop', () => {
      this.close();
      this.emit('stop');
    });

    await link.closed;
    for (const terminal of terminals.values()) {
      terminal.stopReporting();
      this.#hooks.reroute(terminal);
    }
    this.clients.supervisorGone();
  }

  /** Takes no more clients or hooks, and hangs up every program. */
  close(): void {
    clearInterval(this.#upkeep);
    this.#listener?.close();
    this.#listener = undefined;
    this.#hooks.close();
    for (const id of this.#terminals.keys()) this.#closeTerminal(id);
  }

  async #listen(path: string): Promise<boolean> {
    const listener = await listen(path, (socket) => {
      const peer = new Peer(socket);
      this.#panes.serve(peer);
      // Keys count as the person's, and can answer a dialog.
      this.clients.add(peer, () => {
        for (const way of ['input', 'mouse', 'lend'] as const) peer.on(way, () => {});
      });
    });
    this.#listener = listener ?? this.#listener;
    return listener !== undefined;
  }

  #open(request: TerminalRequest): HeldTerminal {
    const { id, agent, minSize } = request;
    const supervised = new SupervisedTerminal(request, this.#panes.sizeFor(agent, minSize));
    const { terminal, keys } = supervised;
    this.#terminals.set(id, supervised);
    this.#panes.attach(agent, terminal, (data, typed) => (typed ? keys.press(data) : terminal.write(data)), minSize);
    return supervised.held;
  }

  #closeTerminal(id: string): void {
    const supervised = this.#terminals.get(id);
    if (!supervised) return;
    this.#terminals.delete(id);
    this.#panes.remove(supervised.terminal);
    supervised.dispose();
  }
}
