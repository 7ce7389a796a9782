import { countSpending, enforceBudget, followCrew, giveBack, review, seal, start, startTasks } from './crew.ts';
import { BacklogDraft } from './draft.ts';
import { beginTrial, endTrial, judge, noteCheck, reject } from './landing.ts';
import type { BacklogEffect, BacklogEvent } from './messages.ts';
import { isRewording } from './rewording.ts';
import {
  type Attempt,
  type Backlog,
  type BacklogWorld,
  isAtWork,
  isUnderWay,
  NO_AGENTS,
  reviewerOf,
  type TaskLabel,
  type TaskPhase,
} from './state.ts';

export interface BacklogStep {
  state: Backlog;
  effects: BacklogEffect[];
}

/** The backlog's whole policy. The state is saved before any effect is performed. */
export function stepBacklog(before: Backlog, event: BacklogEvent, world: BacklogWorld): BacklogStep {
  const draft = new BacklogDraft(before, world);
  const { state } = draft;
  if (event.type === 'restarted') state.spent.countedAt = world.awake;
  countSpending(draft);
  followFile(draft);
  apply(draft, event);
  followCrew(draft);
  enforceBudget(draft);
  const isWaiting = startTasks(draft);
  beginTrial(draft);
  state.busy =
    isWaiting || state.trial !== null || draft.attempts.some((attempt) => attempt.closing || isAtWork(attempt));
  return { state, effects: draft.effects };
}

/** The person's word on one task, while nothing is running. */
export function stepAtRest(
  before: Backlog,
  event: BacklogEvent & { type: 'retry' | 'skip' },
  world: Pick<BacklogWorld, 'now' | 'tasks' | 'landed'>,
): BacklogStep {
  const draft = new BacklogDraft(before, { ...NO_AGENTS, ...world });
  apply(draft, event);
  return { state: draft.state, effects: draft.effects };
}

type Handlers = { [Event in BacklogEvent as Event['type']]: (draft: BacklogDraft, event: Event) => void };

/** An effect's result counts only while its attempt still waits for it. */
function during<Event extends { name: string }>(
  phases: TaskPhase['is'][],
  handle: (draft: BacklogDraft, attempt: Attempt, event: Event) => void,
): (draft: BacklogDraft, event: Event) => void {
  return (draft, event) => {
    const attempt = draft.attempts.find(({ task, phase }) => task.name === event.name && phases.includes(phase.is));
    if (attempt) handle(draft, attempt, event);
  };
}

const HANDLERS: Handlers = {
  looked: () => {},
  restarted(draft, event): void {
    draft.state.trial = null;
    if (event.byPerson) stepIn(draft, { renew: event.renew ?? false });
    for (const task of event.retry ?? []) retry(draft, task, undefined);
    for (const attempt of draft.attempts) takeUp(draft, attempt);
  },
  begun: (draft) => stepIn(draft, { renew: false }),
  retry: (draft, { task, note }) => retry(draft, task, note),
  skip: (draft, { task }) => skip(draft, task),
  reworded(draft, { tasks }): void {
    for (const task of tasks)
      skip(draft, task, 'it has landed under its old title; `kickmux task retry` does it again');
  },
  submitted(draft, { candidates }): void {
    for (const { task, commit } of candidates) draft.enqueue(draft.attemptAt(task), commit);
  },
  started: during(['starting', 'review'], (draft, attempt) => {
    if (attempt.phase.is === 'review') attempt.phase.begun = true;
    else draft.enter(attempt, { is: 'working' });
  }),
  cannotStart: during(['starting', 'review'], (draft, attempt, { reason }) => giveBack(draft, attempt, reason)),
  sealed: during(['sealing'], (draft, attempt, { commit }) => review(draft, attempt, commit)),
  refused: during(['sealing'], (draft, attempt, { setback }) => draft.sendBack(attempt, setback)),
  stuck: during(['sealing'], (draft, attempt, { reason }) => draft.park(attempt, reason)),
  closed({ attempts, state }, { name }): void {
    for (const attempt of attempts.filter(({ task }) => task.name === name)) {
      attempt.closing = false;
      if (attempt.phase.is === 'landed' || attempt.phase.is === 'dropped') delete state.attempts[attempt.task.key];
    }
  },
  merged: (draft, { merge }) => judge(draft, merge),
  rejected: (draft, { candidate, setback }) => reject(draft, candidate, setback),
  checked: (draft, { tree, result }) => noteCheck(draft, tree, result),
  moved: endTrial,
  cannotLand(draft, { reason }): void {
    endTrial(draft);
    draft.hold({ cause: 'landing', reason });
  },
};

