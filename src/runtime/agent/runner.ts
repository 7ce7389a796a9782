import { MINUTE } from '../../common/duration.ts';
import { errorMessage, UserError } from '../../common/errors.ts';
import { lastLines } from '../../common/text.ts';
import type { Effect } from '../../core/agent/effects.ts';
import type { AgentEvent } from '../../core/agent/events.ts';
import { type Agent, isSupervised, type SavedAgent } from '../../core/agent/state.ts';
import type { EventDetails, Recorder } from '../../protocol/events.ts';
import { writeAgent } from '../../store/agent-file.ts';
import { recordOutcome } from '../../store/ledger.ts';
import { Outbox } from '../delivery/outbox.ts';
import { NudgeSpool } from '../delivery/spool.ts';
import { type Environment, keepEnvironment, keptEnvironment } from '../environments.ts';
import { declineDialog } from '../inbox/agent-dialogs.ts';
import type { Services } from '../services.ts';
import { gatherHandoff } from './assembled-handoff.ts';
import { HandoffFile } from './handoff-file.ts';
import type { Launch } from './launch.ts';
import { Launcher } from './launcher.ts';
import { offerLessons, openLessons, settleDraft } from './lessons.ts';
import { RecentSteps } from './recent-steps.ts';
import { NotSaved, StepLoop } from './step-loop.ts';
import { WorkWatcher } from './work-watcher.ts';
import { worldOf } from './world.ts';

const SCREEN_LINES = 24;

const RETRY_AFTER_A_FAULT = MINUTE;

/** One agent in the supervisor: it feeds events to the core, and connects the core's effects to the real world. */
export class AgentRunner {
  readonly services: Services;
  readonly outbox: Outbox;
  readonly launcher: Launcher;
  readonly handoffFile: HandoffFile;
  readonly #loop: StepLoop;
  readonly #work: WorkWatcher;
  #spool: NudgeSpool | undefined;
  #recentSteps = new RecentSteps(false);
  #tickQueued = false;
  #cannotSave = false;

