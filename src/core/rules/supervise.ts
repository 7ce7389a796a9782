import { attention } from './attention.ts';
import { backgroundSpend } from './background-spend.ts';
import { decline } from './decline.ts';
import { handoff } from './handoff.ts';
import { handoffStorm } from './handoff-storm.ts';
import { improve } from './improve.ts';
import { kick } from './kick.ts';
import { learn } from './learn.ts';
import { limit } from './limit.ts';
import { loop } from './loop.ts';
import { recheck } from './recheck.ts';
import { refresh } from './refresh.ts';
import { revive } from './revive.ts';
import type { Action, Decision, Occasion, Outlook, Rule, RuleFacts } from './rule.ts';
import { tabKick } from './tab-kick.ts';

/** In order of precedence: a rule's hold binds the rules after it. */
const RULES = {
  limit,
  recheck,
  handoff,
  backgroundSpend,
  handoffStorm,
  loop,
  revive,
  refresh,
  improve,
  learn,
  tabKick,
  kick,
  decline,
  attention,
} as const;

type RuleName = keyof typeof RULES;
const NAMED_RULES = Object.entries(RULES) as [RuleName, Rule<unknown>][];

/** Each rule's state. It is saved with the agent. */
export type RuleMemory = { [Name in RuleName]?: (typeof RULES)[Name]['initial'] };

export interface Ruling {
  memory: RuleMemory;
  actions: Action[];
  /** Undefined when a rule has changed something, which the others must then see. */
  outlook: Outlook | undefined;
}

/** Asks each rule in turn, up to the first that changes anything. */
export function consultRules(given: RuleFacts, memory: RuleMemory, now: number): Ruling {
  const outlook: Outlook = {
    deadline: Number.POSITIVE_INFINITY,
    upcoming: [],
    hold: undefined,
    needsPerson: undefined,
  };
  const samples: Action[] = [];
  let facts = given;
  for (const [name, rule] of NAMED_RULES) {
    const before = memory[name] ?? rule.initial;
    const decision = rule.decide(facts, before, now);
    const { state = before, actions } = decision;
    const changed = state !== before && JSON.stringify(state) !== JSON.stringify(before);
    if (changed || actions?.some((action) => !isSample(action)))
      return { memory: changed ? { ...memory, [name]: state } : memory, actions: actions ?? [], outlook: undefined };
    if (actions) samples.push(...actions);
    absorb(outlook, decision, now);
    if (outlook.hold !== facts.hold) facts = { ...facts, hold: outlook.hold };
  }
  return { memory, actions: samples, outlook };
}

/** Sampling takes a while, and its result arrives as a new fact. */
function isSample(action: Action): boolean {
  return action.do === 'sampleWork' || action.do === 'sampleJobs';
}

function absorb(outlook: Outlook, { deadline, upcoming, hold, needsPerson }: Decision<unknown>, now: number): void {
  for (const time of [deadline, upcoming?.at])
    if (time !== undefined && time > now) outlook.deadline = Math.min(outlook.deadline, time);
  if (upcoming) outlook.upcoming.push(upcoming);
  outlook.hold ??= hold;
  outlook.needsPerson ??= needsPerson;
}

export function forget(memory: RuleMemory, occasion: Occasion): RuleMemory {
  return Object.fromEntries(
    NAMED_RULES.flatMap(([name, rule]) =>
      name in memory && !rule.forgetsOn.includes(occasion) ? [[name, memory[name]]] : [],
    ),
  );
}

/** Saved memory, with the defaults of what rules have come to remember since. */
export function completeMemory(saved: Record<string, object | undefined>): RuleMemory {
  return Object.fromEntries(
    NAMED_RULES.flatMap(([name, rule]) =>
      saved[name] ? [[name, { ...(rule.initial as object), ...saved[name] }]] : [],
    ),
  );
}