function apply(draft: BacklogDraft, event: BacklogEvent): void {
  (HANDLERS[event.type] as (draft: BacklogDraft, event: BacklogEvent) => void)(draft, event);
}

/** Git says what has landed, and the file says what is still wanted. */
function followFile(draft: BacklogDraft): void {
  const { state, world } = draft;
  for (const attempt of draft.attempts) {
    const { task, phase } = attempt;
    if (phase.is === 'landed' || phase.is === 'dropped') continue;
    if (world.landed.has(task.key)) {
      draft.close(attempt, { is: 'landed' });
      draft.report('task.landed', attempt);
      Object.assign(state, {
        parkedInARow: 0,
        tipFails: false,
        hold: state.hold?.cause === 'streak' ? null : state.hold,
      });
    } else if (isUnderWay(attempt)) followEdit(draft, attempt);
  }
}

function followEdit(draft: BacklogDraft, attempt: Attempt): void {
  const { state, world } = draft;
  const { task } = attempt;
  const written =
    world.tasks.find(({ key }) => key === task.key) ??
    world.tasks.find(
      (other) =>
        other.id === task.id &&
        !state.attempts[other.key] &&
        !world.landed.has(other.key) &&
        (isAtWork(attempt) || (isRewording(task, other) && state.trial?.stage !== 'advancing')),
    );
  if (written?.state !== 'open') {
    draft.close(attempt, { is: 'dropped' });
    draft.report('task.skipped', attempt, { reason: `it was ${written ? 'ticked off in' : 'taken out of'} the file` });
  } else if (written.key !== task.key) {
    // Its title was edited while it was being worked on.
    delete state.attempts[task.key];
    attempt.task = { ...task, key: written.key, title: written.title };
    state.attempts[written.key] = attempt;
  }
}

/** Does again what a stop may have cut short. */
function takeUp(draft: BacklogDraft, attempt: Attempt): void {
  const { task, phase } = attempt;
  const { crew, tasks } = draft.world;
  const written = tasks.find(({ key }) => key === task.key);
  const isClosed = draft.effects.some((effect) => effect.do === 'close' && effect.task.name === task.name);
  if (attempt.closing && !isClosed) draft.close(attempt, phase);
  else if (phase.is === 'sealing') seal(draft, attempt);
  else if (phase.is === 'review' && !(phase.begun && crew.has(reviewerOf(task)))) review(draft, attempt, phase.commit);
  else if (phase.is === 'working' && !crew.has(task.name)) draft.enter(attempt, { is: 'open' });
  else if (phase.is === 'starting' && written) start(draft, attempt, written);
  if (phase.is !== 'review' && crew.has(reviewerOf(task))) draft.effects.push({ do: 'endReview', task });
}

/**
 * The person may have mended anything, so only what passed is still known. The budget starts again after a night that
 * came to its end. One that is spent stands unless they ask to `renew` it, because a reboot runs `up` too.
 */
function stepIn({ state }: BacklogDraft, { renew }: { renew: boolean }): void {
  const isNewNight = state.hold ? renew && (state.hold.cause === 'budget' || !state.busy) : !state.busy;
  if (isNewNight) Object.assign(state.spent, { time: 0, cost: 0, tokens: 0 });
  const passed = Object.entries(state.checked).filter(([, result]) => result === 'passed');
  Object.assign(state, { hold: null, parkedInARow: 0, tipFails: false, checked: Object.fromEntries(passed) });
}

function retry(draft: BacklogDraft, task: TaskLabel, note: string | undefined): void {
  stepIn(draft, { renew: true });
  const attempt = draft.state.attempts[task.key];
  if (attempt?.phase.is !== 'parked' && attempt?.phase.is !== 'skipped') return;
  Object.assign(attempt, { returns: 0, note: [attempt.note, note].filter(Boolean).join('\n\n') || undefined });
  draft.enter(attempt, { is: 'open' });
  draft.report('task.reopened', attempt, { reason: note });
}

function skip(draft: BacklogDraft, task: TaskLabel, reason?: string): void {
  const wasStarted = task.key in draft.state.attempts;
  const attempt = draft.attemptAt(task);
  if (attempt.phase.is === 'landed' || attempt.phase.is === 'dropped') return;
  if (wasStarted && isUnderWay(attempt)) draft.close(attempt, { is: 'skipped' });
  else draft.enter(attempt, { is: 'skipped' });
  if (reason) attempt.reason = reason;
  draft.report('task.skipped', attempt, { reason });
}
