export const MESSAGE_KINDS = [
  'prompt',
  'send',
  'kick',
  'tabs',
  'nudge',
  'refresh',
  'improve',
  'lesson',
  'handoff',
  'resume',
  'loop',
] as const;
export type MessageKind = (typeof MESSAGE_KINDS)[number];

export type EventType =
  | `server.${'started' | 'stopped' | 'reloaded' | 'paused' | 'resumed' | 'error'}`
  | `agent.${'started' | 'state' | 'exited' | 'failed' | 'closed' | 'stalled' | 'done' | 'reopened' | 'revived'}`
  | `agent.${'automode' | 'usage' | 'compacted' | 'attention' | 'progress' | 'blocked' | 'said' | 'forgot' | 'committed'}`
  | `message.${'queued' | 'held' | 'delivered' | 'unconfirmed' | 'dropped'}`
  | `kick.${'scheduled' | 'skipped' | 'judged'}`
  | `handoff.${'requested' | 'skipped' | 'written' | 'resumed'}`
  | `check.${'started' | 'passed' | 'failed' | 'voided'}`
  | `loop.${'told' | 'interrupted'}`
  | `tab.${'asked' | 'answered' | 'failed' | 'state'}`
  | `skill.${'learned' | 'refused' | 'changed' | 'error'}`
  | `lesson.${'matched' | 'withheld' | 'guarded' | 'proposed' | 'refused' | 'error'}`
  | `worktree.${'added' | 'kept' | 'removed'}`
  | `dialog.${'opened' | 'answered' | 'declined' | 'left'}`
  | `task.${'started' | 'review' | 'queued' | 'returned' | 'landed' | 'parked' | 'skipped' | 'reopened'}`
  | `backlog.${'started' | 'checking' | 'checked' | 'held' | 'warning' | 'finished'}`
  | 'commits.followed'
  | 'nudge.refused'
  | 'budget.spent'
  | 'phone.switched'
  | 'notify.failed';

export interface EventDetails {
  agent?: string;
  /** The message's id and kind, on `message.*` events. */
  id?: string;
  kind?: MessageKind;
  state?: string;
  reason?: string;
  [detail: string]: unknown;
}

/** One line of the journal. */
export interface JournalEvent extends EventDetails {
  /** ISO time. */
  at: string;
  type: EventType;
  /** Set on the events of a headless run. */
  run?: string;
}

/** Writes an event to the journal. It never throws. */
export type Recorder = (type: EventType, details?: EventDetails) => void;
