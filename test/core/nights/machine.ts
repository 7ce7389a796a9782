import { HOUR, SECOND } from '../../../src/common/duration.ts';
import { UserError } from '../../../src/common/errors.ts';
import type { Effect, World } from '../../../src/core/agent/effects.ts';
import type { AgentEvent } from '../../../src/core/agent/events.ts';
import { type Agent, type AgentSpec, blankLive, newAgent, type SavedAgent } from '../../../src/core/agent/state.ts';
import { reasonToHold } from '../../../src/core/agent/step.ts';
import { KINDS } from '../../../src/core/messages/kinds.ts';
import type { Message, Route } from '../../../src/core/messages/message.ts';
import type { EventDetails } from '../../../src/protocol/events.ts';
import { StepLoop } from '../../../src/runtime/agent/step-loop.ts';
import { Cli, type Conversation, type Mind } from './cli.ts';
import { FILES, Folder } from './folder.ts';
import type { Time } from './time.ts';

export interface Entry extends EventDetails {
  at: number;
  type: string;
}

/** How a supervisor ends: killed while its host lives on, with the whole machine, or by `down`. */
export type Outage = 'killed' | 'power cut' | 'down';

/** The ports of one agent's production core, on simulated time: a disk, a work tree, a CLI, and a courier to it. */
export class Machine {
  readonly time: Time;
  readonly folder: Folder;
  readonly journal: Entry[] = [];
  cli: Cli | undefined;
  hooks = true;
  headless = false;
  paused = false;
  checkTakes = 20 * SECOND;
  /** A file that the check writes anew each time. */
  checkWrites: string | undefined;
  team: Machine[] = [this];
  /** Asked before each save and each effect. */
  crashes: () => Outage | undefined = () => undefined;
  onHeard: (message: Message, conversation: Conversation) => void = () => {};
  onStep: () => void = () => {};
  private readonly mind: Mind;
  private readonly conversations = new Map<string, Conversation>();
  private readonly transcript = new Set<string>();
  private loop: StepLoop | undefined;
  private disk: { state: SavedAgent; at: number } | undefined;
  private latest: Agent;
  private cliLaunch: string | undefined;
  private lastRead: Folder['files'] | undefined;
  private typing = false;
  private ids = 0;

  constructor(time: Time, spec: AgentSpec, mind: Mind) {
    this.time = time;
    this.mind = mind;
    this.folder = new Folder(time);
    this.latest = newAgent({ ...spec, cwd: '/p', slot: spec.name, addedAt: 0 }, time.now);
    this.startSupervisor(this.latest);
    time.after(0, () => {
      const { crashes } = this;
      this.crashes = () => undefined;
      this.tell({ type: 'begun', earlierHandoff: { signature: undefined, isWhole: false } });
      this.crashes = crashes;
    });
  }

  get state() {
    return this.loop?.state ?? this.latest;
  }

  get isSupervised() {
    return this.loop !== undefined;
  }

  /** False if no supervisor took it. */
  readonly tell = (event: AgentEvent) => {
    const { loop } = this;
    try {
      loop?.dispatch(event);
    } catch (error) {
      if (error instanceof UserError) return false;
      throw error;
    }
    return loop !== undefined && loop === this.loop;
  };

  note(type: string, details: EventDetails = {}) {
    this.journal.push({ at: this.time.now, type, ...details });
  }

  fail(outage: Outage) {
    if (outage === 'down') this.tell({ type: 'suspended', reason: 'down' });
    if (!this.loop) return;
    this.latest = this.loop.state;
    [this.loop, this.lastRead, this.typing] = [undefined, undefined, false];
    this.note('outage', { reason: outage });
    if (outage !== 'killed' && this.cli) this.cli.alive = false;
    this.time.after(outage === 'killed' ? 50 : 2 * HOUR, () => this.restart(outage));
  }

