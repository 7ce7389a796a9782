import type { Activity, Observation } from '../../clis/activity.ts';
import { SECOND } from '../../common/duration.ts';
import { firstLine } from '../../common/text.ts';
import { turnIsOver } from '../rules/rule.ts';
import { closeSpan, openSpan } from '../work/attribution.ts';
import { logCall, logResult, NO_CALLS } from '../work/repetition.ts';
import { beginAfterClear } from './contexts.ts';
import { remember } from './instructions.ts';
import { exited } from './lifecycle.ts';
import { stepIn } from './marks.ts';
import type { Usage } from './state.ts';
import type { Step } from './transition.ts';

// What a running CLI does, turned into the agent's state.

/** A prompt or an exit this soon after the person's last key is their doing. */
const PERSONS_DOING = 5 * SECOND;
const MAX_LAST_WORDS = 2000;
/** A prompt that kickmux typed, or that the CLI wrote itself. */
const NOT_THE_PERSONS =
  /\[kickmux [a-z]+ [0-9a-f]+\]|^\s*<[a-z]+[-_](notification|reminder|message|command[a-z-]*)[ >]/;

export function observe(before: Step, seen: Observation): Step {
  const { live, context, lifecycle, wasEverReady } = before.state;
  if (lifecycle.phase !== 'running') return before;
  const { now } = before.world;
  // A limit that is shown as a dialog needs no person: after the wait, the CLI is started again.
  const observation: Observation = seen.limitDialog ? { ...seen, state: 'limited', composer: 'none' } : seen;
  const { state, signal, reason, composer } = observation;
  const step = before.setLive({ observation, draftSince: composer === 'draft' ? (live.draftSince ?? now) : undefined });
  if (state === live.observation.state) return step;

  const inTurn = state === 'idle' || state === 'working' || state === 'waiting' ? state !== 'idle' : context.inTurn;
  const wasInTurn = !turnIsOver(live.observation.state) && live.observation.state !== 'starting';
  return step
    .setLive({ stateSince: now, since: now })
    .when(inTurn !== context.inTurn, (next) => next.setContext({ inTurn }))
    .set({ wasEverReady: wasEverReady || state === 'idle' })
    .record('agent.state', { state, signal, reason })
    .when(turnIsOver(state) && wasInTurn, endTurn);
}

export function onExit(step: Step, code: number): Step {
  const { lifecycle, live, profile, config, messages, instructions, wasEverReady } = step.state;
  if (lifecycle.phase !== 'running') return step;
  const neverToldItsTask = instructions.length > 0 && messages.some(({ opening, wakes }) => opening && wakes);
  // A model cannot leave its CLI, nor does a program at its prompt end by itself, so a signal did it. A check can still tell.
  const wasAtItsPrompt = live.observation.state === 'idle' && step.world.now > live.since + SECOND;
  const wasEnded = !config.done.check && (wasAtItsPrompt || (wasEverReady && profile.adapter !== undefined));
  const byPerson = personJustTyped(step) && (code < 128 || code === 130);
  const cause = code === 0 && neverToldItsTask ? ' before it got its task' : '';
  return step.setLive({ spans: closeSpan(live.spans, step.world.now) }).pipe(exited, {
    code,
    reason: `exited with code ${code}${cause}`,
    byPerson,
    finished: code === 0 && !byPerson && !neverToldItsTask && !wasEnded,
    checkFailed: false,
  });
}

export function onActivity(step: Step, activity: Activity, timely: boolean): Step {
  switch (activity.type) {
    case 'conversation':
      return step.when(activity.cleared, beginAfterClear).setContext({ conversation: activity.conversation });
    case 'usage':
      return onUsage(step, activity);
    case 'compacted':
      return step
        .setContext({ compactions: step.state.context.compactions + 1 })
        .setLive({ contextUsed: undefined })
        .record('agent.compacted');
    case 'prompt':
      return showsLife(step).when(
        !activity.own && !NOT_THE_PERSONS.test(activity.text),
        onPersonsPrompt,
        activity.text,
      );
    case 'reply':
      return showsLife(step)
        .setLive({ reply: activity.text })
        .when(turnIsOver(step.state.live.observation.state), tellLastWords);
    default:
      return onTool(step, activity, timely);
  }
}

