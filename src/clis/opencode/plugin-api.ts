import type { Permissions } from './rules.ts';

// As much of OpenCode's plugin interface as the plugin uses.

export interface Client {
  session: {
    get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }>;
    abort(request: { path: { id: string } }): Promise<unknown>;
  };
  /** The public client has no call that gives a reason with a refusal, or that answers a question. */
  _client: { post(request: { url: string; body?: object; headers: Record<string, string> }): Promise<unknown> };
}

export interface Config {
  permission?: Permissions;
  agent?: Record<string, { permission?: Permissions } | undefined>;
  compaction?: { reserved?: number };
}

export interface Part {
  id: string;
  sessionID: string;
  messageID: string;
  type: string;
  text?: string;
  synthetic?: boolean;
  state?: { status: string; output?: string };
}

export interface Message {
  id: string;
  sessionID: string;
  role: 'user' | 'assistant';
  agent?: string;
  summary?: unknown;
  cost?: number;
  tokens?: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
}

export interface Model {
  limit: { context: number; input?: number; output: number };
}

export interface ToolCall {
  tool: string;
  sessionID: string;
  args?: unknown;
}

export type Status = { type: 'idle' | 'busy' } | { type: 'retry'; message: string; next: number };

export type Event = { properties: { sessionID: string } } & (
  | { type: 'session.created' | 'session.compacted' }
  | { type: 'session.status'; properties: { status: Status } }
  | {
      type: 'session.error';
      properties: { error?: { name: string; data?: { message?: string; statusCode?: number } } };
    }
  | { type: 'message.updated'; properties: { info: Message } }
  | { type: 'message.part.updated'; properties: { part: Part } }
  | { type: 'permission.asked' | 'question.asked'; properties: { id: string } }
  | { type: 'permission.replied' | 'question.replied' | 'question.rejected'; properties: { requestID: string } }
);

export interface Hooks {
  config(config: Config): Promise<void>;
  event(input: { event: Event }): Promise<void>;
  'shell.env'(input: unknown, output: { env: Record<string, string> }): Promise<void>;
  'chat.message'(input: { sessionID: string }, output: { message: Message; parts: Part[] }): Promise<void>;
  'chat.params'(input: { sessionID: string; agent: string; model: Model; message: Message }): Promise<void>;
  'tool.execute.before'(input: ToolCall, output: { args: { command?: string } }): Promise<void>;
  'tool.execute.after'(input: ToolCall, output?: { output?: unknown }): Promise<void>;
  'experimental.text.complete'(input: { sessionID: string }, output: { text: string }): Promise<void>;
}
