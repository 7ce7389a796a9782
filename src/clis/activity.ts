import type { AgentState } from '../protocol/status.ts';

export interface Conversation {
  id: string;
  transcript?: string;
}

/** What ends an error: its limit's reset, another try, an empty context, or something that only the person can do. */
export type Cure = 'wait' | 'retry' | 'new-context' | 'person';

export interface Observation {
  state: AgentState;
  /** Which signal decided the state, and what it showed. */
  signal: string;
  reason: string;
  composer: 'empty' | 'draft' | 'none';
  /** It is `blocked` by a dialog that announces a usage limit. */
  limitDialog?: true;
  /** For `error` and `limited`. Absent if the error is not a known one. */
  cure?: Cure;
  /** When a usage limit ends. */
  resetAt?: number;
  /** The CLI will go on by itself. */
  selfResumes?: boolean;
}

export interface ToolStep {
  type: 'tool-call' | 'tool-result';
  tool: string;
  text: string;
  /** A shell tool's command line. A result has it too, where the CLI repeats it. */
  command?: string;
  /** In a transcript, what pairs a result with its call. */
  callId?: string;
}

export type Activity =
  /** `own`: kickmux or the CLI itself sent it, not the person. */
  | { type: 'prompt'; text: string; own: boolean }
  | ToolStep
  | { type: 'reply'; text: string }
  | { type: 'compacted' }
  /** `cleared`: the context was emptied in place. */
  | { type: 'conversation'; conversation: Conversation; cleared: boolean }
  /**
   * `context`: the share of the point where the CLI compacts. `cost`: US dollars so far in this launch. `tokens`: input
   * and output tokens so far in this launch, without cache reads.
   */
  | { type: 'usage'; context?: number; cost?: number; tokens?: number };

/** What one row of a transcript tells. */
export interface TranscriptRow {
  /** Text that is now part of the model's context. */
  heard?: string;
  activities?: Activity[];
  /** Input and output tokens of one model request, without cache reads. A later row with this `id` replaces it. */
  request?: { id: string; tokens: number };
}

/** The turn is over, and a message typed now starts the next one. */
export function isAtRest(state: AgentState): boolean {
  return state === 'idle' || state === 'waiting' || state === 'error' || state === 'limited';
}
