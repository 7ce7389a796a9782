import * as z from 'zod';
import type { Activity, Conversation, TranscriptRow } from './activity.ts';
import type { TurnFacts } from './detect/detect.ts';

/** A promise holds the call open for as long as the CLI waits. `dropped` aborts when it waits no longer. */
export type HookAnswer = (payload: unknown, dropped: AbortSignal) => object | Promise<object>;

/** Where a launch's hooks report. `token` tells one launch from another; the result ends the registration. */
export interface HookRegistry {
  readonly port: number;
  register(token: string, answer: HookAnswer): () => void;
}

/** One hook call or status line report, in kickmux's terms. Most CLIs use nearly the same payloads. */
export interface HookEvent {
  name: string | undefined;
  conversation: Conversation | undefined;
  /** For a session start: startup, resume, clear or compact. */
  source: string | undefined;
  activity: Activity | undefined;
  /** Replaces what is known of the turn. */
  turn: TurnFacts | undefined;
  /** Text in the reply reaches the main agent's model. */
  carriesText: boolean;
  /** The CLI's running totals. */
  totals: { context: number | undefined; cost: number | undefined } | undefined;
  /** For a CLI whose plugin tells what others write to a transcript. */
  rows?: TranscriptRow[];
}

/** The reply with which most CLIs take text for the model. */
export function contextReply({ name }: HookEvent, text: string): object {
  return { hookSpecificOutput: { hookEventName: name, additionalContext: text } };
}

/** A field of an unexpected type is left out, so that a new CLI version loses one fact and not the whole call. */
function loose<Value>(field: z.ZodType<Value>): z.ZodType<Value | undefined> {
  return field.optional().catch(undefined);
}

const words = loose(z.string());
const payloadSchema = z.object({
  hook_event_name: words,
  session_id: words,
  transcript_path: words,
  source: words,
  agent_id: words,
  prompt: words,
  tool_name: words,
  tool_input: z.unknown().optional(),
  tool_response: z.unknown().optional(),
  error: words,
  last_assistant_message: words,
  prompt_response: words,
  background_tasks: loose(z.array(z.unknown())),
  session_crons: loose(z.array(z.unknown())),
  context_window: loose(z.object({ used_percentage: loose(z.number()) })),
  cost: loose(z.object({ total_cost_usd: loose(z.number()) })),
});
type Payload = z.output<typeof payloadSchema>;

export function readHook(body: unknown): HookEvent {
  const payload = payloadSchema.parse(body);
  const { hook_event_name: name, session_id: id, transcript_path: transcript } = payload;
  const { activity, turn } = meaning(payload);
  const percent = payload.context_window?.used_percentage;
  // A subagent's calls are this agent's work, but its context is not this agent's.
  const main = payload.agent_id === undefined;
  return {
    name,
    conversation: main && id ? { id, transcript } : undefined,
    source: name === 'SessionStart' ? payload.source : undefined,
    activity,
    turn: main ? turn : undefined,
    carriesText: main && (activity?.type === 'prompt' || activity?.type === 'tool-result'),
    totals:
      payload.cost || percent !== undefined
        ? { context: percent === undefined ? undefined : percent / 100, cost: payload.cost?.total_cost_usd }
        : undefined,
  };
}

function meaning(payload: Payload): { activity?: Activity; turn?: TurnFacts } {
  const tool = payload.tool_name ?? '';
  switch (payload.hook_event_name) {
    case 'SessionStart':
      return payload.source === 'compact' ? { activity: { type: 'compacted' } } : {};
    case 'UserPromptSubmit':
    case 'BeforeAgent':
      return { activity: { type: 'prompt', text: payload.prompt ?? '', own: false }, turn: { beginning: true } };
    case 'PreToolUse':
    case 'BeforeTool':
      return { activity: { type: 'tool-call', tool, text: textOf(payload.tool_input) }, turn: {} };
    case 'PostToolUse':
    case 'PostToolUseFailure':
    case 'AfterTool':
      return { activity: { type: 'tool-result', tool, text: textOf(payload.tool_response ?? payload.error) } };
    case 'Stop':
    case 'AfterAgent':
      return {
        activity: { type: 'reply', text: payload.last_assistant_message ?? payload.prompt_response ?? '' },
        turn: { background: payload.background_tasks?.length, scheduled: Boolean(payload.session_crons?.length) },
      };
    case 'StopFailure':
      return { turn: { failure: payload.last_assistant_message ?? payload.error ?? '' } };
    default:
      return {};
  }
}

const MAX_DEPTH = 8;
/** Fields that repeat the text for display, or hold an encoded file. */
const NOT_TEXT = new Set(['returnDisplay', 'base64', 'inlineData', 'originalFile', 'type', 'id', 'tool_use_id']);

/** All the strings in a tool's input or output, one to a line. */
export function textOf(value: unknown, depth: number = 0): string {
  if (typeof value === 'string') return value;
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return '';
  return Object.entries(value)
    .map(([key, part]) => (NOT_TEXT.has(key) ? '' : textOf(part, depth + 1)))
    .filter(Boolean)
    .join('\n');
}
