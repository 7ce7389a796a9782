import { formatDuration } from '../../common/duration.ts';
import { plural } from '../../common/text.ts';
import type { AgentConfig } from '../../config/schema.ts';
import { currentWait, type KickTime, kickTime, type Wait } from './kick-timing.ts';
import { type Effort, effortBetween, type ProgressSnapshot, SAMPLE_WORK, snapshotSince } from './progress.ts';
import { type Action, type Decision, type Facts, note, type Rule, type RuleFacts, whyNotWake } from './rule.ts';

/** Reading and testing change no file, so tool use buys a few kicks. It must not buy them for ever. */
const KICKS_EARNED_BY_TOOL_USE = 3;
const VERDICTS: Record<Effort, string> = {
  progress: 'the work tree changed',
  tools: 'it used tools but changed nothing',
  talk: 'it only talked',
};

interface KickState {
  /** Since the last progress: kicks that brought nothing, and kicks that brought only tool use. */
  fruitless: number;
  toolsOnly: number;
  /** How things stood at the last kick or verdict. */
  seen: ProgressSnapshot | null;
  /** The context that got the kick which is still to be judged. */
  kicked: number | null;
  wait: Wait | null;
  /** The last thing told to the journal, so that it is told once. */
  told: string;
}

export function kickText(config: AgentConfig): string {
  return (
    config.kick.message ??
    'Your turn ended but the task is not finished, and nobody is here to answer. Take the next action now, with a tool call: do not summarise, plan or ask. If everything is done and verified, run `kickmux done`.'
  );
}

/** An automode agent whose turn has ended is told to take its next action, until kicks stop bringing progress. */
export const kick: Rule<KickState> = {
  initial: { fruitless: 0, toolsOnly: 0, seen: null, kicked: null, wait: null, told: '' },
  forgetsOn: ['person'],
  decide(facts: RuleFacts, state: KickState, now: number): Decision<KickState> {
    const overtaken = state.kicked === null ? undefined : closeEarly(facts, state);
    if (overtaken) return overtaken;
    if (facts.state !== 'idle' && facts.state !== 'waiting') {
      const unreachable = facts.automode && (facts.state === 'blocked' || facts.state === 'unknown');
      return unreachable ? skip(state, `the agent is ${facts.state}, not idle`) : {};
    }
    if (facts.waking.length > 0 || facts.delivering) return {};
    const obstacle =
      whyNotWake(facts) ?? facts.hold?.reason ?? (facts.checking ? 'the done check is running' : undefined);
    return obstacle ? skip(state, obstacle) : atRest(facts, { ...state, wait: currentWait(facts, state.wait) }, now);
  },
};

function atRest(facts: Facts, state: KickState, now: number): Decision<KickState> {
  const earliest = kickTime(facts, state.wait, 0);
  if (now < earliest.at) return schedule(state, earliest);
  const snapshot = snapshotSince(facts, earliest.at);
  if (!snapshot) return { state, ...SAMPLE_WORK };
  const effort = state.seen && effortBetween(state.seen, snapshot);
  if (effort && state.kicked !== null) return judge(facts, state, effort, snapshot);
  // Progress counts whatever started the turn: a nudge, an answer or its own background work.
  if (effort === 'progress') return { state: { ...state, fruitless: 0, toolsOnly: 0, seen: snapshot } };

  const due = kickTime(facts, state.wait, state.fruitless + state.toolsOnly);
  if (now < due.at) return schedule(state, due);
  return {
    state: { ...state, seen: snapshot, kicked: facts.contextStartedAt, wait: null, told: '' },
    actions: [{ do: 'send', kind: 'kick', text: kickText(facts.config), wakes: true }],
  };
}

/** Takes back a kick that is no longer needed, and judges one whose agent will not come to rest again. */
function closeEarly(facts: RuleFacts, state: KickState): Decision<KickState> | undefined {
  if (facts.waking.includes('kick')) {
    const reason = facts.state === 'working' ? 'the agent went back to work' : facts.hold?.reason;
    if (!reason || facts.delivering) return undefined;
    return { state: { ...state, kicked: null }, actions: [{ do: 'withdraw', kind: 'kick', reason }] };
  }
  if (facts.mark?.kind === 'done')
    return { state: kick.initial, actions: [note('kick.judged', 'the agent finished', { helped: true })] };
  const replaced = state.kicked !== facts.contextStartedAt;
  if (!state.seen || !(replaced || facts.mark || facts.retired)) return undefined;
  const snapshot = snapshotSince(facts, replaced ? facts.contextStartedAt : facts.since);
  if (!snapshot) return SAMPLE_WORK;
  // The tool calls of a context that has ended are no longer known, but it made one to hand over.
  const changed = snapshot.progress !== state.seen.progress;
  const effort = replaced ? (changed ? 'progress' : 'tools') : effortBetween(state.seen, snapshot);
  return judge(facts, state, effort, snapshot);
}

function judge(facts: Facts, state: KickState, effort: Effort, snapshot: ProgressSnapshot): Decision<KickState> {
  const judged: KickState = { ...state, seen: snapshot, kicked: null };
  const actions: Action[] = [note('kick.judged', VERDICTS[effort], { helped: effort === 'progress' })];
  if (effort === 'progress') return { state: { ...judged, fruitless: 0, toolsOnly: 0 }, actions };
  if (effort === 'tools' && state.toolsOnly < KICKS_EARNED_BY_TOOL_USE)
    return { state: { ...judged, toolsOnly: state.toolsOnly + 1 }, actions };
  const fruitless = state.fruitless + 1;
  if (fruitless >= facts.config.kick.giveUpAfter && !facts.mark)
    actions.push({ do: 'stall', reason: `${plural(fruitless + state.toolsOnly, 'kick')} brought no progress` });
  return { state: { ...judged, fruitless }, actions };
}

function schedule(state: KickState, { from, at, cause }: KickTime): Decision<KickState> {
  const reason = `after ${formatDuration(at - from)} at rest${cause ? `; ${cause}` : ''}`;
  return { ...tell(state, `${at}`, note('kick.scheduled', reason)), upcoming: { what: 'kick', from, at } };
}

function skip(state: KickState, reason: string): Decision<KickState> {
  return tell(state, reason, note('kick.skipped', reason));
}

function tell(state: KickState, told: string, action: Action): Decision<KickState> {
  return state.told === told ? { state } : { state: { ...state, told }, actions: [action] };
}
