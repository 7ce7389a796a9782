import type { AgentState } from '../protocol/status.ts';
import type { TaskState } from '../protocol/tasks.ts';
import type { CommitStat } from '../workspace/reflog.ts';

// Times are milliseconds since the epoch.

/** An agent's state, except that resting after it was marked counts as the mark. */
export type Phase = Exclude<AgentState, 'exited'> | 'stalled' | 'done';

export interface TimelineSpan {
  phase: Phase;
  from: number;
  to: number;
}

export interface Moment {
  at: number;
  reason: string;
}

export interface Kick {
  at: number;
  /** Null until it is judged. */
  helped: boolean | null;
}

export interface Commit extends Partial<CommitStat> {
  at: number;
  hash: string;
  subject: string;
  /** Another agent was working in the same folder, so it may be that one's. */
  shared: boolean;
}

/** A dialog that `declineAfter` declined, as often as it came. */
export interface Refusal {
  at: number;
  summary: string;
  /** The CLI's setting that would allow it next time. */
  rule: string | null;
  times: number;
}

export interface Need extends Moment {
  who: string;
  commands: string[];
}

export interface TaskReport extends Moment {
  id: string;
  title: string;
  state: TaskState;
  agent: string | null;
  commit: string | null;
}

export interface AgentReport {
  name: string;
  /** The id of the headless run that it belonged to. */
  run: string | null;
  cwd: string | null;
  /** Where it stands now, or how it ended. */
  outcome: { word: Phase | 'exited' | 'stopped' | 'lost'; reason: string };
  /** The name of the tree that passed its check, while it is done. */
  tree: string | null;
  needsPerson: Moment | null;
  timeline: TimelineSpan[];
  time: Partial<Record<Phase, number>>;
  kicks: Kick[];
  handoffs: Moment[];
  revivals: Moment[];
  commits: Commit[];
  /** False for a journal that does not hold its commits. They are then looked up in git, by their times. */
  commitsRecorded: boolean;
  /** Summed over its commits. */
  diffstat: CommitStat | null;
  lastWords: { at: number; text: string } | null;
  lastFailedCheck: (Moment & { tail: string }) | null;
  refusals: Refusal[];
  tokens: number | null;
  /** In US dollars. Null for a CLI that reports none. */
  cost: number | null;
  counts: Partial<Record<Counted, number>>;
}

export type Counted = 'answers' | 'failedAsks' | 'lessons' | 'tactics' | 'failedChecks' | 'unconfirmed';

export interface Report {
  root: string;
  from: number;
  to: number;
  needs: Need[];
  agents: AgentReport[];
  tasks: TaskReport[];
  /** How the backlog ended, with the command that takes its work. */
  backlog: (Moment & { take: string | null }) | null;
  /** Faults that belong to no agent's story, the latest of each wording. */
  problems: (Moment & { times: number })[];
}
