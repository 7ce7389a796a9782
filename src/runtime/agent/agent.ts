import type { Observation } from '../../clis/session.ts';
import { MINUTE } from '../../common/duration.ts';
import { errorMessage, UserError } from '../../common/errors.ts';
import { whyHeld } from '../../core/rules/gate.ts';
import { type Outlook, supervise } from '../../core/rules/supervise.ts';
import type { Recorder } from '../../protocol/events.ts';
import { writeState } from '../../store/state-file.ts';
import { type Draft, type Message, Outbox } from '../delivery/outbox.ts';
import { NudgeSpool } from '../delivery/spool.ts';
import type { Services } from '../services.ts';
import { act } from './actions.ts';
import { followOutbox } from './activity.ts';
import { factsOf } from './facts.ts';
import { HandoffFile } from './handoff-file.ts';
import type { Launch } from './launch.ts';
import { Recollection } from './recollection.ts';
import { agentFile, type SavedAgent } from './saved.ts';

const RETRY_AFTER_A_FAULT = MINUTE;

/** What is known of the running process. It is not saved, because a new launch finds it out again. */
export interface Live {
  observation: Observation;
  /** When the state began, and when the agent last came to rest or was typed to. */
  stateSince: number;
  since: number;
  lastActivityAt: number;
  lastToolCallAt?: number;
  personTypedAt: number;
  draftSince?: number;
  contextUsed?: number;
  /** The cost that this launch has reported so far. */
  launchCost?: number;
  /** Why the next kick need not wait. Tool use ends the hurry after a refresh, but not after a failed check. */
  hurry?: 'refresh' | 'check';
  refreshAfterCompaction?: boolean;
  work?: { fingerprint: string; at: number };
  samplingWork?: boolean;
}

export function liveFrom(observation: Observation, now: number): Live {
  return { observation, stateSince: now, since: now, lastActivityAt: now, personTypedAt: 0 };
}

/** One agent's state, and the loop that shows it to the rules. The files beside this one change that state. */
export class Agent {
  readonly outbox: Outbox;
  readonly handoffFile: HandoffFile;
  readonly spool: NudgeSpool;
  recollection: Recollection = new Recollection(false);
  launch: Launch | undefined;
  live: Live;
  outlook: Outlook = { deadline: Number.POSITIVE_INFINITY, upcoming: [], hold: undefined, needsPerson: undefined };
  /** Starts and stops of its process, one after another. */
  lifecycle: Promise<unknown> = Promise.resolve();
  /** Counts those, so that a start that has been overtaken is skipped. */
  generation = 0;
  closed = false;
  /** Messages that the person forced, which no hold keeps back. */
  readonly forced: WeakSet<Message> = new WeakSet();
  private lastSaved = '';
  private openChanges = 0;
  private supervising = false;
  private wakeQueued = false;
  readonly services: Services;
  readonly saved: SavedAgent;

  constructor(services: Services, saved: SavedAgent) {
    this.services = services;
    this.saved = saved;
    const { exit } = saved;
    this.live = liveFrom(
      { state: exit ? 'exited' : 'starting', signal: 'process', reason: exit?.reason ?? 'launching', composer: 'none' },
      services.clock.now(),
    );
    this.outbox = new Outbox({ state: saved.outbox, save: () => this.save(), record: this.record });
    this.handoffFile = new HandoffFile(this);
    followOutbox(this);
    this.spool = new NudgeSpool({ root: services.root, slot: saved.slot, outbox: this.outbox, record: this.record });
  }

  get automode(): boolean {
    const { automode, config } = this.saved;
    return automode.switched ?? config.automode ?? automode.flagged ?? false;
  }

  readonly record: Recorder = (type, details) =>
    this.services.journal.record(type, { ...details, agent: this.saved.name });

  /** False if the state could not be synced, as on a full disk. The agent runs on from memory. */
  save(): boolean {
    if (this.openChanges > 0) return true;
    const json = JSON.stringify(this.saved);
    if (json === this.lastSaved) return true;
    try {
      writeState(agentFile(this.services.paths, this.saved.name), this.saved);
      this.lastSaved = json;
      return true;
    } catch (error) {
      if (this.lastSaved) this.record('server.error', { reason: `cannot save its state: ${errorMessage(error)}` });
      this.lastSaved = '';
      return false;
    }
  }

  /** Queues a person's or a peer's message, or says why it was not accepted. Gives its id. */
  entrust(draft: Draft): string {
    const { name, retired } = this.saved;
    if (retired) throw new UserError(`${name} has exited; start it again with \`kickmux restart ${name}\``);
    const message = this.outbox.add(draft);
    if (!message) throw new UserError(`the message for ${name} cannot be saved; is the disk full?`);
    return message.id;
  }

  /** Makes several changes reach the disk as one. */
  atomically<Result>(change: () => Result): Result {
    this.openChanges++;
    try {
      return change();
    } finally {
      this.openChanges--;
      this.save();
    }
  }

  whyHeld(message: Message): string | undefined {
    if (this.forced.has(message)) return undefined;
    return whyHeld(message, factsOf(this), this.outlook.hold, this.services.clock.now());
  }

  /** Asks for the rules to run soon. */
  readonly wake = (): void => {
    if (this.wakeQueued) return;
    this.wakeQueued = true;
    setImmediate(() => {
      this.wakeQueued = false;
      this.supervise();
    });
  };

  /** Runs the rules now, so that what they queue can ride in the hook reply that is being built. */
  supervise(): void {
    if (this.closed) return;
    if (this.supervising) {
      this.wake();
      return;
    }
    const { clock } = this.services;
    this.supervising = true;
    try {
      const now = clock.now();
      this.handoffFile.look(now);
      this.outlook = supervise(
        { memory: this.saved.rules, facts: () => factsOf(this), act: (action) => act(this, action) },
        now,
      );
    } catch (error) {
      this.record('server.error', { reason: errorMessage(error) });
      this.outlook.deadline = clock.now() + RETRY_AFTER_A_FAULT;
    } finally {
      this.supervising = false;
    }
    this.save();
    clock.wakeAt(Math.min(this.outlook.deadline, this.handoffFile.settlesAt ?? Number.POSITIVE_INFINITY), this.wake);
    if (this.outbox.messages.length > 0) this.launch?.courier.poke();
    this.services.changed();
  }
}
