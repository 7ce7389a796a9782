import type { Activity, AgentSession, Observation } from '../../clis/session.ts';
import { SECOND } from '../../common/duration.ts';
import { isFromPerson } from '../../core/rules/gate.ts';
import { forgetShown, selectLessons } from '../../lessons/injection.ts';
import type { Agent } from './agent.ts';
import { beginAfterClear } from './contexts.ts';
import { takesInstructions } from './prompts.ts';
import { stepIn } from './steering.ts';

/** A prompt or an exit this soon after the person's last key is their doing. */
const PERSONS_DOING = 5 * SECOND;

/** Turns what a running CLI does into the agent's state. */
export function followSession(agent: Agent, session: AgentSession): void {
  session.on(
    'observation',
    (observation) => observation.state !== 'exited' && observe(agent, withLimitDialogs(observation)),
  );
  session.on('activity', (activity) => onActivity(agent, activity));
  session.on('exit', (code) => {
    const reason = `exited with code ${code}`;
    agent.saved.exit = {
      code,
      reason,
      byPerson: personJustTyped(agent) && (code < 128 || code === 130),
      checkFailed: false,
    };
    agent.save();
    agent.record('agent.exited', { state: 'exited', reason, code });
    void agent.launch?.end();
    observe(agent, { state: 'exited', signal: 'process', reason, composer: 'none' });
  });
}

/** A limit that is shown as a dialog needs no person: after the wait, the CLI is started again. */
function withLimitDialogs(observation: Observation): Observation {
  return observation.limitDialog ? { ...observation, state: 'limited', composer: 'none' } : observation;
}

export function observe(agent: Agent, observation: Observation): void {
  const { live, saved } = agent;
  const { state, signal, reason, composer } = observation;
  const now = agent.services.clock.now();
  const changed = state !== live.observation.state;
  live.observation = observation;
  live.draftSince = composer === 'draft' ? (live.draftSince ?? now) : undefined;
  if (changed) {
    live.stateSince = now;
    live.since = now;
    if (state === 'idle' || state === 'working' || state === 'waiting') saved.context.inTurn = state !== 'idle';
    saved.wasEverReady ||= state === 'idle';
    agent.record('agent.state', { state, signal, reason });
  }
  agent.supervise();
}

export function followOutbox(agent: Agent): void {
  const { outbox, saved } = agent;
  outbox.on('change', agent.wake);
  outbox.on('queued', ({ kind, text, opening, asCommand }) => {
    if (!opening && !asCommand && (kind === 'send' || kind === 'nudge')) offerLessons(agent, { text });
  });
  let counted = false;
  outbox.on('settled', ({ kind, wakes }, outcome, route) => {
    if (outcome === 'dropped' || route === 'hook' || !wakes) return;
    agent.live.since = agent.services.clock.now();
    agent.live.hurry = kind === 'refresh' ? 'refresh' : undefined;
    if (isFromPerson(kind) || counted) return;
    saved.spent.wakeups++;
    // Messages that travel together settle together, and start one turn.
    counted = true;
    queueMicrotask(() => {
      counted = false;
    });
  });
}

/** Queues the lessons that match. They ride with the next hook reply or prompt, and never start a turn. */
export function offerLessons(agent: Agent, event: { text: string; tool?: string }): void {
  const { saved, services, record } = agent;
  if (!takesInstructions(agent)) return;
  const texts = selectLessons(
    { library: services.lessons, state: saved.context.lessons, category: saved.config.category, record },
    event,
  );
  if (texts.length > 0) agent.outbox.add({ kind: 'lesson', text: texts.join('\n\n'), wakes: false });
}

function onActivity(agent: Agent, activity: Activity): void {
  const { live, saved } = agent;
  switch (activity.type) {
    case 'conversation':
      if (activity.cleared) beginAfterClear(agent);
      saved.context.conversation = activity.conversation;
      agent.save();
      return;
    case 'usage':
      onUsage(agent, activity);
      return;
    case 'compacted':
      saved.context.compactions++;
      live.contextUsed = undefined;
      forgetShown(saved.context.lessons);
      agent.record('agent.compacted');
      agent.supervise();
      return;
    default:
      onStep(agent, activity);
  }
}

function onStep(agent: Agent, step: Extract<Activity, { text: string }>): void {
  const { live, saved } = agent;
  const now = agent.services.clock.now();
  live.lastActivityAt = now;
  live.lastToolCallAt = 'tool' in step ? now : (live.lastToolCallAt ?? 0);
  if ('tool' in step && live.hurry === 'refresh') live.hurry = undefined;
  if (agent.outlook.needsPerson) agent.wake();
  if (step.type === 'prompt' && step.own) return;
  if (step.type === 'prompt' && personJustTyped(agent)) {
    saved.task ??= step.text;
    stepIn(agent, { reopens: true });
  }
  agent.recollection.add(step);
  offerLessons(agent, { text: step.text, tool: 'tool' in step ? step.tool : undefined });
}

function onUsage(agent: Agent, { context, cost }: Extract<Activity, { type: 'usage' }>): void {
  const { live, saved } = agent;
  const shown = (): string => `${Math.floor((live.contextUsed ?? 0) * 20)} ${Math.floor((saved.cost ?? 0) * 10)}`;
  const before = shown();
  live.contextUsed = context ?? live.contextUsed;
  if (cost !== undefined) {
    const added = Math.max(0, cost - (live.launchCost ?? 0));
    live.launchCost = cost;
    saved.cost = (saved.cost ?? 0) + added;
    saved.spent.cost += added;
  }
  // The journal hears of every 5% and every ten cents.
  if (shown() !== before) recordUsage(agent);
  agent.supervise();
}

export function recordUsage({ live, saved, record }: Agent): void {
  record('agent.usage', {
    context: live.contextUsed && Math.round(live.contextUsed * 100),
    cost: saved.cost ?? undefined,
  });
}

function personJustTyped({ live, services }: Agent): boolean {
  return services.clock.now() - live.personTypedAt < PERSONS_DOING;
}
