import type { Activity, Observation } from '../../clis/activity.ts';
import type { LessonMemory } from '../../lessons/injection.ts';
import type { EventDetails } from '../../protocol/events.ts';
import type { Draft, Fate, Flight } from '../messages/message.ts';
import type { DialogFacts } from '../rules/rule.ts';
import type { WorkSample } from '../work/attribution.ts';
import type { AgentSpec, Workplace } from './state.ts';

export type Forced = 'kick' | 'refresh' | 'improve' | 'restart' | 'restartNow';

/** A handoff that is whole, and archived. */
export interface WrittenHandoff {
  text: string;
  archive: string;
  automode: boolean | undefined;
  /** Who wrote it, and how. */
  reason: string;
}

/** All that can happen to an agent. */
export type AgentEvent =
  /** A deadline has come, or something has changed in the world. */
  | { type: 'tick' }

  // The roster.
  | { type: 'begun'; earlierHandoff: { signature: string | undefined; isWhole: boolean } }
  /** A new supervisor has read its state. `adopted` or `resumed` follows. */
  | { type: 'restored'; savedAt: number }
  /** Its process has lived on in the host. */
  | { type: 'adopted' }
  /** Its process is gone. With `withheld`, which says why, it waits for the person. */
  | { type: 'resumed'; reason: string; withheld?: string }
  | { type: 'reconfigured'; spec: AgentSpec; place: Workplace }
  /** A run is over, and what the agent leaves is what counts. */
  | { type: 'finished' }
  | { type: 'suspended'; reason: string }
  | { type: 'closed'; reason: string; keepMessages: boolean }

  // Its process.
  | { type: 'launched'; resumed: boolean; pid: number | undefined; environmentDigest?: string; inherited?: string }
  | { type: 'launchFailed'; reason: string }
  | { type: 'observed'; observation: Observation }
  /** `timely`: it was reported as it happened, by a hook. */
  | { type: 'acted'; activity: Activity; timely: boolean }
  | { type: 'dialogChanged'; dialog: Omit<DialogFacts, 'since'> | undefined }
  | { type: 'exited'; code: number }
  | { type: 'jobsSampled'; count: number }

  // The person.
  | { type: 'personTyped'; enter: boolean }
  | { type: 'personSent'; text: string; asCommand?: boolean; asTask?: boolean }
  | { type: 'personAnswered'; text: string }
  /** `message` is what the agent has yet to be told, and `instruction` what later contexts are. */
  | { type: 'dialogAnswered'; message?: string; instruction?: string }
  | { type: 'automodeSwitched'; on: boolean }
  | { type: 'forced'; what: Forced; byPerson: boolean }

  // The agent's own commands.
  | { type: 'claimedDone'; claim: string }
  /** `kickmux done` returns before the check's verdict. */
  | { type: 'leftCheckRunning' }
  | { type: 'askedTab' }
  | { type: 'askedPerson'; question: string }
  | { type: 'handoffOffered'; text: string }

  // Its handoff file.
  | { type: 'handoffFileSeen'; signature: string | undefined; handoff?: WrittenHandoff; refusal?: string }
  /** `ended` are the commands that were still running. */
  | { type: 'handoffGathered'; lastSteps: string; ended: string[] }

  // Its work tree.
  | { type: 'workSampled'; sample: WorkSample }
  | { type: 'confirm' }
  | { type: 'protectedRead'; files: Record<string, string> }
  | { type: 'checkPrepared'; id: string; protectedNow: Record<string, string> }
  | { type: 'checkEnded'; id: string; failure: string | undefined; tail: string }

  // Its messages.
  /** From a peer. Unlike `queued`, it is refused if the agent is retired. */
  | { type: 'nudged'; text: string; source?: string }
  | { type: 'queued'; draft: Draft }
  | { type: 'held'; id: string; reason: string }
  | { type: 'departed'; ids: string[]; flight: Flight }
  | { type: 'putBack'; ids: string[]; reason: string; typedOnly?: boolean }
  | { type: 'settled'; ids: string[]; fate: Fate; details: EventDetails }
  /** The backlog could not land what it called done. */
  | { type: 'workReturned'; text: string }
  | { type: 'skillsChanged' }
  | { type: 'lessonsChosen'; context: string; memory: LessonMemory; texts: string[] };
