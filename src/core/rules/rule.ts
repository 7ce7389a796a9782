import type { Cure } from '../../clis/activity.ts';
import type { AgentConfig } from '../../config/schema.ts';
import type { EventDetails, EventType, MessageKind } from '../../protocol/events.ts';
import type { DialogKind } from '../../protocol/inbox.ts';
import type { AgentState, Upcoming } from '../../protocol/status.ts';
import type { Repetition } from '../work/repetition.ts';

// Rules run on awake time: milliseconds that stand still while the machine sleeps, and ignore changes to its clock.

export type Mark =
  | { readonly kind: 'stalled'; readonly reason: string }
  /** `reason` is its question to the person. */
  | { readonly kind: 'blocked'; readonly reason: string; readonly at: number }
  | {
      readonly kind: 'done';
      readonly reason: string;
      readonly at: number;
      /** The tree that passed its check. */
      readonly tree?: string;
      /** The tree has changed since, so the check must pass again. */
      readonly outdated?: 'by the agent' | 'by others';
    };

/** What the agent has used since the person last stepped in. */
export interface Spent {
  /** The time up to `countingSince`, which is null while the clock stands still. */
  readonly time: number;
  readonly countingSince: number | null;
  readonly wakeups: number;
  readonly asks: number;
  readonly cost: number;
  readonly tokens: number;
}

export interface Exit {
  readonly code: number;
  readonly reason: string;
  /** The person was typing just before it. */
  readonly byPerson: boolean;
  /** It ended well and by itself, which in automode is a claim of being done. */
  readonly finished: boolean;
  readonly checkFailed: boolean;
}

/** A permission, question or plan dialog that can be answered. */
export interface DialogFacts {
  /** Its id in the inbox. */
  readonly id: string;
  readonly kind: DialogKind;
  readonly summary: string;
  readonly touched: boolean;
  readonly since: number;
}

/** All that a rule may know about one agent. */
export interface Facts {
  config: AgentConfig;
  automode: boolean;
  /** A `kickmux run`, which no person attends. */
  headless: boolean;
  paused: boolean;
  mark: Mark | null;
  spent: Spent;

  state: AgentState;
  reason: string;
  /** When the state began, or when a message was last typed into it. */
  since: number;
  lastSignOfLife: number;
  /** When the person last touched the text that stands in the composer. */
  draftSince: number | undefined;
  dialog: DialogFacts | undefined;
  showsPrompt: boolean;
  resetAt: number | undefined;
  /** What ends its error or limit, if that is known. */
  cure: Cure | undefined;
  selfResumes: boolean;
  exit: Exit | null;
  /** Supervision has let go of the ended process. */
  retired: boolean;
  /** It has been at a prompt, and there is a conversation or a task to go back to. */
  revivable: boolean;

  /** The kinds of the waiting messages that will start a turn. */
  waking: MessageKind[];
  delivering: boolean;
  /** Zero before the first. Undefined where the CLI has no hooks. */
  lastToolCallAt: number | undefined;
  /** Why the next kick need not wait for `kick.idle`. */
  hurry: 'refresh' | 'check' | undefined;
  repetition: Repetition | undefined;
  /** The latest look at the work tree. `progress` grows whenever one shows new work of the agent's own. */
  work: { progress: number; at: number } | undefined;
  /** The latest count of the commands that it left running outside its CLI. */
  jobs: { count: number; at: number } | undefined;
  checking: boolean;
  /** A claim of being done whose check must run again. */
  checkDue: string | undefined;
  /** Its check failed with this output, and may have passed since. */
  setback?: { id: string; failure: string; success?: string; checkIsSlow?: boolean };
  /** A run is about to end, and needs a look at the work tree from this time or later. */
  confirmAfter: number | undefined;
  neighbourIsWorking: boolean;

  contextStartedAt: number;
  contextUsed: number | undefined;
  compactions: number;
  /** When this context's unused handoff was written. */
  handoffWrittenAt: number | undefined;
  handoffBeingWritten: boolean;
  restartAsked: boolean;

  tabs: { name: string; state: 'idle' | 'busy' | 'failing'; since: number }[];
  openQuestions: number;
  /** This agent's place in the improve cycle, from 0 to 1. */
  improvePhase: number;
  /** Another agent is improving a skill that this one has. */
  skillsInUse: boolean;

  /** Wall-clock time minus awake time. */
  clockOffset: number;
  nextCronTime(expression: string, after: number): number;
}

export type Action =
  | { do: 'send'; kind: MessageKind; text: string; wakes: boolean }
  | { do: 'refresh'; afterCompaction: boolean }
  | { do: 'improve' }
  | { do: 'askForHandoff'; reason: string; written: boolean }
  | { do: 'withdraw'; kind: MessageKind; reason: string }
  | { do: 'sampleWork' }
  | { do: 'sampleJobs' }
  | { do: 'interrupt' }
  | { do: 'decline'; id: string; reason: string }
  | { do: 'stall'; reason: string }
  /** Ends the context. With `stop`, which says why, no successor starts. */
  | { do: 'handOver'; reason: string; stop: string | undefined }
  | { do: 'revive'; reason: string }
  | { do: 'retire' }
  | { do: 'check'; claim: string }
  | { do: 'record'; type: EventType; details: EventDetails };

/** Keeps messages from the agent, and tells the rules that follow to stand back. */
export interface Hold {
  reason: string;
  except: MessageKind[];
  /** No turn can succeed, so even a new context's opening waits. */
  outOfQuota?: boolean;
}

/** The facts, and the hold of an earlier rule. */
export type RuleFacts = Facts & { hold: Hold | undefined };

export interface Decision<State> {
  state?: State;
  actions?: Action[];
  /** When to decide again if no fact changes. */
  deadline?: number;
  /** Shown as a countdown. It is a deadline too. */
  upcoming?: Upcoming;
  hold?: Hold;
  needsPerson?: string;
}

/** What the rules expect, once none has anything to do. */
export interface Outlook {
  deadline: number;
  upcoming: Upcoming[];
  hold: Hold | undefined;
  needsPerson: string | undefined;
}

/** A new context began, or the person stepped in. */
export type Occasion = 'context' | 'person';

export interface Rule<State> {
  initial: State;
  /** What puts its state back to `initial`. */
  forgetsOn: Occasion[];
  decide(facts: RuleFacts, state: State, now: number): Decision<State>;
}

export function note(type: EventType, reason: string, details: EventDetails = {}): Action {
  return { do: 'record', type, details: { reason, ...details } };
}

export function turnIsOver(state: AgentState): boolean {
  return state === 'idle' || state === 'waiting' || state === 'error' || state === 'limited';
}

/** Why no timer may start a turn, if none may. */
export function whyNotWake({
  automode,
  paused,
  mark,
}: Pick<Facts, 'automode' | 'paused' | 'mark'>): string | undefined {
  if (mark) return `the agent is ${mark.kind}`;
  if (!automode) return 'automode is off';
  return paused ? 'automation is paused' : undefined;
}

/** `base`, doubled for each failure, up to `cap` but never below `base`. */
export function backOff(base: number, failures: number, cap: number): number {
  return Math.max(base, Math.min(cap, base * 2 ** failures));
}
