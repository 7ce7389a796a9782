import { formatDuration, SECOND } from '../../common/duration.ts';
import { overBudget, pastAllowance, timeRunsOutAt } from './budget.ts';
import {
  type Action,
  type Decision,
  type Facts,
  type Hold,
  note,
  type Rule,
  type RuleFacts,
  turnIsOver,
  whyNotWake,
} from './rule.ts';

const MAX_ASKS = 3;
const REST_BEFORE_ASKING_AGAIN = 5 * SECOND;
const COUNT_JOBS_EVERY = SECOND;
/** Two Esc keys close together would clear a draft. */
const BETWEEN_INTERRUPTS = 10 * SECOND;
const UNDER_WAY: Hold = { reason: 'a handoff is under way', except: ['handoff'] };
const BACKGROUND_WORK: Hold = { reason: 'the restart waits for background work', except: [] };

interface Request {
  reason: string;
  /** A handoff written before this is too old to answer the request. */
  freshAfter: number;
  /** The deadline runs from here. */
  since: number;
  asks: number;
  askedAt: number;
  /** Since when the agent cannot answer. That time does not count towards the deadline. */
  suspendedAt: number | null;
  interruptedAt?: number;
  /** What it had spent when it was asked. */
  spent: { cost: number; tokens: number };
}

interface HandoffState {
  request: Request | null;
}

/** Asks for a handoff when the context or a budget runs out, and restarts the agent once it has written one. */
export const handoff: Rule<HandoffState> = {
  initial: { request: null },
  forgetsOn: ['context'],
  decide(facts: RuleFacts, { request }: HandoffState, now: number): Decision<HandoffState> {
    if (facts.retired || facts.exit?.byPerson) return {};
    // No mark, pause or check lets a turn go on past its budget.
    const inTurn = facts.state === 'working' || (request !== null && facts.state === 'blocked');
    const overspent = facts.automode && inTurn ? overBudget({ ...facts, state: 'working' }, now) : undefined;
    const isForced = facts.restartAsked || overspent !== undefined;
    const obstacle = isForced ? undefined : whyNotWake(facts);
    const deadline = timeRunsOutAt(facts);
    if (request && obstacle) return dropRequest(obstacle);
    // A request outlasts the check, or false claims of being done would put off its deadline for ever.
    if (facts.checking && !isForced) return request ? { hold: UNDER_WAY, deadline } : { deadline };
    if (request) return pursue(facts, request, now);
    if (obstacle && (facts.mark || facts.paused)) return { deadline };

    const reason = overspent ?? reasonToAsk(facts, now);
    if (reason) return ask(facts, reason, now);
    if (facts.state !== 'exited' && !turnIsOver(facts.state)) return { deadline };
    if (facts.handoffBeingWritten) return { hold: UNDER_WAY };
    return facts.handoffWrittenAt === undefined
      ? { deadline }
      : restartWhenQuiet(facts, 'the agent wrote its handoff', facts.handoffWrittenAt, now);
  },
};

function reasonToAsk(facts: Facts, now: number): string | undefined {
  if (facts.restartAsked) return 'a restart was asked for';
  if (whyNotWake(facts)) return undefined;
  const { contextUsed = 0, config } = facts;
  const full = facts.state !== 'exited' && config.handoff.context !== false && contextUsed >= config.handoff.context;
  // One that has finished by exiting is left to its done check.
  const spent = facts.exit?.finished && !facts.exit.checkFailed ? undefined : overBudget(facts, now);
  return spent ?? (full ? `the context is ${Math.round(contextUsed * 100)}% full` : whyOutdated(facts));
}

/** A successor must not start from a handoff that was followed by much more work. */
function whyOutdated({ state, handoffWrittenAt, lastToolCallAt = 0, config }: Facts): string | undefined {
  const workedOn = handoffWrittenAt === undefined ? 0 : lastToolCallAt - handoffWrittenAt;
  return turnIsOver(state) && workedOn > config.handoff.fresh
    ? `work went on for ${formatDuration(workedOn)} after the last handoff was written`
    : undefined;
}

function ask(facts: Facts, reason: string, now: number): Decision<HandoffState> {
  const request: Request = {
    reason,
    freshAfter: now - facts.config.handoff.fresh,
    since: now,
    asks: 1,
    askedAt: now,
    suspendedAt: null,
    spent: { cost: facts.spent.cost, tokens: facts.spent.tokens },
  };
  const written = isAnswered(facts, request);
  const actions: Action[] = [
    written
      ? note(
          'handoff.skipped',
          `${reason}, but an unused handoff is only ${formatDuration(now - (facts.handoffWrittenAt ?? now))} old`,
        )
      : note('handoff.requested', reason, { automode: facts.automode }),
  ];
  if (facts.state !== 'exited' && (!written || facts.state === 'working'))
    actions.push({ do: 'askForHandoff', reason, written });
  return { state: { request }, actions };
}

function dropRequest(reason: string): Decision<HandoffState> {
  return {
    state: handoff.initial,
    actions: [note('handoff.skipped', reason), { do: 'withdraw', kind: 'handoff', reason }],
  };
}

