import type { Task } from '../../tasks/task.ts';

/** What names a task in git and in the journal. It is kept, because the task may be deleted from its file. */
export type TaskLabel = Pick<Task, 'id' | 'key' | 'name' | 'title'>;

/** Why work goes back to its author. */
export interface TaskSetback {
  /** One line, for the person. */
  reason: string;
  /** For the author. */
  details: string;
}

export type TaskPhase =
  /** Waits for a free place, having been started before. */
  | { is: 'open'; setback?: TaskSetback }
  | { is: 'starting'; setback?: TaskSetback | undefined }
  | { is: 'working' }
  /** What the agent left is being committed. */
  | { is: 'sealing' }
  | { is: 'review'; commit: string; begun: boolean }
  | { is: 'queued'; commit: string; ticket: number }
  | { is: 'parked' | 'skipped' | 'landed' | 'dropped' };

/** A task that has been started or skipped. A landed one is forgotten once it is tidied away: git knows of it. */
export interface Attempt {
  task: TaskLabel;
  phase: TaskPhase;
  since: number;
  /** Why it is parked, or was last sent back. */
  reason?: string | undefined;
  /** What the person said with `task retry`. */
  note?: string | undefined;
  returns: number;
  /** Its agents are being ended and its worktree put away. */
  closing: boolean;
}

export interface LandingCandidate {
  task: TaskLabel;
  commit: string;
}

export interface BacklogSnapshot {
  commit: string;
  tree: string;
}

/** The head of the queue, merged onto the branch's tip. */
export interface Merge {
  tip: BacklogSnapshot;
  result: BacklogSnapshot;
  candidates: LandingCandidate[];
}

export type Trial = { stage: 'merging' } | { stage: 'checking' | 'advancing'; merge: Merge };

export interface CheckFailure {
  /** Such as "exited with code 1". */
  failure: string;
  tail: string;
  /** The shell could not find or run the command. */
  cannotRun: boolean;
}

export type CheckResult = 'passed' | CheckFailure;

export interface BacklogUsage {
  cost: number;
  tokens: number;
}

/** A fault that the next task would meet too. `landing` stops the queue as well. */
export interface BacklogHold {
  cause: 'agent' | 'budget' | 'landing' | 'streak';
  reason: string;
  since: number;
}

export interface Backlog {
  /** By the task's key. */
  attempts: Record<string, Attempt>;
  nextTicket: number;
  trial: Trial | null;
  /** This many at the head of the queue fail together, and are being bisected. */
  suspects: number;
  /** By tree, the latest last. */
  checked: Record<string, CheckResult>;
  /** The check fails on the branch itself, with no task merged. */
  tipFails: boolean;
  hold: BacklogHold | null;
  /** Since the last landing. */
  parkedInARow: number;
  spent: BacklogUsage & { time: number; countedAt: number; byAgent: Record<string, BacklogUsage> };
  busy: boolean;
}

export const EMPTY_BACKLOG: Backlog = {
  attempts: {},
  nextTicket: 0,
  trial: null,
  suspects: 0,
  checked: {},
  tipFails: false,
  hold: null,
  parkedInARow: 0,
  spent: { time: 0, countedAt: 0, cost: 0, tokens: 0, byAgent: {} },
  busy: false,
};

/** How a worker or reviewer stands. `stuck` is its task's own trouble, and `broken` would be any task's. */
export interface CrewMember extends BacklogUsage {
  standing: 'working' | 'limited' | 'done' | 'stuck' | 'broken';
  /** Why, or what it said with `kickmux done`. */
  reason: string;
}

export interface BacklogSettings {
  parallel: number;
  reviews: boolean;
  /** How often a task goes back to its author before it is parked. */
  maxReturns: number;
  budget: { time?: number | false | undefined; cost?: number | false | undefined; tokens?: number | false | undefined };
}

/** All that the backlog knows and does not own. */
export interface BacklogWorld {
  now: number;
  /** A clock that stands still while the machine sleeps. */
  awake: number;
  tasks: readonly Task[];
  /** The keys of the tasks that git shows as landed. */
  landed: ReadonlySet<string>;
  /** Those of them that only the person's own branch has, so that nothing can be built on them yet. */
  elsewhere?: ReadonlySet<string> | undefined;
  /** With `run --task`, the keys of the tasks to work on. */
  only?: ReadonlySet<string> | undefined;
  /** By the agent's name. */
  crew: ReadonlyMap<string, CrewMember>;
  paused: boolean;
  settings: BacklogSettings;
}

/** The part of the world that a command has, which can start no agent. */
export const NO_AGENTS: Pick<BacklogWorld, 'awake' | 'only' | 'crew' | 'paused' | 'settings'> = {
  awake: 0,
  only: new Set(),
  crew: new Map(),
  paused: false,
  settings: { parallel: 0, reviews: false, maxReturns: 0, budget: {} },
};

export const reviewerOf = ({ name }: TaskLabel): string => `${name}-review`;
export const branchOf = ({ name }: TaskLabel): string => `kickmux/task/${name}`;

export const isAtWork = ({ phase }: Attempt): boolean =>
  ['starting', 'working', 'sealing', 'review'].includes(phase.is);
export const isUnderWay = (attempt: Attempt): boolean =>
  isAtWork(attempt) || ['open', 'queued'].includes(attempt.phase.is);
