import type { Duplex } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { readDirectly, writeDirectly } from '../common/direct-io.ts';
import { EXIT, errorMessage, UserError } from '../common/errors.ts';
import type { Methods, Notifications } from './methods.ts';

type ParamsOf<Method> = Method extends (params: infer Given) => unknown ? Given : never;
type ResultOf<Method> = Method extends (params: never) => infer Returned ? Returned : never;
type HandlerOf<Method> = (params: ParamsOf<Method>) => ResultOf<Method> | Promise<ResultOf<Method>>;

export type Params<Name extends keyof Methods> = ParamsOf<Methods[Name]>;
export type Result<Name extends keyof Methods> = ResultOf<Methods[Name]>;

export interface WireMessage {
  id?: number;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string };
}

/** A peer that sends a longer line, or leaves this much unread, is cut off. */
const MAX_BUFFERED = 64 * 1024 * 1024;
const UNKNOWN_METHOD = -32601;

/**
 * One end of the protocol: JSON-RPC, one message a line, over any duplex stream. An error's code is the command's exit
 * code. Messages are written and dispatched in the same tick, because every keystroke passes here four times.
 */
export class Peer<Calls = Methods, Notices = Notifications> {
  readonly closed: Promise<void>;
  /** Takes the calls and notifications that have no handler here. */
  onUnhandled: ((message: WireMessage) => void) | undefined;
  private readonly handlers = new Map<string, (params: never) => unknown>();
  private readonly listeners = new Map<string, (params: never) => void>();
  private readonly calls = new Map<number, (reply: WireMessage) => void>();
  private lastId = 0;
  private partialLine = '';
  private readonly stream: Duplex;

  constructor(stream: Duplex) {
    this.stream = stream;
    const decoder = new StringDecoder();
    // Not before the caller has added its handlers.
    queueMicrotask(() => readDirectly(stream, (chunk) => this.receive(decoder.write(chunk))));
    stream.on('error', () => stream.destroy());
    stream.on('end', () => stream.end());
    this.closed = new Promise((resolve) => {
      stream.once('close', () => {
        for (const settle of this.calls.values()) settle({});
        resolve();
      });
    });
  }

  async call<Name extends keyof Calls & string>(
    method: Name,
    params: ParamsOf<Calls[Name]>,
  ): Promise<ResultOf<Calls[Name]>> {
    const id = ++this.lastId;
    const reply = await new Promise<WireMessage>((settle) => {
      if (this.send({ id, method, params })) this.calls.set(id, settle);
      else settle({});
    });
    this.calls.delete(id);
    if (reply.error) throw new UserError(reply.error.message, Math.max(reply.error.code, EXIT.failure));
    if (!('result' in reply)) throw new UserError('lost the connection to the server');
    return reply.result as ResultOf<Calls[Name]>;
  }

  handle<Name extends keyof Calls & string>(method: Name, handler: HandlerOf<Calls[Name]>): void {
    this.handlers.set(method, handler);
  }

  notify<Name extends keyof Notices & string>(method: Name, params: Notices[Name]): void {
    this.send({ method, params });
  }

  /** Each notification has one listener; a later one replaces it. */
  on<Name extends keyof Notices & string>(method: Name, listener: (params: Notices[Name]) => void): void {
    this.listeners.set(method, listener);
  }

  close(): void {
    this.stream.destroy();
  }

  /** Closes once all that was sent has left. */
  end(): void {
    this.stream.end();
  }

  /** The other end has not read all that it was sent. */
  get isBehind(): boolean {
    return this.stream.writableNeedDrain;
  }

  send(message: WireMessage): boolean {
    if (this.stream.writableLength > MAX_BUFFERED) this.close();
    if (!this.stream.writable) return false;
    writeDirectly(this.stream, `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
    return true;
  }

  private receive(text: string): void {
    let start = 0;
    for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', start)) {
      const line = this.partialLine + text.slice(start, end);
      this.partialLine = '';
      start = end + 1;
      try {
        this.dispatch(JSON.parse(line));
      } catch (error) {
        // A malformed message ends this connection, and nothing else.
        this.stream.destroy(error as Error);
        return;
      }
    }
    this.partialLine += text.slice(start);
    if (this.partialLine.length > MAX_BUFFERED) this.close();
  }

  private dispatch(message: WireMessage): void {
    const { id, method, params } = message;
    if (method === undefined) this.calls.get(id ?? 0)?.(message);
    else if (this.onUnhandled && !(id === undefined ? this.listeners : this.handlers).has(method))
      this.onUnhandled(message);
    else if (id === undefined) this.listeners.get(method)?.(params as never);
    else void this.answer(id, method, params);
  }

  private async answer(id: number, method: string, params: unknown): Promise<void> {
    try {
      const handler = this.handlers.get(method);
      if (!handler) throw new UserError(`the server has no method "${method}"`, UNKNOWN_METHOD);
      this.send({ id, result: (await handler(params as never)) ?? null });
    } catch (error) {
      const code = error instanceof UserError ? error.exitCode : EXIT.failure;
      this.send({ id, error: { code, message: errorMessage(error) } });
    }
  }
}
