import type { Conversation, Observation } from '../../clis/activity.ts';
import type { Profile } from '../../clis/profile.ts';
import type { AgentConfig } from '../../config/schema.ts';
import type { LessonMemory } from '../../lessons/injection.ts';
import type { Message } from '../messages/message.ts';
import type { DialogFacts, Exit, Mark, Outlook, Spent } from '../rules/rule.ts';
import type { RuleMemory } from '../rules/supervise.ts';
import type { Span, WorkMemory } from '../work/attribution.ts';
import type { CallLog } from '../work/repetition.ts';

/** What an agent is, as its config says. */
export interface AgentSpec {
  readonly name: string;
  readonly config: AgentConfig;
  readonly profile: Profile;
  /** From the config file, not from `kickmux add`. */
  readonly configured: boolean;
}

export interface Worktree {
  /** The folder that the config names, in the repository that the worktree belongs to. */
  readonly origin: string;
  readonly folder: string;
  readonly branch: string;
}

export interface Workplace {
  readonly cwd: string;
  readonly worktree?: Worktree;
}

/** Where an agent stands while kickmux supervises it. `lifecycle.ts` has every move between these. */
export type Phase =
  /** Its process is being started. With `revival`, which says why, in the conversation that it had. */
  | { readonly phase: 'starting'; readonly reason: string; readonly revival?: string }
  | { readonly phase: 'running' }
  /** Its context has ended, and its handoff is being gathered. With `stop`, which says why, no successor starts. */
  | { readonly phase: 'handingOver'; readonly reason: string; readonly stop?: string }
  /** Its process has ended, and the rules have yet to say what follows. */
  | { readonly phase: 'exited'; readonly exit: Exit }
  /** Only the person starts it again. */
  | { readonly phase: 'retired'; readonly exit: Exit };

export type Lifecycle = Phase | { readonly phase: 'suspended'; readonly was: Phase } | { readonly phase: 'closed' };

/** Something that the person said. Every new context gets all of them, in order. */
export interface Instruction {
  readonly text: string;
  /** `send --task` replaces this one. */
  readonly isTask?: boolean;
  /** The agent had finished all that came before it. */
  readonly afterDone?: boolean;
}

export interface Handoff {
  readonly text: string;
  readonly writtenAt: number;
  /** Its copy in the archive. */
  readonly archive: string;
  /** Its own `automode:` flag. */
  readonly automode?: boolean;
  /** Handoffs that came while this one was fresh. */
  readonly addenda: readonly string[];
}

/** One context, from a start to a handoff or the end. */
export interface Context {
  /** Its name in the ledger. */
  readonly id: string;
  readonly startedAt: number;
  readonly lessons?: LessonMemory;
  readonly conversation?: Conversation;
  readonly inTurn: boolean;
  readonly compactions: number;
  /** The archived handoff that it began with. */
  readonly inherited?: string;
  /** The handoff that it has written. */
  readonly handoff?: Handoff;
  readonly restartAsked: boolean;
  /** The refresh that waits is the one after a compaction. */
  readonly owesReminder?: boolean;
}

/** A claim of being done that is being verified. */
export interface Check {
  /** `due` waits for the turn to end. `preparing` reads the tree and the protected files. */
  readonly phase: 'due' | 'preparing' | 'running';
  /** Marks its processes. */
  readonly id: string;
  readonly claim: string;
  /** Runs that passed while the tree changed under them, and the files that changed in the last of those. */
  readonly voided: number;
  readonly changedBefore: readonly string[];
  readonly changed: readonly string[];
  /** The person has asked for more since the claim, so a pass no longer means that it is done. */
  readonly overtaken?: boolean;
}

/** The latest run of failures of the done check, from which the agent may draft a lesson once it passes. */
export interface Setback {
  readonly id: string;
  /** The end of what the check printed when it failed, and when it then passed. */
  readonly failure: string;
  readonly success?: string;
  /** A later check has outlasted the agent's `kickmux done`, so the agent will have no turn after a pass. */
  readonly checkIsSlow?: boolean;
}

export interface Usage {
  readonly cost?: number;
  readonly tokens?: number;
}

