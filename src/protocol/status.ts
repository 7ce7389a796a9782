import type { MessageKind } from './events.ts';
import type { InboxHeadline } from './inbox.ts';
import type { BacklogStatus } from './tasks.ts';

export const AGENT_STATES = [
  'starting',
  'working',
  'idle',
  'waiting',
  'blocked',
  'limited',
  'error',
  'unknown',
  'exited',
] as const;
export type AgentState = (typeof AGENT_STATES)[number];

export const AGENT_MARKS = ['stalled', 'paused', 'done', 'blocked'] as const;
export type AgentMark = (typeof AGENT_MARKS)[number];

// Times are milliseconds since the epoch.

export interface WaitingMessage {
  id: string;
  kind: MessageKind;
  summary: string;
  /** Why it has not gone yet. */
  held: string | null;
}

/** A deadline that supervision is counting down to. */
export interface Upcoming {
  what: string;
  from: number;
  at: number;
}

export interface AgentStatus {
  name: string;
  profile: string;
  pid: number | null;
  exitCode: number | null;
  state: AgentState;
  since: number;
  /** Which signal decided the state, and what it showed. */
  signal: string;
  reason: string;
  automode: boolean;
  mark: AgentMark | null;
  markReason: string | null;
  /** Why the person is needed now. */
  needsPerson: string | null;
  /** The id of this context in the ledger. */
  session: string | null;
  contextPercent: number | null;
  cost: number | null;
  tokens: number | null;
  /** The first lines of its task, and of its last reply. */
  task: string | null;
  lastWords: string | null;
  /** The name of the tree that passed its check. */
  checkedTree: string | null;
  cwd: string;
  worktree: { origin: string; folder: string; branch: string } | null;
  transcript: string | null;
  /** When it was first added, and when its last turn ended. */
  startedAt: number;
  turnEndedAt: number | null;
  /** Its last turn has ended, nothing will start another, and the person has not looked at it since. */
  unseen: boolean;
  /** A shell of the person's own, and no agent. */
  ownShell: boolean;
  tabs: string[];
  messages: WaitingMessage[];
  next: Upcoming[];
}

export interface TabStatus {
  name: string;
  kind: 'openai' | 'command' | 'external';
  state: 'idle' | 'busy' | 'failing';
  since: number;
  /** The first line of the question it is working on. */
  question: string | null;
  queued: number;
  /** When an idle tab counts as neglected, or null if no agent is reminded of it. */
  overdueAt: number | null;
}

export interface Status {
  server: { pid: number; version: string; root: string; paused: boolean; prefix: string; keys: Record<string, string> };
  /** The process that holds the terminals. `server.pid` is its supervisor. */
  host: { pid: number };
  agents: AgentStatus[];
  tabs: TabStatus[];
  /** What waits for the person, oldest first. */
  inbox: InboxHeadline[];
  /** Absent where no backlog is being worked through. */
  backlog?: BacklogStatus;
}

/** The `exitCode` of an agent whose program could not be started, as in a shell. */
export const CANNOT_START: number = 127;