function isAnswered({ handoffWrittenAt }: Facts, request: Request): boolean {
  return handoffWrittenAt !== undefined && handoffWrittenAt >= request.freshAfter;
}

function pursue(facts: RuleFacts, request: Request, now: number): Decision<HandoffState> {
  const answered = isAnswered(facts, request);
  if (facts.state === 'exited' || (answered && turnIsOver(facts.state))) {
    return restartWhenQuiet(facts, request.reason, facts.handoffWrittenAt ?? now, now);
  }
  const spentTooMuch = pastAllowance(facts, request.spent);
  if (spentTooMuch && facts.draftSince === undefined)
    return handOver(facts, `${request.reason}, and it went on spending`, now);
  if (facts.draftSince !== undefined && facts.state === 'working' && overBudget(facts, now))
    return interruptBehindDraft(request, spentTooMuch ? 0 : facts.config.handoff.deadline, now);
  const limited = facts.hold?.outOfQuota && !overBudget(facts, now);
  if (limited || facts.state === 'blocked' || facts.draftSince !== undefined) {
    // A limit cuts the answer short, so the agent is asked once more after it.
    const asks = limited ? Math.min(request.asks, MAX_ASKS - 1) : request.asks;
    const state = { request: { ...request, asks, suspendedAt: request.suspendedAt ?? now } };
    return { state, hold: UNDER_WAY, deadline: timeRunsOutAt(facts) };
  }
  if (request.suspendedAt !== null)
    return { state: { request: { ...request, since: request.since + now - request.suspendedAt, suspendedAt: null } } };

  const { deadline } = facts.config.handoff;
  const giveUpAt = request.since + deadline;
  if (now >= giveUpAt && !facts.handoffBeingWritten) {
    return handOver(
      facts,
      `${request.reason}, and ${answered ? 'the turn did not end' : 'no handoff came'} within ${formatDuration(deadline)}`,
      now,
    );
  }
  const waiting: Decision<HandoffState> = {
    hold: UNDER_WAY,
    upcoming: { what: 'restart', from: request.since, at: giveUpAt },
  };
  if (request.asks >= MAX_ASKS || facts.waking.includes('handoff') || facts.handoffBeingWritten) return waiting;
  const againAt = turnIsOver(facts.state)
    ? Math.max(facts.since, request.askedAt) + Math.min(REST_BEFORE_ASKING_AGAIN, facts.config.kick.idle)
    : request.askedAt + deadline / MAX_ASKS;
  if (now < againAt) return { ...waiting, deadline: againAt };
  return {
    state: { request: { ...request, asks: request.asks + 1, askedAt: now } },
    actions: [
      note('handoff.requested', `again: ${request.reason}`, { automode: facts.automode }),
      { do: 'askForHandoff', reason: request.reason, written: answered },
    ],
  };
}

/** A restart would erase the person's draft, so a turn that is past its budget is only ended. */
function interruptBehindDraft(request: Request, patience: number, now: number): Decision<HandoffState> {
  const at = Math.max(request.since + patience, (request.interruptedAt ?? 0) + BETWEEN_INTERRUPTS);
  if (now < at) return { hold: UNDER_WAY, deadline: at };
  return { state: { request: { ...request, interruptedAt: now } }, actions: [{ do: 'interrupt' }] };
}

function restartWhenQuiet(facts: RuleFacts, reason: string, writtenAt: number, now: number): Decision<HandoffState> {
  if (facts.handoffBeingWritten) return { hold: UNDER_WAY };
  if (facts.draftSince !== undefined) return { hold: { reason: 'the restart waits for your draft', except: [] } };
  const at = writtenAt + facts.config.handoff.deadline;
  if (facts.state === 'exited' || now >= at) return handOver(facts, reason, now);
  // The CLI knows nothing of a command that the agent started with `nohup` or `&`.
  const { jobs } = facts;
  const isKnown = jobs && jobs.at >= facts.since && now < jobs.at + COUNT_JOBS_EVERY;
  if (facts.state !== 'waiting' && !isKnown)
    return { hold: jobs?.count ? BACKGROUND_WORK : UNDER_WAY, actions: [{ do: 'sampleJobs' }] };
  if (facts.state !== 'waiting' && !jobs?.count) return handOver(facts, reason, now);
  return {
    deadline: jobs && facts.state !== 'waiting' ? jobs.at + COUNT_JOBS_EVERY : undefined,
    hold: BACKGROUND_WORK,
    upcoming: { what: 'restart', from: writtenAt, at },
  };
}

function handOver(facts: RuleFacts, reason: string, now: number): Decision<HandoffState> {
  if (facts.delivering) return { hold: UNDER_WAY };
  // The turn ends here in any case, so the last wake-up buys no more.
  const spent = overBudget({ ...facts, state: 'idle' }, now);
  const stop = spent && facts.hold?.outOfQuota ? `${spent}, while it waited for its usage limit to reset` : spent;
  return { actions: [{ do: 'handOver', reason, stop }] };
}
