import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { atEnd } from './cleanup.ts';

type Message = { role: string; content: string };

/** An answer, or a failure: an HTTP status, or a dropped connection. `pending` is a background response that is not ready. */
export type Reply =
  string | { status: number; message?: string; retryAfterMs?: number } | { drop: true } | { pending: true };

/** A loopback server with OpenAI's two APIs. It takes replies from `plan`, and then answers "Re: QUESTION". */
export async function modelApi(plan: (Reply | Promise<Reply>)[] = []) {
  const requests: { path: string; key: string; model: string; messages: Message[]; background?: boolean }[] = [];
  const server = createServer(async (request, response) => {
    const { model, input, messages = input ?? [], background } = JSON.parse((await text(request)) || '{}');
    requests.push({ path: request.url ?? '', key: request.headers.authorization ?? '', model, messages, background });
    const reply = await (plan.shift() ?? `Re: ${messages.at(-1)?.content}`);
    response.setHeader('content-type', 'application/json');
    if (typeof reply === 'string') {
      const output = [{ type: 'message', content: [{ type: 'output_text', text: reply }] }];
      const body = request.url?.includes('responses')
        ? { object: 'response', output }
        : { choices: [{ message: { content: reply } }] };
      response.end(JSON.stringify(body));
    } else if ('pending' in reply) response.end('{"object":"response","id":"r1","status":"queued","output":[]}');
    else if ('drop' in reply) response.destroy();
    else {
      response.writeHead(reply.status, { 'retry-after-ms': reply.retryAfterMs ?? 1 });
      response.end(JSON.stringify({ error: { message: reply.message ?? 'try later' } }));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => server.close().closeAllConnections());
  return { baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, plan, requests };
}