  private restart(outage: Outage) {
    const { state, at } = JSON.parse(JSON.stringify(this.disk));
    this.startSupervisor({ ...state, live: blankLive('starting', '', this.time.now) });
    this.note('restarted', { reason: outage, mark: state.mark?.kind });
    if (!this.tell({ type: 'restored', savedAt: at })) return;
    this.settleByTranscript();
    const { cli } = this;
    const livedOn =
      outage === 'killed' && this.cliLaunch === state.launchId && (cli?.alive || cli?.exitCode !== undefined);
    if (!cli || !livedOn) return void this.tell({ type: 'resumed', reason: outage });
    this.tell({ type: 'adopted' });
    this.tell(
      cli.exitCode === undefined
        ? { type: 'observed', observation: cli.observation }
        : { type: 'exited', code: cli.exitCode },
    );
  }

  private startSupervisor(state: Agent) {
    const isAlive = () => {
      const outage = this.loop === loop ? this.crashes() : undefined;
      if (outage) this.fail(outage);
      return this.loop === loop;
    };
    const loop: StepLoop = new StepLoop(state, {
      world: () => this.world(),
      save: (saved, at) => {
        if (isAlive()) this.disk = { state: saved, at };
        return true;
      },
      perform: (effect) => isAlive() && this.perform(effect),
      stepped: () => {
        if (this.loop !== loop) return;
        this.time.at(loop.state.live.outlook.deadline, this.tick);
        if (loop.state.messages.length > 0) this.time.after(1, this.type);
        this.onStep();
      },
    });
    this.loop = loop;
  }

  private readonly tick = () => void this.tell({ type: 'tick' });
  private readonly newId = () => (++this.ids).toString(16);
  private readonly teamFacts = () => ({
    improvePhase: this.team.indexOf(this) / this.team.length,
    skillsInUse: this.team.some((other) => other !== this && other.state.rules.improve?.openSince),
  });

  private world(): World {
    return {
      now: this.time.now,
      clockOffset: this.time.offset,
      headless: this.headless,
      paused: this.paused,
      delivering: this.typing,
      lastOutputAt: 0,
      handoffFile: '/p/handoff',
      handoffBeingWritten: false,
      newId: this.newId,
      team: this.teamFacts,
      nextCronTime: nextHour,
      redact: same,
      skill: same,
      tabs: idleTabs,
      openQuestions: none,
      neighbourIsWorking: never,
    };
  }

  /** The result comes later, unless the supervisor has died meanwhile. */
  private later(delay: number, action: () => void) {
    const { loop } = this;
    this.time.after(delay, () => this.loop === loop && action());
  }

  private perform(effect: Effect) {
    switch (effect.type) {
      case 'record':
        return this.note(effect.event, effect.details);
      case 'launch':
        return this.launch();
      case 'endProcesses':
        return this.endProcess();
      case 'interrupt':
        return this.later(50, () => this.cli?.interrupt());
      case 'sampleJobs':
        return this.later(10, () => this.tell({ type: 'jobsSampled', count: 0 }));
      case 'writeHandoff':
        return this.writeHandoff(effect.text);
      case 'gatherHandoff':
        if (this.cli?.alive && this.cli.observation.composer === 'draft') this.note('draft.erased', effect);
        this.endProcess();
        return this.later(20, () => {
          if (!this.state.context.handoff) this.writeHandoff('assembled');
          this.tell({ type: 'handoffGathered', lastSteps: '', ended: [] });
        });
      case 'sampleWork':
        return this.later(60, () => this.sample());
      case 'prepareCheck':
        return this.later(60, () => {
          if (this.sample()) this.tell({ type: 'checkPrepared', id: effect.id, protectedNow: this.protectedFiles() });
        });
      case 'runCheck':
        return this.runCheck(effect.id);
    }
  }

  private launch() {
    const { launchId } = this.state;
    this.endProcess();
    this.later(100, () => {
      if (this.state.launchId !== launchId || this.state.lifecycle.phase !== 'starting') return;
      if (!this.state.protectedFiles && !this.tell({ type: 'protectedRead', files: this.protectedFiles() })) return;
      const known = this.conversations.get(this.state.context.conversation?.id ?? '');
      // A CLI keeps no conversation in which nothing was said.
      const conversation = known?.text || known?.used ? known : { id: this.newId(), text: '', used: 0 };
      this.conversations.set(conversation.id, conversation);
      const { time, mind, hooks, tell } = this;
      const spend = (cost: number) => cost && this.note('spent', { cost });
      this.cli = new Cli({ time, mind, hooks, tell, spend, riders: () => this.ride() }, conversation);
      this.cliLaunch = launchId;
      this.tell({ type: 'launched', resumed: conversation === known, pid: 1 });
      this.settleByTranscript();
    });
  }

