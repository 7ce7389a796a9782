import type { Message } from '../messages/message.ts';
import { depart, hold, putBack, queue, settle } from '../messages/outbox.ts';
import { whyHeld } from '../rules/gate.ts';
import { consultRules } from '../rules/supervise.ts';
import { claimDone, noteSlowCheck, onCheckEnded, onCheckPrepared, onWorkSampled } from '../work/done.ts';
import { act } from './actions.ts';
import { observe, onActivity, onExit, recordUsage } from './activity.ts';
import { begin, beginAfterRestore, finishHandOver, onLaunched } from './contexts.ts';
import { onDialogAnswered } from './dialog-answers.ts';
import type { World } from './effects.ts';
import type { AgentEvent } from './events.ts';
import { factsOf } from './facts.ts';
import { offerHandoff, onHandoffFile } from './handoffs.ts';
import { close, failToLaunch, launched, restore, stop, suspend } from './lifecycle.ts';
import { beforeNewWords, queueRefresh, reopen } from './marks.ts';
import { type Agent, blankLive, exitOf, isAutomode, isSupervised } from './state.ts';
import {
  accept,
  askPerson,
  askTab,
  force,
  onPersonAnswered,
  onPersonSent,
  onPersonTyped,
  reconfigure,
  switchAutomode,
} from './steering.ts';
import { Step } from './transition.ts';

const MAX_PASSES = 50;
/** The courier is in the middle of a delivery, or a second event follows at once. The rules run just after. */
const UNFINISHED = new Set(['held', 'departed', 'putBack', 'settled', 'lessonsChosen', 'restored', 'handoffOffered']);

/** The whole of supervision: what an event makes of an agent's state, and what is then to be done. */
export function step(state: Agent, event: AgentEvent, world: World): Step {
  const start = new Step(state, world);
  if (!isSupervised(state) && event.type !== 'restored' && event.type !== 'putBack') return start;
  const changed = apply(start, event).pipe(keepTime);
  if (!UNFINISHED.has(event.type)) return changed.pipe(supervise).pipe(keepTime);
  return changed.setLive({ outlook: { ...changed.state.live.outlook, deadline: world.now } });
}

/** Why supervision keeps a message from the agent for now, if it does. */
export function reasonToHold(state: Agent, message: Message, world: World): string | undefined {
  if (state.lifecycle.phase === 'handingOver') return 'a handoff is under way';
  return message.forced ? undefined : whyHeld(message, factsOf(state, world), state.live.outlook.hold, world.now);
}

function apply(step: Step, event: AgentEvent): Step {
  const { state, world } = step;
  const messages = (ids: string[]): Message[] => state.messages.filter(({ id }) => ids.includes(id));
  switch (event.type) {
    case 'tick':
      return step;

    case 'begun':
      return step.set({ handoffSeen: event.earlierHandoff.signature }).pipe(begin, event.earlierHandoff.isWhole);
    case 'restored':
      return onRestored(step, event);
    case 'adopted':
      return step.when(state.lifecycle.phase === 'starting', launched).pipe(beginAfterRestore, undefined);
    case 'resumed':
      return event.withheld && !exitOf(state) ? stop(step, event.withheld, 1) : beginAfterRestore(step, event.reason);
    case 'reconfigured':
      return reconfigure(step, event.spec, event.place);
    case 'finished':
      return step.when(!exitOf(state), stop, 'the run is over').setLive({ confirmAfter: world.now });
    case 'suspended':
      return step.when(Object.keys(state.usage).length > 0, recordUsage).pipe(suspend, event.reason);
    case 'closed':
      return step.when(Object.keys(state.usage).length > 0, recordUsage).pipe(close, event.reason, event.keepMessages);

    case 'launched':
      return onLaunched(step, event);
    case 'launchFailed':
      return failToLaunch(step, event.reason);
    case 'observed':
      return observe(step, event.observation);
    case 'acted':
      return onActivity(step, event.activity, event.timely);
    case 'dialogChanged':
      return step.setLive({ dialog: event.dialog && { ...event.dialog, since: world.now } });
    case 'exited':
      return onExit(step, event.code);
    case 'jobsSampled':
      return step.setLive({ jobs: { count: event.count, at: world.now } });

    case 'personTyped':
      return onPersonTyped(step, event.enter);
    case 'personSent':
      return onPersonSent(step, event);
    case 'personAnswered':
      return onPersonAnswered(step, event.text);
    case 'dialogAnswered':
      return onDialogAnswered(step, event);
    case 'automodeSwitched':
      return switchAutomode(step, event.on);
    case 'forced':
      return force(step, event.what, event.byPerson);

    case 'claimedDone':
      return claimDone(step, event.claim);
    case 'leftCheckRunning':
      return noteSlowCheck(step);
    case 'askedTab':
      return askTab(step);
    case 'askedPerson':
      return askPerson(step, event.question);
    case 'handoffOffered':
      return offerHandoff(step, event.text);
    case 'handoffFileSeen':
      return onHandoffFile(step, event);
    case 'handoffGathered':
      return finishHandOver(step, event);

    case 'workSampled':
      return onWorkSampled(step, event.sample);
    case 'confirm':
      return step.setLive({ confirmAfter: world.now });
    case 'protectedRead':
      return step.set({ protectedFiles: state.protectedFiles ?? event.files });
    case 'checkPrepared':
      return onCheckPrepared(step, event);
    case 'checkEnded':
      return onCheckEnded(step, event);

    case 'nudged':
      return accept(step, { kind: 'nudge', text: event.text, wakes: true, source: event.source });
    case 'queued':
      return queue(step, event.draft);
    case 'held':
      return messages([event.id]).reduce((next, message) => hold(next, message, event.reason), step);
    case 'departed':
      return depart(step, messages(event.ids), event.flight).when(
        messages(event.ids).some(isPersonsWords),
        beforeNewWords,
      );
    case 'putBack':
      return putBack(step, messages(event.ids), event.reason, event.typedOnly);
    case 'settled':
      return settle(step, messages(event.ids), event.fate, event.details);
    case 'workReturned':
      return queue(reopen(step, 'its work came back'), { kind: 'nudge', text: event.text, wakes: true });
    case 'skillsChanged':
      return renewRefresh(step);
    case 'lessonsChosen':
      if (event.context !== state.context.id) return step;
      return step
        .setContext({ lessons: event.memory })
        .when(event.texts.length > 0, queue, { kind: 'lesson', text: event.texts.join('\n\n'), wakes: false });
  }
}

