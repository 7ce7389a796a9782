import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { parseJsonLines } from '../../common/json-lines.ts';
import { runShell } from './shell.ts';

interface Handler {
  command?: string;
  url?: string;
  headers?: Record<string, string>;
  allowedEnvVars?: string[];
  /** Seconds. */
  timeout?: number;
}

interface Settings {
  hooks?: Record<string, { hooks: Handler[] }[]>;
  statusLine?: { command: string };
}

/** What a PermissionRequest hook may say in place of the person. */
export interface HookDecision {
  behavior: 'allow' | 'deny';
  message?: string;
  updatedInput?: { answers?: Record<string, string> };
}

interface Reply {
  hookSpecificOutput?: { additionalContext?: string; decision?: HookDecision; permissionDecisionReason?: string };
  decision?: string;
  reason?: string;
}

/** The hooks and status line of a `--settings` file or JSON text. */
export class HookCaller {
  private readonly settings: Settings;

  constructor(settings: string = '{}') {
    this.settings = JSON.parse(settings.startsWith('{') ? settings : readFileSync(settings, 'utf8'));
  }

  /** Runs an event's handlers, and returns what they want the model to read. */
  async fire(event: string, payload: object): Promise<string> {
    return (await this.replies(event, payload))
      .flatMap(
        (reply) => (reply.decision === 'block' ? reply.reason : reply.hookSpecificOutput?.additionalContext) || [],
      )
      .join('\n');
  }

  /** Runs the PreToolUse hooks, and returns why one of them refuses the call, if one does. */
  async refusal(payload: object): Promise<string | undefined> {
    const replies = await this.replies('PreToolUse', payload);
    return replies.map((reply) => reply.hookSpecificOutput?.permissionDecisionReason).find(Boolean);
  }

  /** Waits for the PermissionRequest hooks, until `hangUp`. */
  async decide(payload: object, hangUp: AbortSignal): Promise<HookDecision | undefined> {
    const replies = await this.replies('PermissionRequest', payload, hangUp);
    return replies.map((reply) => reply.hookSpecificOutput?.decision).find(Boolean);
  }

  private async replies(event: string, payload: object, hangUp?: AbortSignal): Promise<Reply[]> {
    const body = JSON.stringify({ ...payload, hook_event_name: event });
    const handlers = (this.settings.hooks?.[event] ?? [])
      .flatMap((group) => group.hooks)
      // Claude Code sends SessionStart to no http hook.
      .filter(({ url }) => !(url && event === 'SessionStart'));
    const outputs = await Promise.all(handlers.map((handler) => call(handler, body, hangUp).catch(() => '')));
    return parseJsonLines<Reply>(outputs.join('\n'));
  }

  async statusLine(payload: object): Promise<string> {
    return this.settings.statusLine ? call(this.settings.statusLine, JSON.stringify(payload)) : '';
  }
}

async function call(
  { command = '', url, headers, allowedEnvVars, timeout = 60 }: Handler,
  body: string,
  hangUp?: AbortSignal,
): Promise<string> {
  const signal = AbortSignal.any([AbortSignal.timeout(timeout * 1000), ...(hangUp ? [hangUp] : [])]);
  if (!url) return (await runShell(command, body, signal)).stdout;
  const expand = (value: string): string =>
    value.replace(/\$\{?(\w+)\}?/g, (_, name) => (allowedEnvVars?.includes(name) && process.env[name]) || '');
  const sent = Object.fromEntries(Object.entries(headers ?? {}).map(([name, value]) => [name, expand(value)]));
  return new Promise((resolve, reject) => {
    const options = { method: 'POST', headers: { 'content-type': 'application/json', ...sent }, signal };
    request(url, options, (response) => resolve(text(response)))
      .on('error', reject)
      .end(body);
  });
}
