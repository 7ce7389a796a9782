import { Duplex } from 'node:stream';
import type { HookAnswer, HookRegistry } from '../clis/hooks.ts';
import { TerminalMirror, type TerminalSource } from '../clis/terminal-mirror.ts';
import type { Greeting, HeldTerminal, Link, LinkNotifications, Notes, TerminalRequest } from '../protocol/link.ts';
import { Peer } from '../protocol/peer.ts';
import { streamPair } from '../protocol/stream-pair.ts';

/** The supervisor's side of the host: its terminals, its hook port and its clients. */
export class HostLink implements HookRegistry, TerminalSource {
  readonly version: number;
  readonly pid: number;
  readonly port: number;
  /** What supervisors have left in the host's memory. */
  readonly notes: Notes;
  /** Earlier supervisors' terminals, by launch, until they are adopted. */
  readonly unclaimed: Map<string, HeldTerminal>;
  readonly #link: Link;
  readonly #mirrors = new Map<string, TerminalMirror>();
  readonly #answers = new Map<string, HookAnswer>();
  readonly #heldCalls = new Map<number, AbortController>();

  static async over(stream: Duplex): Promise<HostLink> {
    const link: Link = new Peer(stream);
    return new HostLink(link, await link.call('greet', null));
  }

  /** A headless run holds its host in its own process. With no `run`, it takes no clients. */
  static async inProcess(root: string, run?: string): Promise<HostLink> {
    const host = await (await import('../host/host.ts')).Host.start();
    if (run) await host.listen(root, run);
    const [near, far] = streamPair();
    void host.serve(far);
    host.on('stop', () => setImmediate(() => host.clients.endAll()));
    return HostLink.over(near);
  }

  private constructor(link: Link, { version, pid, hookPort, terminals, notes }: Greeting) {
    this.#link = link;
    this.version = version;
    this.pid = pid;
    this.port = hookPort;
    this.notes = notes;
    this.unclaimed = new Map(terminals.map((held) => [held.id, held]));
    link.on('update', (update) => guarded(() => this.#mirrors.get(update.id)?.takeUpdate(update)));
    link.on('written', ({ id, typed }) => guarded(() => this.#mirrors.get(id)?.takeWritten(typed)));
    link.on('exit', ({ id, code }) => guarded(() => this.#mirrors.get(id)?.emit('exit', code)));
    link.on('hook', (hook) => void this.#answerHook(hook));
    link.on('hookDropped', ({ call }) => this.#heldCalls.get(call)?.abort());
  }

  open(request: TerminalRequest): Promise<HeldTerminal> {
    return this.#link.call('open', request);
  }

  adopt(held: HeldTerminal): TerminalMirror {
    this.unclaimed.delete(held.id);
    const mirror = new TerminalMirror(this.#link, held, () => this.#mirrors.delete(held.id));
    this.#mirrors.set(held.id, mirror);
    return mirror;
  }

  /** Closes a terminal that no agent has a use for. */
  discard({ id }: HeldTerminal): void {
    this.unclaimed.delete(id);
    this.#link.notify('close', { id });
  }

  register(token: string, answer: HookAnswer): () => void {
    this.#answers.set(token, answer);
    return () => this.#answers.delete(token);
  }

  /** Leaves a value for later supervisors, where no disk sees it. Null drops it. */
  note(name: string, value: unknown): void {
    if (value === null) delete this.notes[name];
    else this.notes[name] = value;
    this.#link.notify('note', { notes: { [name]: value } });
  }

  /** From now on the host passes its clients on, each as a stream of its own. */
  takeClients(accept: (stream: Duplex) => void): void {
    const link = this.#link;
    const streams = new Map<number, Duplex>();
    const openStream = (client: number): Duplex => {
      const stream = new Duplex({
        decodeStrings: false,
        read(): void {},
        // A peer writes one whole message at a time.
        write(line: string, _encoding, done): void {
          link.notify('toClient', { client, message: JSON.parse(line) });
          done();
        },
        destroy(error, done): void {
          if (streams.delete(client)) link.notify('toClient', { client, message: null });
          done(error);
        },
      });
      streams.set(client, stream);
      accept(stream);
      return stream;
    };
    link.on('fromClient', ({ client, message }) => {
      // What it said before it left, and has not been read yet, still counts.
      if (message) (streams.get(client) ?? openStream(client)).push(`${JSON.stringify(message)}\n`);
      else streams.get(client)?.push(null);
    });
    link.notify('ready', null);
  }

  /** This supervisor is about to exit, and leaves every program running for the one that `command` starts. */
  handOverTo(command: string[]): void {
    this.#link.notify('replace', { command });
  }

  /** Ends the host. Replies that are on their way still reach their clients. */
  stop(): void {
    this.#link.notify('stop', null);
  }

  async #answerHook({ id, payload, call }: LinkNotifications['hook']): Promise<void> {
    const dropped = new AbortController();
    if (call === undefined) dropped.abort();
    let reply = {};
    try {
      reply = this.#answers.get(id)?.(JSON.parse(payload), dropped.signal) ?? {};
      if (reply instanceof Promise) {
        if (call !== undefined) {
          this.#heldCalls.set(call, dropped);
          this.#link.notify('hookReply', { call });
        }
        reply = await reply;
      }
    } catch {
      // A payload that cannot be read is not the agent's fault.
      reply = {};
    }
    if (call === undefined) return;
    this.#heldCalls.delete(call);
    this.#link.notify('hookReply', { call, reply });
  }
}

/** A listener that throws would end the link, and one agent's fault must stay in its pane. */
function guarded(act: () => void): void {
  try {
    act();
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}
