import { formatDuration } from '../../common/duration.ts';
import { firstLine } from '../../common/text.ts';
import type { Task } from '../../tasks/task.ts';
import type { BacklogDraft } from './draft.ts';
import { statesOf } from './standing.ts';
import { type Attempt, isAtWork, isUnderWay, reviewerOf } from './state.ts';
import { objectionIn } from './verdict.ts';

// The agents' side of the backlog: who has finished, what they have spent, and who starts next.

export function followCrew(draft: BacklogDraft): void {
  for (const attempt of draft.attempts) {
    const { task, phase } = attempt;
    if (phase.is !== 'working' && !(phase.is === 'review' && phase.begun)) continue;
    const role = phase.is === 'review' ? 'reviewer' : 'agent';
    const { standing, reason } = draft.world.crew.get(phase.is === 'review' ? reviewerOf(task) : task.name) ?? {
      standing: 'stuck',
      reason: `its ${role} was closed`,
    };
    if (standing === 'stuck') draft.park(attempt, phase.is === 'review' ? `in review: ${reason}` : reason);
    else if (standing === 'broken') giveBack(draft, attempt, reason);
    else if (standing === 'done' && phase.is === 'review') endReview(draft, attempt, phase.commit, reason);
    else if (standing === 'done') seal(draft, attempt);
  }
}

export function seal(draft: BacklogDraft, attempt: Attempt): void {
  draft.enter(attempt, { is: 'sealing' });
  draft.effects.push({ do: 'seal', task: attempt.task });
}

/** The fault is not the task's, so it stays open, and no other is started into the same fault. */
export function giveBack(draft: BacklogDraft, attempt: Attempt, reason: string): void {
  const { phase } = attempt;
  draft.close(
    attempt,
    phase.is === 'starting' && phase.setback ? { is: 'open', setback: phase.setback } : { is: 'open' },
  );
  draft.hold({ cause: 'agent', reason });
}

export function review(draft: BacklogDraft, attempt: Attempt, commit: string): void {
  const task = draft.world.tasks.find(({ key }) => key === attempt.task.key);
  if (!task || !draft.world.settings.reviews) {
    draft.enqueue(attempt, commit);
    return;
  }
  draft.enter(attempt, { is: 'review', commit, begun: false });
  draft.effects.push({ do: 'review', task: { ...task, ...attempt.task }, commit });
  draft.report('task.review', attempt, { agent: reviewerOf(attempt.task) });
}

function endReview(draft: BacklogDraft, attempt: Attempt, commit: string, verdict: string): void {
  draft.effects.push({ do: 'endReview', task: attempt.task });
  const wishes = objectionIn(verdict);
  if (wishes === undefined) draft.enqueue(attempt, commit);
  else {
    const reason = `the reviewer asks for changes: ${firstLine(wishes, 200)}`;
    draft.sendBack(attempt, { reason, details: `The reviewer asks for changes:\n\n${wishes}` });
  }
}

export function countSpending(draft: BacklogDraft): void {
  const { state, world } = draft;
  const { spent } = state;
  if (state.busy && !world.paused) spent.time += Math.max(0, world.awake - spent.countedAt);
  spent.countedAt = world.awake;
  for (const [name, { cost, tokens }] of world.crew) {
    spent.cost += Math.max(0, cost - (spent.byAgent[name]?.cost ?? 0));
    spent.tokens += Math.max(0, tokens - (spent.byAgent[name]?.tokens ?? 0));
  }
  spent.byAgent = Object.fromEntries([...world.crew].map(([name, { cost, tokens }]) => [name, { cost, tokens }]));
}

/** Work that is finished still lands, which costs nothing. */
export function enforceBudget(draft: BacklogDraft): void {
  const { time, cost, tokens } = draft.world.settings.budget;
  const { spent } = draft.state;
  const limit =
    (time && spent.time >= time && formatDuration(time)) ||
    (cost && spent.cost >= cost && `$${cost}`) ||
    (tokens && spent.tokens >= tokens && `${tokens} tokens`);
  if (!limit) return;
  const reason = `the backlog's budget of ${limit} is spent`;
  const spenders = draft.attempts.filter(({ phase }) => ['starting', 'working', 'review'].includes(phase.is));
  if (spenders.length > 0 || readyTasks(draft).length > 0) draft.hold({ cause: 'budget', reason });
  for (const attempt of spenders) draft.park(attempt, reason);
}

/** What has been started before comes first, and then the rest by priority and in the file's order. */
function readyTasks({ state, world }: BacklogDraft): Task[] {
  const states = statesOf(state, world);
  const isNew = ({ key }: Task): number => Number(!state.attempts[key]);
  return world.tasks
    .filter(({ key }, place) => states[place] === 'open' && (world.only?.has(key) ?? true))
    .sort((one, other) => isNew(one) - isNew(other) || one.priority - other.priority);
}

/** Gives whether a task waits for something that will pass by itself. */
export function startTasks(draft: BacklogDraft): boolean {
  const { state, world } = draft;
  if (state.hold && state.hold.cause !== 'streak') return false;
  const { parallel, reviews } = world.settings;
  // An agent rests while its work is committed, so its place is free unless a reviewer is about to need it.
  const takesPlace = (attempt: Attempt): boolean => isAtWork(attempt) && (reviews || attempt.phase.is !== 'sealing');
  const ready = readyTasks(draft).filter(({ key }) => !state.hold || state.attempts[key]);
  if (world.paused || world.crew.values().some(({ standing }) => standing === 'limited')) return ready.length > 0;
  for (const task of ready) {
    const { attempts } = draft;
    if (attempts.filter(takesPlace).length >= parallel) break;
    const known = state.attempts[task.key];
    if (attempts.some((attempt) => attempt.closing && attempt.task.name === task.name)) continue;
    // Authors wait beside the queue, so that a slow check has whole batches to take. One at a time means just that,
    // and so does a tip that fails its check.
    const room = state.tipFails ? 1 : 4 * parallel - 3;
    const started = attempts.filter((attempt) => isUnderWay(attempt) && attempt.phase.is !== 'open');
    if (!(known?.phase.is === 'open' && known.phase.setback) && started.length >= room) continue;
    start(draft, draft.attemptAt(task), task);
  }
  return false;
}

export function start(draft: BacklogDraft, attempt: Attempt, task: Task): void {
  const setback = 'setback' in attempt.phase ? attempt.phase.setback : undefined;
  draft.enter(attempt, { is: 'starting', setback });
  draft.effects.push({ do: 'start', task: { ...task, ...attempt.task }, setback, note: attempt.note });
  if (!setback) draft.report('task.started', attempt, { agent: attempt.task.name });
}
