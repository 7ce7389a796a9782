import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { readTextStream } from '../common/text-file.ts';
import type { LinkNotifications } from '../protocol/link.ts';
import type { SupervisedTerminal } from './supervised-terminal.ts';

const MAX_PAYLOAD_BYTES = 32 * 1024 * 1024;
/** How long a call waits for the next supervisor, which may have a guard against it. Hooks give up after two seconds. */
const RESTART_PATIENCE_MS = 1500;

interface OpenCall {
  response: ServerResponse;
  terminal: SupervisedTerminal;
  /** Dropped once the supervisor has shown that it has read it. */
  payload: string | undefined;
  arrivedAt: number;
  /** Set while it waits for a supervisor. */
  timer?: NodeJS.Timeout;
}

/** The loopback HTTP server that agents' hooks call. A token reaches only the launch that it was made for. */
export class HookEndpoint {
  readonly #calls = new Map<number, OpenCall>();
  readonly #server: Server = createServer((request, response) => void this.#serve(request, response));
  readonly #terminals: ReadonlyMap<string, SupervisedTerminal>;
  #lastCall = 0;

  constructor(terminals: ReadonlyMap<string, SupervisedTerminal>) {
    this.#terminals = terminals;
  }

  async listen(): Promise<void> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
  }

  get port(): number {
    return (this.#server.address() as AddressInfo).port;
  }

  answer({ call, reply }: LinkNotifications['hookReply']): void {
    const open = this.#calls.get(call);
    if (!open) return;
    open.payload = undefined;
    if (reply) {
      this.#calls.delete(call);
      open.response.end(JSON.stringify(reply));
      // The head alone tells the relay that the wait is meant.
    } else open.response.flushHeaders();
  }

  /** A supervisor has come or gone. Calls go to the new one, or wait for it. */
  reroute(terminal: SupervisedTerminal): void {
    for (const [call, open] of this.#calls)
      if (open.terminal === terminal && (open.timer || !terminal.link)) this.#route(call, open);
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const id = /^Bearer (.+)/.exec(request.headers.authorization ?? '')?.[1] ?? '';
    const terminal = this.#terminals.get(id);
    if (!terminal) return void response.writeHead(403, { connection: 'close' }).end();
    response.setHeader('content-type', 'application/json');
    // An error status would show in the agent's turn, and a payload that cannot be read is not the agent's fault.
    const payload = await readTextStream(request, 'hook payload', MAX_PAYLOAD_BYTES).catch(() => undefined);
    if (payload === undefined) return void response.end('{}');
    const call = ++this.#lastCall;
    const open: OpenCall = { response, terminal, payload, arrivedAt: performance.now() };
    this.#calls.set(call, open);
    response.on('close', () => {
      if (open.timer) this.#giveUp(call);
      else if (this.#calls.delete(call)) terminal.link?.notify('hookDropped', { call });
    });
    this.#route(call, open);
  }

  #route(call: number, open: OpenCall): void {
    const { terminal, payload, arrivedAt } = open;
    clearTimeout(open.timer);
    open.timer = undefined;
    if (payload === undefined) this.answer({ call, reply: {} });
    else if (!terminal.link)
      open.timer = setTimeout(
        () => this.#giveUp(call),
        Math.max(0, arrivedAt + RESTART_PATIENCE_MS - performance.now()),
      ).unref();
    else {
      terminal.catchUp();
      terminal.watchClosely();
      terminal.link.notify('hook', { id: terminal.held.id, payload, call });
    }
  }

  /** The agent goes on, and the next supervisor hears of the call. */
  #giveUp(call: number): void {
    const open = this.#calls.get(call);
    if (open?.payload !== undefined) open.terminal.keepHook(open.payload);
    this.answer({ call, reply: {} });
  }
}