export function recordUsage(step: Step): Step {
  const { live, usage } = step.state;
  return step.record('agent.usage', { context: live.contextUsed && Math.round(live.contextUsed * 100), ...usage });
}

function endTurn(step: Step): Step {
  return step
    .set({ turnEndedAt: step.world.now })
    .setLive({ calls: NO_CALLS, spans: closeSpan(step.state.live.spans, step.world.now) })
    .pipe(tellLastWords);
}

function tellLastWords(step: Step): Step {
  const { reply } = step.state.live;
  if (!reply) return step;
  const text = step.world.redact(reply).trim().slice(0, MAX_LAST_WORDS).toWellFormed();
  return step
    .set({ lastWords: text })
    .setLive({ reply: undefined })
    .record('agent.said', { reason: firstLine(text), text });
}

function showsLife(step: Step): Step {
  return step.setLive({ lastActivityAt: step.world.now, lastToolCallAt: step.state.live.lastToolCallAt ?? 0 });
}

/** A CLI may queue the person's prompt and report it only minutes after their last key. */
function onPersonsPrompt(step: Step, text: string): Step {
  const afterDone = step.state.mark?.kind === 'done' || undefined;
  return (
    step
      .when(text.trim(), remember, { text, afterDone })
      .when(personJustTyped(step) || afterDone, stepIn, { reopens: true })
      // Their keys have become a turn, so an exit from here on is not their doing.
      .setLive({ personTypedAt: 0, since: step.world.now })
  );
}

function onTool(step: Step, activity: Extract<Activity, { tool: string }>, timely: boolean): Step {
  const { now } = step.world;
  const { live } = step.state;
  const calls =
    activity.type === 'tool-call' ? logCall(live.calls, activity, now) : logResult(live.calls, activity, now);
  // A call that is known only from the transcript, or only by its result, may have run at any time since the last sign of life.
  // Nothing is backdated into a check, whose own output would then be taken for the agent's.
  const beginsNow = (timely && activity.type === 'tool-call') || step.state.check?.phase === 'running';
  const began = beginsNow ? now : timely ? live.lastActivityAt : live.since;
  const opened = openSpan(live.spans, began);
  return step.setLive({
    lastActivityAt: now,
    lastToolCallAt: now,
    hurry: live.hurry === 'refresh' ? undefined : live.hurry,
    calls,
    spans: calls.open.length === 0 ? closeSpan(opened, now) : opened,
  });
}

function onUsage(before: Step, { context, cost, tokens }: Activity & Usage & { type: 'usage' }): Step {
  const step = before
    .setLive({ contextUsed: context ?? before.state.live.contextUsed })
    .when(cost !== undefined, count, 'cost', cost ?? 0)
    .when(tokens !== undefined, count, 'tokens', tokens ?? 0);
  // The journal hears of every 5%, every ten cents and every 100,000 tokens.
  const shown = ({ state: { live, usage } }: Step): string =>
    [(live.contextUsed ?? 0) * 20, (usage.cost ?? 0) * 10, (usage.tokens ?? -1) / 100_000].map(Math.floor).join();
  return step.when(shown(step) !== shown(before), recordUsage);
}

function count(step: Step, what: keyof Usage, total: number): Step {
  const { usage, launchUsage, spent } = step.state;
  if (total === launchUsage[what]) return step;
  const added = Math.max(0, total - (launchUsage[what] ?? 0));
  return step.set({
    launchUsage: { ...launchUsage, [what]: total },
    usage: { ...usage, [what]: (usage[what] ?? 0) + added },
    spent: { ...spent, [what]: spent[what] + added },
  });
}

function personJustTyped({ state, world }: Step): boolean {
  return world.now - state.live.personTypedAt < PERSONS_DOING;
}
