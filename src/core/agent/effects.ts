import type { EventDetails, EventType } from '../../protocol/events.ts';
import type { Facts } from '../rules/rule.ts';

/** How a context ended, as the ledger has it. */
export type ContextEnd = 'passed' | 'claimed' | 'check-failed' | 'stalled' | 'budget' | 'handoff' | 'closed';

/** What the runner does once the new state is saved. A comment names the event that brings the result. */
export type Effect =
  | { type: 'record'; event: EventType; details: EventDetails }
  | { type: 'recordContextEnd'; context: string; end: ContextEnd }
  /** `lessonsChosen` */
  | { type: 'openLessons'; context: string; previous: string | undefined }
  /** `lessonsChosen` */
  | { type: 'matchLessons'; text: string; isOutput?: boolean }
  /** A draft lesson that waited for the check goes to the person, or is dropped. */
  | { type: 'settleDraft' }
  /** Ends its processes, and starts the launch that the state names: `launched` or `launchFailed`. */
  | { type: 'launch' }
  | { type: 'endProcesses' }
  /** Ends the turn, as the person's Esc would. */
  | { type: 'interrupt' }
  /** Declines the dialog with this id, unless the person has touched it. */
  | { type: 'decline'; id: string; reason: string }
  /** `jobsSampled` */
  | { type: 'sampleJobs' }
  /** `handoffFileSeen` */
  | { type: 'writeHandoff'; text: string; reason: string }
  /** Ends its processes, and assembles a handoff if it wrote none: `handoffGathered`. */
  | { type: 'gatherHandoff'; reason: string }
  /** Archives the whole of a used handoff, and with `remove` takes its file away. */
  | { type: 'fileHandoff'; archive: string; parts: readonly string[]; remove: boolean }
  /** `workSampled` */
  | { type: 'sampleWork' }
  /** `protectedRead` */
  | { type: 'readProtected' }
  /** `workSampled`, then `checkPrepared`. */
  | { type: 'prepareCheck'; id: string }
  /** `workSampled`, then `checkEnded`. */
  | { type: 'runCheck'; id: string; command: string };

/** What a step may know beyond the agent's state. Nothing in it changes anything. */
export interface World extends Pick<Facts, 'paused' | 'clockOffset' | 'nextCronTime'> {
  /** Awake time. */
  readonly now: number;
  /** A `kickmux run`, which no person attends. */
  readonly headless: boolean;
  /** A typed delivery is under way. */
  readonly delivering: boolean;
  readonly lastOutputAt: number;
  readonly handoffFile: string;
  readonly handoffBeingWritten: boolean;
  newId(bytes?: number): string;
  redact(text: string): string;
  /** Undefined for a skill that cannot be read. */
  skill(name: string, form: 'fullText' | 'digest'): string | undefined;
  /** The agent's own tabs, and its questions to them that are still open. */
  tabs(): Facts['tabs'];
  openQuestions(): { tab: string | null; question: string }[];
  team(): Pick<Facts, 'improvePhase' | 'skillsInUse'>;
  /** Another agent is at work in the same folder. */
  neighbourIsWorking(): boolean;
}
