import { plural } from '../../common/text.ts';
import type { EventDetails, EventType } from '../../protocol/events.ts';
import type { BacklogEffect } from './messages.ts';
import {
  type Attempt,
  type Backlog,
  type BacklogHold,
  type BacklogWorld,
  branchOf,
  type TaskLabel,
  type TaskPhase,
  type TaskSetback,
} from './state.ts';

/** So many parked tasks with no landing between them have a cause in common. */
const STREAK = { anyCause: 5, failingTip: 2 };

/** One step in the making: a private copy of the state, and the effects so far. These are its moves. */
export class BacklogDraft {
  readonly state: Backlog;
  readonly world: BacklogWorld;
  readonly effects: BacklogEffect[] = [];

  constructor(state: Backlog, world: BacklogWorld) {
    this.state = structuredClone(state);
    this.world = world;
  }

  get attempts(): Attempt[] {
    return Object.values(this.state.attempts);
  }

  attemptAt({ id, key, name, title }: TaskLabel): Attempt {
    const task = { id, key, name, title };
    this.state.attempts[key] ??= { task, phase: { is: 'open' }, since: this.world.now, returns: 0, closing: false };
    return this.state.attempts[key];
  }

  enter(attempt: Attempt, phase: TaskPhase): void {
    attempt.phase = phase;
    attempt.since = this.world.now;
  }

  record(type: EventType, details: EventDetails): void {
    this.effects.push({ do: 'record', type, details });
  }

  report(type: EventType, { task }: Attempt, details: EventDetails = {}): void {
    this.record(type, { task: task.id, title: task.title, branch: branchOf(task), ...details });
  }

  /** Ends its agents. Its branch stays unless it has landed. */
  close(attempt: Attempt, phase: TaskPhase): void {
    this.enter(attempt, phase);
    attempt.closing = true;
    this.effects.push({ do: 'close', task: attempt.task, as: phase.is });
  }

  enqueue(attempt: Attempt, commit: string): void {
    this.enter(attempt, { is: 'queued', commit, ticket: this.state.nextTicket++ });
    this.report('task.queued', attempt, { commit });
  }

  sendBack(attempt: Attempt, setback: TaskSetback): void {
    const { maxReturns } = this.world.settings;
    if (attempt.returns >= maxReturns) {
      const tries = maxReturns > 0 ? ` (sent back ${plural(maxReturns, 'time')})` : '';
      this.park(attempt, `${setback.reason}${tries}`);
      return;
    }
    attempt.returns++;
    attempt.reason = setback.reason;
    this.enter(attempt, { is: 'open', setback });
    this.report('task.returned', attempt, { agent: attempt.task.name, reason: setback.reason });
  }

  park(attempt: Attempt, reason: string): void {
    attempt.reason = reason;
    this.close(attempt, { is: 'parked' });
    this.report('task.parked', attempt, { reason });
    const count = ++this.state.parkedInARow;
    if (this.world.settings.maxReturns === 0) return;
    if (this.state.tipFails && count >= STREAK.failingTip)
      this.hold({ cause: 'streak', reason: 'the check fails before any task is merged, and no task has mended it' });
    else if (count >= STREAK.anyCause)
      this.hold({ cause: 'streak', reason: `${count} tasks in a row were parked; the last: ${reason}` });
  }

  /** A streak is only a guess, so any other cause replaces it. */
  hold(hold: Omit<BacklogHold, 'since'>): void {
    const standing = this.state.hold?.cause;
    if (standing && (hold.cause === 'streak' || standing === hold.cause)) return;
    if (standing === 'landing') return;
    this.state.hold = { ...hold, since: this.world.now };
    this.record('backlog.held', { reason: hold.reason });
  }
}
