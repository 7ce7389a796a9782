import type { Activity, TranscriptRow } from '../activity.ts';
import { commandOf, textOf } from '../hooks.ts';

/** Where it starts to compact in the background. */
const COMPACTS_AT = 0.8;

interface Usage {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens?: number;
  maxPromptTokens?: number;
  interactionType?: string;
}

type Row = { id: string; agentId?: string } & (
  | { type: 'user.message'; data: { content: string; transformedContent?: string } }
  | { type: 'assistant.message'; data: { content: string } }
  | { type: 'tool.execution_start'; data: { toolCallId: string; toolName: string; arguments: unknown } }
  | { type: 'tool.execution_complete'; data: { toolCallId: string; result?: { content: string }; error?: object } }
  | { type: 'session.usage_record'; data: { usage: Usage } }
  | { type: 'session.compaction_complete'; data: { success: boolean } }
);

function readUsage(id: string, usage: Usage, bySubagent: boolean): TranscriptRow {
  const { inputTokens, outputTokens, cacheReadTokens = 0, maxPromptTokens, interactionType } = usage;
  const tokens = inputTokens + outputTokens;
  const ownContext = !bySubagent && maxPromptTokens && interactionType === 'conversation-agent';
  const activities: Activity[] = ownContext ? [{ type: 'usage', context: tokens / maxPromptTokens / COMPACTS_AT }] : [];
  return { activities, request: { id, tokens: tokens - cacheReadTokens } };
}

/** Reads a row of `events.jsonl`, where subagents write too. */
export function readRow({ id, agentId, type, data }: Row): TranscriptRow {
  if (type === 'session.usage_record') return readUsage(id, data.usage, agentId !== undefined);
  if (agentId !== undefined) return {};
  switch (type) {
    case 'user.message':
      return { heard: data.transformedContent ?? data.content };
    case 'assistant.message':
      return { activities: [{ type: 'reply', text: data.content }] };
    case 'tool.execution_start': {
      const { toolName: tool, toolCallId: callId, arguments: input } = data;
      return { activities: [{ type: 'tool-call', tool, callId, text: textOf(input), command: commandOf(input) }] };
    }
    case 'tool.execution_complete': {
      const text = data.result?.content ?? textOf(data.error);
      return { heard: text, activities: [{ type: 'tool-result', tool: '', callId: data.toolCallId, text }] };
    }
    case 'session.compaction_complete':
      return data.success ? { activities: [{ type: 'compacted' }] } : {};
    default:
      return {};
  }
}
