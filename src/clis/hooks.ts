import { shellWord } from '../common/text.ts';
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
  /** For a session start: startup, resume, fork, clear or compact. */
  source: string | undefined;
  activity: Activity | undefined;
  /** Replaces what is known of the turn. */
  turn: TurnFacts | undefined;
  /** Text in the reply reaches the main agent's model. */
  carriesText: boolean;
  /** The CLI's running totals. */
  totals: { context: number | undefined; cost: number | undefined } | undefined;
  /** The transcript of the subagent that called, where only its hooks tell of it. */
  subagentTranscript?: string;
  /** For a CLI whose plugin tells what others write to a transcript. */
  rows?: TranscriptRow[];
  /** The reply, where the payload alone decides it. */
  reply?: object;
}

/** The reply with which most CLIs take text for the model. */
export function contextReply({ name }: HookEvent, text: string): object {
  return { hookSpecificOutput: { hookEventName: name, additionalContext: text } };
}

/** The reply with which Claude Code and Codex refuse a tool call before it runs, and Gemini CLI's own form of it. */
export function refusalReply({ name }: HookEvent, reason: string): object {
  return name === 'BeforeTool'
    ? { decision: 'deny', reason }
    : { hookSpecificOutput: { hookEventName: name, permissionDecision: 'deny', permissionDecisionReason: reason } };
}

// A field of an unexpected type is left out, so that a new CLI version loses one fact and not the whole call. No schema
// library does this, because `lesson hook` starts for every tool call and could not load one in its time.
const words = (field: unknown): string | undefined => (typeof field === 'string' ? field : undefined);
const count = (field: unknown): number | undefined => (Array.isArray(field) ? field.length : undefined);
const figure = (field: unknown, key: string): number | undefined =>
  Number.isFinite(Object(field)[key]) ? Object(field)[key] : undefined;

type Payload = Record<string, unknown>;

export function readHook(body: unknown): HookEvent {
  const payload: Payload = Object(body);
  const [name, id, transcript] = [payload.hook_event_name, payload.session_id, payload.transcript_path].map(words);
  const { activity, turn } = meaning(payload);
  const percent = figure(payload.context_window, 'used_percentage');
  // A subagent's calls are this agent's work, but its context is not this agent's.
  const main = words(payload.agent_id) === undefined;
  return {
    name,
    conversation: main && id ? { id, transcript } : undefined,
    source: name === 'SessionStart' ? words(payload.source) : undefined,
    activity,
    turn: main ? turn : undefined,
    carriesText: main && (activity?.type === 'prompt' || activity?.type === 'tool-result'),
    totals:
      payload.cost || percent !== undefined
        ? { context: percent === undefined ? undefined : percent / 100, cost: figure(payload.cost, 'total_cost_usd') }
        : undefined,
  };
}

function meaning(payload: Payload): { activity?: Activity; turn?: TurnFacts } {
  const tool = words(payload.tool_name) ?? '';
  const command = commandOf(payload.tool_input);
  const error = words(payload.error);
  const lastWords = words(payload.last_assistant_message);
  switch (payload.hook_event_name) {
    case 'SessionStart':
      return payload.source === 'compact' ? { activity: { type: 'compacted' } } : {};
    case 'UserPromptSubmit':
    case 'BeforeAgent':
      return { activity: { type: 'prompt', text: words(payload.prompt) ?? '', own: false }, turn: { beginning: true } };
    case 'PreToolUse':
    case 'BeforeTool':
      return { activity: { type: 'tool-call', tool, text: textOf(payload.tool_input), command }, turn: {} };
    case 'PostToolUse':
    case 'PostToolUseFailure':
    case 'AfterTool':
      return { activity: { type: 'tool-result', tool, text: textOf(payload.tool_response ?? error), command } };
    case 'Stop':
    case 'AfterAgent':
      return {
        activity: { type: 'reply', text: lastWords ?? words(payload.prompt_response) ?? '' },
        turn: { background: count(payload.background_tasks), scheduled: Boolean(count(payload.session_crons)) },
      };
    case 'StopFailure':
      return { turn: { failure: lastWords ?? error ?? '' } };
    default:
      return {};
  }
}

/** The command line in a shell tool's input, which may be JSON text. */
export function commandOf(input: unknown): string | undefined {
  try {
    const { command, cmd } = Object(typeof input === 'string' ? JSON.parse(input) : input);
    return Array.isArray(command) ? command.map(String).map(shellWord).join(' ') : words(command ?? cmd);
  } catch {
    return undefined;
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
