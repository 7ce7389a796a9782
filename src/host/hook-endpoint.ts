import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { readTextStream } from '../common/text-file.ts';
import type { LinkNotifications } from '../protocol/link.ts';
import type { SupervisedTerminal } from './supervised-terminal.ts';

const MAX_PAYLOAD_BYTES = 32 * 1024 * 1024;

interface OpenCall {
  response: ServerResponse;
  terminal: SupervisedTerminal;
  /** Dropped once the supervisor has shown that it has read it. */
  payload: string | undefined;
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

  /** The supervisor is gone. No agent waits for it, and the next one hears what this one may have missed. */
  answerAll(): void {
    for (const [call, { terminal, payload }] of this.#calls) {
      if (payload !== undefined) terminal.keepHook(payload);
      this.answer({ call, reply: {} });
    }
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
    const { link } = terminal;
    if (payload === undefined || !link) {
      if (payload !== undefined) terminal.keepHook(payload);
      return void response.end('{}');
    }
    const call = ++this.#lastCall;
    this.#calls.set(call, { response, terminal, payload });
    response.on('close', () => this.#calls.delete(call) && link.notify('hookDropped', { call }));
    terminal.catchUp();
    terminal.watchClosely();
    link.notify('hook', { id, payload, call });
  }
}
