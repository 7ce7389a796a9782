import type { EventDetails, EventType } from '../../protocol/events.ts';
import type { Task } from '../../tasks/task.ts';
import type {
  BacklogSnapshot,
  CheckResult,
  LandingCandidate,
  Merge,
  TaskLabel,
  TaskPhase,
  TaskSetback,
} from './state.ts';

export type BacklogEvent =
  /** The world may have changed. */
  | { type: 'looked' }
  /** What was being done when kickmux stopped is done again. */
  | { type: 'restarted'; byPerson: boolean; renew?: boolean; retry?: TaskLabel[] | undefined }
  /** The person has started it, which lifts a hold. */
  | { type: 'begun' }
  | { type: 'retry'; task: TaskLabel; note?: string | undefined }
  | { type: 'skip'; task: TaskLabel }
  /** The person has corrected the titles of tasks that had landed. */
  | { type: 'reworded'; tasks: TaskLabel[] }
  /** Work that was done elsewhere joins the queue. */
  | { type: 'submitted'; candidates: LandingCandidate[] }
  | { type: 'started'; name: string }
  | { type: 'cannotStart'; name: string; reason: string }
  | { type: 'sealed'; name: string; commit: string }
  | { type: 'refused'; name: string; setback: TaskSetback }
  | { type: 'stuck'; name: string; reason: string }
  | { type: 'closed'; name: string }
  | { type: 'merged'; merge: Merge }
  /** The oldest in the queue conflicts with the tip, or changes a protected file. */
  | { type: 'rejected'; candidate: LandingCandidate; setback: TaskSetback }
  | { type: 'checked'; tree: string; result: CheckResult }
  /** The branch has moved, to the trial's result or by another hand. */
  | { type: 'moved' }
  | { type: 'cannotLand'; reason: string };

/** Each may be performed twice, because a crash can come between an effect and the event that reports it. */
export type BacklogEffect =
  | { do: 'start'; task: Task; setback: TaskSetback | undefined; note: string | undefined }
  | { do: 'seal'; task: TaskLabel }
  | { do: 'review'; task: Task; commit: string }
  | { do: 'endReview'; task: TaskLabel }
  | { do: 'close'; task: TaskLabel; as: TaskPhase['is'] }
  | { do: 'merge'; candidates: LandingCandidate[] }
  | { do: 'check'; snapshot: BacklogSnapshot; tasks: string[] }
  | { do: 'advance'; merge: Merge }
  | { do: 'record'; type: EventType; details: EventDetails };