  private endProcess() {
    if (this.cli) this.cli.alive = false;
    this.typing = false;
  }

  private writeHandoff(text: string) {
    const handoff = { text, archive: '/p/archive', automode: undefined, reason: 'written' };
    this.tell({ type: 'handoffFileSeen', signature: this.newId(), handoff });
  }

  private protectedFiles() {
    return { test: this.folder.read(FILES.test) };
  }

  private sample() {
    const { folder, lastRead } = this;
    this.lastRead = folder.files;
    const tree = folder.nameWithout(this.state.work.byproducts);
    return this.tell({
      type: 'workSampled',
      sample: { at: this.time.now, tree, changes: lastRead && folder.changesSince(lastRead) },
    });
  }

  /** It reads the files as it starts, so its verdict says nothing of what happens to them afterwards. */
  private runCheck(id: string) {
    const failure = this.folder.passes ? undefined : 'exited with code 1';
    this.later(this.checkTakes, () => {
      if (this.checkWrites) this.folder.write(this.checkWrites, `${this.time.now}`);
      if (this.sample()) this.tell({ type: 'checkEnded', id, failure, tail: '' });
    });
  }

  private open() {
    const waiting = this.state.messages.filter(({ flight }) => !flight);
    if (!this.loop || waiting.length === 0) return [];
    const world = this.world();
    const open = waiting.filter((message) => !reasonToHold(this.state, message, world));
    return waiting.some((message) => message.opening && !open.includes(message)) ? [] : open;
  }

  private readonly type = () => {
    const { cli } = this;
    if (!cli?.takesTyping || this.typing || !this.state.messages.some(({ wakes }) => wakes)) return;
    const open = this.open();
    if (!open.some(({ wakes }) => wakes)) return;
    this.typing = true;
    if (!this.depart(open, 'typed')) return;
    this.later(300, () => {
      if (!cli.alive) return;
      const ids = open.map(({ id }) => id);
      const arrives = cli.takesTyping;
      if (arrives) this.arrive(open, 'typed', () => cli.prompt([...open]));
      this.typing = false;
      this.tell(
        arrives ? { type: 'settled', ids, fate: 'delivered', details: {} } : { type: 'putBack', ids, reason: 'busy' },
      );
    });
  };

  private ride() {
    const open = this.open();
    const canRide = ({ kind, wakes, opening }: Message) => !(wakes && (opening || KINDS[kind].betweenTurns));
    const riders = open.filter(canRide);
    if (riders.length === 0 || !this.depart(riders, 'hook')) return [];
    this.arrive(riders, 'hook', () => {});
    this.later(10, () =>
      this.tell({ type: 'settled', ids: riders.map(({ id }) => id), fate: 'delivered', details: {} }),
    );
    return riders;
  }

  private depart(messages: Message[], route: Route) {
    return this.tell({ type: 'departed', ids: messages.map(({ id }) => id), flight: { route } });
  }

  private arrive(messages: Message[], route: Route, deliver: () => void) {
    const { observation, conversation } = this.cli as Cli;
    for (const { id, kind, wakes, opening, text } of messages) {
      this.transcript.add(id);
      this.note('heard', {
        id,
        kind,
        wakes,
        opening,
        text,
        route,
        from: observation.state,
        mark: this.state.mark?.kind,
      });
    }
    deliver();
    for (const message of messages) this.onHeard(message, conversation);
  }

  private settleByTranscript() {
    for (const { id, flight } of this.state.messages) {
      if (!flight) continue;
      if (this.transcript.has(id)) this.tell({ type: 'settled', ids: [id], fate: 'delivered', details: {} });
      else this.tell({ type: 'putBack', ids: [id], reason: 'its launch ended' });
    }
  }
}

const same = (text: string) => text;
const none = () => [];
const never = () => false;
const idleTabs = () => [{ name: 'helper', state: 'idle' as const, since: 0 }];
const nextHour = (_expression: string, after: number) => (Math.floor(after / HOUR) + 1) * HOUR;
