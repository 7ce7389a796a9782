// biome-ignore-all lint/suspicious/noExplicitAny: request bodies are whatever the CLI under test sent.
import { randomUUID } from 'node:crypto';

/** What the mock model does with one request. With no action it says "OK". */
export interface Reply {
  say?: string;
  shell?: string;
  /** Makes Codex ask before it runs `shell`. The others ask by themselves. */
  escalate?: boolean;
  /** Creates a file with the CLI's own file tool. */
  write?: { path: string; content: string };
  tool?: { name: string; namespace?: string; input: object };
  /** The input tokens to report, from which the CLI works out its context use. */
  tokens?: number;
  /** Milliseconds, or a promise, to wait for with the stream open. */
  after?: number | Promise<unknown>;
  error?: { status: number; body?: object; headers?: Record<string, string> };
}

export interface Turn {
  fromModel: boolean;
  text: string;
}

type ToolCall = Reply['tool'];

/** One vendor's API. */
export interface Dialect {
  path: RegExp;
  /** False for a side request, such as one for a title. */
  isMain(body: any): boolean;
  turns(body: any): Turn[];
  conversation(body: any): string | undefined;
  shell(command: string, escalate?: boolean): ToolCall;
  write(path: string, content: string): ToolCall;
  /** The events of a streamed reply. The first may be sent ahead of the rest. */
  events(text: string, call: ToolCall, tokens: number, body: any): object[];
  lastFrame?: string;
}

/** All the text in a message, in whichever fields the vendor nests it. */
function textOf(part: any): string {
  if (Array.isArray(part)) return part.map(textOf).join('\n');
  if (typeof part !== 'object' || !part) return part ?? '';
  return textOf(
    part.text ?? part.content ?? part.parts ?? part.output ?? part.error ?? part.functionResponse?.response,
  );
}

const anthropic: Dialect = {
  path: /^\/v1\/messages$/,
  isMain: (body) => body.tools?.length > 0 && !textOf(body.messages.slice(-2)).includes('SUGGESTION MODE'),
  turns: (body) => body.messages.map((item: any) => ({ fromModel: item.role === 'assistant', text: textOf(item) })),
  conversation: (body) => body.metadata?.user_id.match(/session\D*?([\da-f-]{36})/)?.[1],
  shell: (command) => ({ name: 'Bash', input: { command } }),
  write: (path, content) => ({ name: 'Write', input: { file_path: path, content } }),
  events: (text, call, tokens, { model }) => [
    {
      type: 'message_start',
      message: {
        id: `msg_${randomUUID()}`,
        type: 'message',
        role: 'assistant',
        model,
        content: [],
        usage: { input_tokens: tokens, cache_creation_input_tokens: 0, cache_read_input_tokens: 0, output_tokens: 1 },
      },
    },
    {
      type: 'content_block_start',
      index: 0,
      content_block: call
        ? { type: 'tool_use', id: `toolu_${randomUUID()}`, name: call.name, input: {} }
        : { type: 'text', text: '' },
    },
    {
      type: 'content_block_delta',
      index: 0,
      delta: call
        ? { type: 'input_json_delta', partial_json: JSON.stringify(call.input) }
        : { type: 'text_delta', text },
    },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 1 } },
    { type: 'message_stop' },
  ],
};

const openai: Dialect = {
  path: /^\/v1\/responses$/,
  isMain: (body) => !body.text?.format,
  turns: (body) =>
    body.input.map((item: any) => ({
      fromModel: item.role === 'assistant' || item.type === 'function_call',
      text: textOf(item),
    })),
  conversation: (body) => body.prompt_cache_key,
  shell: (cmd, escalate) => ({
    name: 'exec_command',
    input: { cmd, ...(escalate && { sandbox_permissions: 'require_escalated', justification: 'May I?' }) },
  }),
  write: (path, content) => {
    const patch = `*** Begin Patch\n*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, '+')}\n*** End Patch`;
    return openai.shell(`apply_patch <<'PATCH'\n${patch}\nPATCH`);
  },
  events: (text, call, tokens) => {
    const id = randomUUID();
    const item = call
      ? {
          type: 'function_call',
          call_id: id,
          name: call.name,
          namespace: call.namespace,
          arguments: JSON.stringify(call.input),
        }
      : { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text }] };
    const usage = { input_tokens: tokens, output_tokens: 1, total_tokens: tokens + 1 };
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id, usage } },
    ];
  },
};

const gemini: Dialect = {
  path: /^\/v1beta\/models\/.*:(streamG|g)enerateContent$/,
  isMain: (body) => body.tools?.length > 0,
  turns: (body) => body.contents.map((item: any) => ({ fromModel: item.role === 'model', text: textOf(item) })),
  conversation: () => undefined,
  shell: (command) => ({ name: 'run_shell_command', input: { command } }),
  write: (path, content) => ({ name: 'write_file', input: { file_path: path, content } }),
  events: (text, call, tokens) => {
    const part = call ? { functionCall: { name: call.name, args: call.input } } : { text };
    return [
      {
        candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
        usageMetadata: { promptTokenCount: tokens, candidatesTokenCount: 1, totalTokenCount: tokens + 1 },
      },
    ];
  },
};

/** Chat Completions, which several CLIs speak. Each has a path of its own, because each names its tools differently. */
const chat = (cli: string, shellTool: string, write: Dialect['write']): Dialect => ({
  path: new RegExp(`^/${cli}/v1/chat/completions$`),
  isMain: (body) => body.tools?.length > 1,
  turns: (body) =>
    body.messages
      .filter((item: any) => item.role !== 'system')
      .map((item: any) => ({ fromModel: item.role === 'assistant', text: textOf(item) })),
  conversation: () => undefined,
  shell: (command) => ({ name: shellTool, input: { command, description: 'Run a command' } }),
  write,
  events: (text, call, tokens, { model, stream }) => {
    const head = { id: `chatcmpl-${randomUUID()}`, created: Math.floor(Date.now() / 1000), model };
    const usage = { prompt_tokens: tokens, completion_tokens: 1, total_tokens: tokens + 1 };
    const finish_reason = call ? 'tool_calls' : 'stop';
    const called = call && { name: call.name, arguments: JSON.stringify(call.input) };
    const message = called
      ? {
          role: 'assistant',
          tool_calls: [{ index: 0, id: `call_${randomUUID()}`, type: 'function', function: called }],
        }
      : { role: 'assistant', content: text };
    if (!stream)
      return [{ ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage }];
    return [
      { choices: [{ index: 0, delta: { role: 'assistant' } }] },
      { choices: [{ index: 0, delta: message }] },
      { choices: [{ index: 0, delta: {}, finish_reason }] },
      { choices: [], usage },
    ].map((chunk) => ({ ...head, object: 'chat.completion.chunk', ...chunk }));
  },
  lastFrame: 'data: [DONE]\n\n',
});

export const DIALECTS = [
  anthropic,
  openai,
  gemini,
  chat('opencode', 'bash', (filePath, content) => ({ name: 'write', input: { filePath, content } })),
  chat('copilot', 'bash', (path, file_text) => ({ name: 'create', input: { path, file_text } })),
  chat('qwen', 'run_shell_command', (file_path, content) => ({ name: 'write_file', input: { file_path, content } })),
  chat('pi', 'bash', (path, content) => ({ name: 'write', input: { path, content } })),
];
