import type { Upcoming } from '../../protocol/status.ts';
import { attention } from './attention.ts';
import { handoff } from './handoff.ts';
import { handoffStorm } from './handoff-storm.ts';
import { improve } from './improve.ts';
import { kick } from './kick.ts';
import { limit } from './limit.ts';
import { recheck } from './recheck.ts';
import { refresh } from './refresh.ts';
import { revive } from './revive.ts';
import type { Action, Decision, Facts, Hold, Occasion, Rule } from './rule.ts';
import { tabKick } from './tab-kick.ts';

/** In order of precedence: a rule's hold binds the rules after it. */
const RULES = { limit, handoff, handoffStorm, revive, recheck, refresh, improve, tabKick, kick, attention } as const;
const MAX_PASSES = 50;

type RuleName = keyof typeof RULES;
const NAMED_RULES = Object.entries(RULES) as [RuleName, Rule<unknown>][];

/** Each rule's state. It is saved with the agent. */
export type RuleMemory = { [Name in RuleName]?: (typeof RULES)[Name]['initial'] };

/** The agent as rules see it: the server in real life, a model in simulations. */
export interface Supervised {
  memory: RuleMemory;
  facts(): Facts;
  act(action: Action): void;
}

export interface Outlook {
  deadline: number;
  upcoming: Upcoming[];
  hold: Hold | undefined;
  needsPerson: string | undefined;
}

/** Runs the rules until none has more to do. A rule's new state is in `memory` before its actions are taken. */
export function supervise(agent: Supervised, now: number): Outlook {
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const outlook = runPass(agent, now);
    if (outlook) return outlook;
  }
  throw new Error('the rules did not settle');
}

/** Undefined when a rule changed something, which the others must then see. */
function runPass(agent: Supervised, now: number): Outlook | undefined {
  const facts = agent.facts();
  const memory = agent.memory as Record<RuleName, unknown>;
  const outlook: Outlook = {
    deadline: Number.POSITIVE_INFINITY,
    upcoming: [],
    hold: undefined,
    needsPerson: undefined,
  };
  for (const [name, rule] of NAMED_RULES) {
    const before = memory[name] ?? rule.initial;
    const decision = rule.decide({ ...facts, hold: outlook.hold }, before, now);
    const { state = before, actions = [] } = decision;
    memory[name] = state;
    for (const action of actions) agent.act(action);
    // Sampling takes a while, and its result arrives as a new fact.
    const acted = actions.some((action) => action.do !== 'sampleWork');
    if (acted || (state !== before && JSON.stringify(state) !== JSON.stringify(before))) return undefined;
    absorb(outlook, decision, now);
  }
  return outlook;
}

function absorb(outlook: Outlook, { deadline, upcoming, hold, needsPerson }: Decision<unknown>, now: number): void {
  for (const time of [deadline, upcoming?.at])
    if (time !== undefined && time > now) outlook.deadline = Math.min(outlook.deadline, time);
  if (upcoming) outlook.upcoming.push(upcoming);
  outlook.hold ??= hold;
  outlook.needsPerson ??= needsPerson;
}

export function forget(memory: RuleMemory, occasion: Occasion): void {
  for (const [name, rule] of NAMED_RULES) if (rule.forgetsOn.includes(occasion)) delete memory[name];
}