  constructor(services: Services, state: Agent) {
    this.services = services;
    this.#loop = new StepLoop(state, {
      world: () => worldOf(this),
      save: (saved, now) => this.#save(saved, now),
      perform: (effect) => this.#guarded(() => this.#perform(effect)),
      stepped: () => this.#stepped(),
    });
    this.outbox = new Outbox(this.#loop);
    this.launcher = new Launcher(this);
    this.handoffFile = new HandoffFile(this);
    this.#work = new WorkWatcher(this);
  }

  get state(): Agent {
    return this.#loop.state;
  }

  /** What its processes start from. It is never saved, so it is gone once its host is. */
  get environment(): Environment | undefined {
    return keptEnvironment(this.services, this.state.name);
  }

  get environmentIsLost(): boolean {
    return this.environment === undefined;
  }

  takeEnvironment(environment: Environment): void {
    keepEnvironment(this.services, this.state.name, environment);
  }

  get launch(): Launch | undefined {
    return this.launcher.current;
  }

  get recentSteps(): RecentSteps {
    return this.#recentSteps;
  }

  readonly record: Recorder = (type, details) =>
    this.services.journal.record(type, { ...details, agent: this.state.name });

  /** Gives the line to print for a command. The core refuses by throwing, and then nothing has changed. */
  dispatch(event: AgentEvent, save?: 'now' | 'later'): string | undefined {
    return this.#loop.dispatch(event, save);
  }

  /** For an event that queues the person's or a peer's words, which are refused unless they are saved. Gives their id. */
  accept(event: AgentEvent): string {
    const before = new Set(this.state.messages.map(({ id }) => id));
    try {
      this.#loop.dispatch(event, 'required');
    } catch (error) {
      if (!(error instanceof NotSaved)) throw error;
      throw new UserError(`the message for ${this.state.name} cannot be saved; is the disk full?`);
    }
    return this.state.messages.find(({ id }) => !before.has(id))?.id ?? '';
  }

  /** Starts to take nudges from its folder. */
  open(): void {
    const { services, outbox, record, state } = this;
    this.#spool ??= new NudgeSpool({ root: services.root, slot: state.slot, outbox, record });
  }

  /** Asks for the rules to run soon. */
  readonly wake = (): void => {
    if (this.#tickQueued) return;
    this.#tickQueued = true;
    setImmediate(() => {
      this.#tickQueued = false;
      if (!isSupervised(this.state)) return;
      this.#guarded(() => {
        this.handoffFile.look();
        this.dispatch({ type: 'tick' });
      });
    });
  };

  /** After `suspended` or `closed`: waits until none of its processes is left. */
  async halted(): Promise<void> {
    this.services.clock.cancel(this.wake);
    this.handoffFile.close();
    await Promise.all([this.launcher.settled, this.#work.stop(), this.#spool?.close()]);
  }

  #perform(effect: Effect): unknown {
    switch (effect.type) {
      case 'record':
        return this.record(effect.event, { ...effect.details, screen: this.#screenFor(effect.details) });
      case 'recordContextEnd':
        return recordOutcome(this.services.root, effect.context, effect.end);
      case 'openLessons':
        this.#recentSteps = new RecentSteps(true);
        return openLessons(this, effect.context, effect.previous);
      case 'matchLessons':
        return offerLessons(this, { type: effect.isOutput ? 'tool-result' : 'prompt', text: effect.text });
      case 'settleDraft':
        return settleDraft(this);
      case 'launch':
        return this.launcher.start(() => this.#work.prepare());
      case 'endProcesses':
        return this.launcher.end();
      case 'interrupt':
        return this.launch?.interrupt();
      case 'decline':
        return declineDialog(this, effect.id, effect.reason);
      case 'sampleJobs':
        return this.launcher.countJobs();
      case 'writeHandoff':
        return this.handoffFile.write(effect.text, effect.reason);
      case 'gatherHandoff':
        return gatherHandoff(this, effect.reason);
      case 'fileHandoff':
        return this.handoffFile.file(effect);
      case 'sampleWork':
        return this.#work.sample();
      case 'readProtected':
        return this.#work.readProtected();
      case 'prepareCheck':
        return this.#work.prepareCheck(effect.id);
      case 'runCheck':
        return this.#work.runCheck(effect.id, effect.command);
    }
  }

  #stepped(): void {
    const { clock } = this.services;
    const deadline = Math.min(this.state.live.outlook.deadline, this.handoffFile.settlesAt ?? Number.POSITIVE_INFINITY);
    if (!isSupervised(this.state)) clock.cancel(this.wake);
    else if (deadline <= clock.now()) this.wake();
    else clock.wakeAt(deadline, this.wake);
    this.outbox.announce();
    this.services.changed();
  }

  #save(state: SavedAgent, now: number): boolean {
    try {
      writeAgent(this.services.paths, state, now);
      this.#cannotSave = false;
    } catch (error) {
      const isNews = !this.#cannotSave;
      this.#cannotSave = true;
      if (isNews) this.record('server.error', { reason: `cannot save its state: ${errorMessage(error)}` });
    }
    return !this.#cannotSave;
  }

  /** One agent's fault stays with that agent, whose rules run again after a while. */
  #guarded(work: () => unknown): void {
    const report = (error: unknown): void => {
      this.record('server.error', { reason: errorMessage(error) });
      this.services.clock.wakeAt(this.services.clock.now() + RETRY_AFTER_A_FAULT, this.wake);
    };
    try {
      const result = work();
      if (result instanceof Promise) result.catch(report);
    } catch (error) {
      report(error);
    }
  }

  /** Whoever is called to a screen that is not recognised may have only the notification to go by. */
  #screenFor(details: EventDetails | undefined): string | undefined {
    const text = details?.cause === 'unreadable' ? this.launch?.session.terminal.text() : undefined;
    return text && lastLines(text, SCREEN_LINES);
  }
}
