import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { HookAnswer, HookRegistry } from '../clis/hooks.ts';
import { readTextStream } from '../common/text-file.ts';

const MAX_PAYLOAD_BYTES = 32 * 1024 * 1024;

/** The loopback HTTP server that agents' hooks call. A token reaches only the launch that it was made for. */
export class HookEndpoint implements HookRegistry {
  readonly #answers = new Map<string, HookAnswer>();
  readonly #server: Server = createServer((request, response) => void this.#serve(request, response));

  static async start(): Promise<HookEndpoint> {
    const endpoint = new HookEndpoint();
    await once(endpoint.#server.listen(0, '127.0.0.1'), 'listening');
    return endpoint;
  }

  get port(): number {
    return (this.#server.address() as AddressInfo).port;
  }

  register(token: string, answer: HookAnswer): () => void {
    const credential = `Bearer ${token}`;
    this.#answers.set(credential, answer);
    return () => this.#answers.delete(credential);
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const answer = this.#answers.get(request.headers.authorization ?? '');
    if (!answer) return void response.writeHead(403, { connection: 'close' }).end();
    const dropped = new AbortController();
    response.setHeader('content-type', 'application/json').on('close', () => response.writableEnded || dropped.abort());
    let reply = {};
    try {
      const given = answer(
        JSON.parse(await readTextStream(request, 'hook payload', MAX_PAYLOAD_BYTES)),
        dropped.signal,
      );
      // The head tells the relay that the wait is meant.
      if (given instanceof Promise) response.flushHeaders();
      reply = await given;
    } catch {
      // An error status would show in the agent's turn, and a payload that cannot be read is not the agent's fault.
    }
    response.end(JSON.stringify(reply));
  }
}