/** What is known of the running process. It is not saved, because a new supervisor finds it out again. */
export interface Live {
  readonly observation: Observation;
  /** When the state began, and when the agent last came to rest or was typed to. */
  readonly stateSince: number;
  readonly since: number;
  readonly lastActivityAt: number;
  readonly lastToolCallAt?: number;
  readonly personTypedAt: number;
  readonly draftSince?: number;
  readonly dialog?: DialogFacts;
  readonly contextUsed?: number;
  /** Why the next kick need not wait. Tool use ends the hurry after a refresh, but not after a failed check. */
  readonly hurry?: 'refresh' | 'check';
  /** The latest reply, until the turn ends. */
  readonly reply?: string;
  readonly calls: CallLog;
  /** When the agent was at work since the work tree was last read. */
  readonly spans: readonly Span[];
  readonly sampledAt?: number;
  readonly sampling: boolean;
  /** The tree must be read at this time or later before `done` is believed. */
  readonly confirmAfter?: number;
  /** Commands that it left running outside its CLI. */
  readonly jobs?: { readonly count: number; readonly at: number };
  /** Why each waiting message has not gone, by id. */
  readonly held: Readonly<Record<string, string>>;
  readonly outlook: Outlook;
}

/** All that must outlive the supervisor. */
export interface SavedAgent extends AgentSpec, Workplace {
  readonly lifecycle: Lifecycle;
  /** Its place in the agent bar. */
  readonly addedAt: number;
  /** Its name under `.kickmux/`. */
  readonly slot: string;
  /** Marks the processes of its latest launch. It is secret. */
  readonly launchId?: string;
  /** Stands for the environment that it was started with, which is never saved. */
  readonly environmentDigest?: string;
  /** HEAD when it was added, for `diff`. Empty where there was no commit. */
  readonly startCommit?: string;
  readonly wasEverReady: boolean;
  readonly instructions: readonly Instruction[];
  /** The person's switch outranks the config, and both outrank a handoff's flag. */
  readonly automode: { readonly switched?: boolean; readonly flagged?: boolean };
  readonly mark: Mark | null;
  readonly check?: Check;
  readonly setback?: Setback;
  /** Content ids of the files under `done.protect`, as they were when it got its task. */
  readonly protectedFiles?: Readonly<Record<string, string>>;
  readonly work: WorkMemory;
  readonly spent: Spent;
  /** In all, and as its latest launch last reported. */
  readonly usage: Usage;
  readonly launchUsage: Usage;
  readonly lastWords?: string;
  readonly turnEndedAt?: number;
  /** The handoff file as it was last dealt with. */
  readonly handoffSeen?: string;
  readonly context: Context;
  readonly rules: RuleMemory;
  readonly messages: readonly Message[];
  /** The idempotency keys of the latest messages. */
  readonly sources: readonly string[];
}

export interface Agent extends SavedAgent {
  readonly live: Live;
}

const NO_OUTLOOK: Outlook = {
  deadline: Number.POSITIVE_INFINITY,
  upcoming: [],
  hold: undefined,
  needsPerson: undefined,
};

/** What is known of a process that has yet to show anything, or that has ended. */
export function blankLive(state: 'starting' | 'exited', reason: string, now: number): Live {
  return {
    observation: { state, signal: 'process', reason, composer: 'none' },
    stateSince: now,
    since: now,
    lastActivityAt: now,
    personTypedAt: 0,
    calls: { open: [], recent: [] },
    spans: [],
    sampling: false,
    held: {},
    outlook: NO_OUTLOOK,
  };
}

export function isAutomode({ automode, config }: SavedAgent): boolean {
  return automode.switched ?? config.automode ?? automode.flagged ?? false;
}

export function exitOf({ lifecycle }: SavedAgent): Exit | null {
  return 'exit' in lifecycle ? lifecycle.exit : null;
}

export function isSupervised({ lifecycle: { phase } }: SavedAgent): boolean {
  return phase !== 'suspended' && phase !== 'closed';
}

/** The state of an agent that has not started yet. */
export function newAgent(
  given: AgentSpec & Workplace & Pick<SavedAgent, 'addedAt' | 'slot'> & Partial<SavedAgent>,
  now: number,
): Agent {
  const { prompt } = given.config;
  return {
    lifecycle: { phase: 'starting', reason: 'a new agent' },
    wasEverReady: false,
    instructions: prompt === undefined ? [] : [{ text: prompt, isTask: true }],
    automode: {},
    mark: null,
    work: { progress: 0, seen: [], byproducts: [], suspects: [] },
    spent: nothingSpent(),
    usage: {},
    launchUsage: {},
    context: { id: '', startedAt: now, inTurn: false, compactions: 0, restartAsked: false },
    rules: {},
    messages: [],
    sources: [],
    ...given,
    live: blankLive('starting', 'launching', now),
  };
}

export function nothingSpent(): Spent {
  return { time: 0, countingSince: null, wakeups: 0, asks: 0, cost: 0, tokens: 0 };
}
