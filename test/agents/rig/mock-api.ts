import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { takeWhile } from 'es-toolkit';
import { atEnd } from '../../support/cleanup.ts';
import { occurrences } from '../../support/project.ts';
import { DIALECTS, type Dialect, type Reply, type Turn } from './dialects.ts';

/** A request of the agent's main loop. Side requests, such as those for titles, are answered but not logged. */
export interface ModelRequest {
  /** Milliseconds since the epoch. */
  at: number;
  conversation: string;
  turns: Turn[];
  /** What came after the model's last reply: prompts, tool results and hook context. */
  fresh: string;
  body: Record<string, unknown>;
}

/** In plan mode, OpenCode adds one to the latest prompt only. */
const PASSING_REMINDER = /<system-reminder>\s*# Plan Mode.*/s;
const SIDE_REPLY: Reply = { say: '{"title":"Mock task"}' };

/** The Anthropic, OpenAI and Gemini APIs on a loopback port, with a scripted model and a request log. */
export class MockApi {
  url = '';
  readonly requests: ModelRequest[] = [];
  /** Each request takes the next of these. */
  readonly plan: Reply[] = [];
  /** Answers when the plan is empty. */
  otherwise: (request: ModelRequest) => Reply = () => ({});
  private readonly rules: { when: RegExp; replies: Reply[]; times: number }[] = [];

  static async start() {
    const api = new MockApi();
    const server = createServer((request, response) => api.serve(request, response).catch(() => response.destroy()));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    api.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    atEnd(() => server.close().closeAllConnections());
    return api;
  }

  /** When a request's fresh text matches, these replies go to the front of the plan. */
  on(when: RegExp, replies: Reply[], times = 1) {
    this.rules.push({ when, replies, times });
  }

  /** The requests of each conversation, in order. */
  conversations() {
    const ids = new Set(this.requests.map((request) => request.conversation));
    return [...ids].map((id) => this.requests.filter((request) => request.conversation === id));
  }

  /** How many copies of the text the model was given. History that is sent again does not count again. */
  timesHeard(text: string, except: RegExp | string = '') {
    const copies = ({ turns }: ModelRequest) =>
      occurrences(
        turns.flatMap((turn) => (turn.fromModel ? [] : turn.text.replace(except, ''))),
        text,
      );
    return this.conversations().reduce((sum, requests) => sum + Math.max(...requests.map(copies)), 0);
  }

  private async serve(request: IncomingMessage, response: ServerResponse) {
    const path = request.url?.split('?')[0] ?? '';
    const send = (status: number, body: unknown, headers = {}) =>
      void response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    if (/count_?tokens$/i.test(path)) return send(200, { input_tokens: 100, totalTokens: 100 });
    const dialect = DIALECTS.find((candidate) => candidate.path.test(path));
    if (!dialect) return send(404, {});

    const body = (await json(request)) as ModelRequest['body'];
    const reply = dialect.isMain(body) ? this.replyTo(this.log(dialect, body)) : SIDE_REPLY;
    const { say = 'OK', shell, escalate, write, tool, tokens = 1000, after, error } = reply;
    if (error) {
      const { status, headers, body = { error: { code: status, message: `mock ${status}` } } } = error;
      return send(status, body, headers);
    }
    const call = tool ?? (shell ? dialect.shell(shell, escalate) : write && dialect.write(write.path, write.content));
    const events = dialect.events(say, call, tokens, body);
    if (!body.stream && !path.endsWith(':streamGenerateContent') && events.length === 1) return send(200, events[0]);

    const frames = events.map(
      (event) => `${'type' in event ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
    );
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    if (frames.length > 1) response.write(frames.shift());
    await (typeof after === 'number' ? sleep(after, undefined, { ref: false }) : after);
    response.end(frames.join('') + (dialect.lastFrame ?? ''));
  }

  private log(dialect: Dialect, body: ModelRequest['body']) {
    const turns = dialect.turns(body);
    const joined = (some: Turn[]) => some.map((turn) => turn.text).join('\n');
    const conversation = dialect.conversation(body) ?? this.conversationOf(turns);
    const fresh = joined(turns.slice(turns.findLastIndex((turn) => turn.fromModel) + 1));
    const request = { at: Date.now(), conversation, turns, fresh, body };
    this.requests.push(request);
    return request;
  }

  /** Where requests name no conversation, its first prompt stands for it. More follow if that one got no reply. */
  private conversationOf(turns: Turn[]) {
    const ids = takeWhile(turns, (turn) => !turn.fromModel).map(({ text }) =>
      createHash('sha256').update(text.replace(PASSING_REMINDER, '').trim()).digest('hex'),
    );
    return ids.find((id) => this.requests.some(({ conversation }) => conversation === id)) ?? ids.at(-1) ?? '';
  }

  private replyTo(request: ModelRequest) {
    const rule = this.rules.find(({ when, times }) => times > 0 && when.test(request.fresh));
    if (rule) {
      rule.times--;
      this.plan.unshift(...rule.replies);
    }
    return this.plan.shift() ?? this.otherwise(request);
  }
}