function isPersonsWords({ kind, asCommand }: Message): boolean {
  return kind === 'send' && !asCommand;
}

/** Runs the rules until none has more to do. */
function supervise(before: Step): Step {
  let step = before;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const { state, world } = step;
    if (!isSupervised(state) || state.lifecycle.phase === 'handingOver')
      return step.setLive({ outlook: { ...state.live.outlook, deadline: Number.POSITIVE_INFINITY } });
    const { memory, actions, outlook } = consultRules(factsOf(state, world), state.rules, world.now);
    step = actions.reduce(act, memory === state.rules ? step : step.set({ rules: memory })).pipe(keepTime);
    if (outlook) return step.setLive({ outlook });
  }
  throw new Error('the rules did not settle');
}

/** The time budget runs while an automode agent could be working, and stands still while it waits for the person. */
function keepTime(step: Step): Step {
  const { spent, mark, live, lifecycle } = step.state;
  const { state } = live.observation;
  const waitsForPerson =
    state === 'blocked' || (state !== 'working' && (mark !== null || live.draftSince !== undefined));
  const isOver = lifecycle.phase === 'retired' || !isSupervised(step.state);
  const runs = isAutomode(step.state) && !step.world.paused && !waitsForPerson && !isOver;
  return runs === (spent.countingSince !== null) ? step : countTime(step, step.world.now, runs);
}

function countTime(step: Step, until: number, goesOn: boolean): Step {
  const { spent } = step.state;
  const time = spent.time + Math.max(0, until - (spent.countingSince ?? until));
  return step.set({ spent: { ...spent, time, countingSince: goesOn ? until : null } });
}

/** The time in which no supervisor ran is not the agent's, and a check that was cut short has no verdict. */
function onRestored(before: Step, { savedAt }: AgentEvent & { type: 'restored' }): Step {
  const step = restore(before).pipe(countTime, savedAt, false);
  const { check } = step.state;
  const exit = exitOf(step.state);
  return step.set({
    check: check && { ...check, phase: 'due', changed: [] },
    live: blankLive(exit ? 'exited' : 'starting', exit?.reason ?? 'launching', step.world.now),
  });
}

/** A refresh can wait for hours for an idle agent's next prompt, and must not go stale meanwhile. */
function renewRefresh(step: Step): Step {
  const waiting = step.state.messages.find(({ kind }) => kind === 'refresh');
  return step.when(waiting && !waiting.flight, queueRefresh, {
    afterCompaction: false,
    wakes: waiting?.wakes ?? false,
  });
}
