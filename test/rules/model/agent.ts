import { HOUR, SECOND } from '../../../src/common/duration.ts';
import { type AgentConfig, agentConfig } from '../../../src/config/schema.ts';
import { isFromPerson, isFromTimer, whyHeld } from '../../../src/core/rules/gate.ts';
import { type Action, type Exit, type Facts, type Mark, turnIsOver, whyNotWake } from '../../../src/core/rules/rule.ts';
import { forget, type Outlook, type RuleMemory, supervise } from '../../../src/core/rules/supervise.ts';
import type { MessageKind } from '../../../src/protocol/events.ts';
import type { AgentState } from '../../../src/protocol/status.ts';
import type { World } from './world.ts';

// A model of what src/server/agent does around the real rules, with no process, file or timer of its own.

export interface Message {
  kind: MessageKind;
  wakes: boolean;
  opening?: boolean;
  /** For a handoff request: the handoff is there already. */
  written?: boolean;
}

/** One step of a turn. The turn ends when its steps do. */
export type Step =
  | { think: number }
  | { tool: number; edits?: boolean; fills?: number; cost?: number }
  | { background: number }
  | { dialog: number }
  | { limit: number | undefined; asDialog?: boolean; selfResumes?: boolean }
  | { exit: number }
  | { ask: number }
  | 'error'
  | 'compact'
  | 'handoff'
  | 'done';

/** Plays one turn. Messages that ride in hook replies are added to `heard` while it runs. */
export type Mind = (heard: Message[], agent: ModelAgent) => Iterable<Step>;

export interface Entry {
  at: number;
  type: string;
  [detail: string]: unknown;
}

const COLLAPSING = ['kick', 'tabs', 'refresh', 'improve'];
const TYPED_ONLY = ['prompt', 'kick', 'resume'];

export class ModelAgent {
  readonly config: AgentConfig;
  readonly journal: Entry[] = [];
  memory: RuleMemory = {};
  outlook: Outlook = { deadline: Infinity, upcoming: [], hold: undefined, needsPerson: undefined };
  outbox: Message[] = [];
  mark: Mark | null = null;
  paused = false;
  hooks = true;
  /** The work tree, as its number of edits. Agents may share one. */
  tree = { edits: 0 };
  team: ModelAgent[] = [this];
  checkPasses = () => true;
  spent: Facts['spent'];
  context = this.newContext(0);
  exit: Exit | null = null;
  retired = false;
  checking = false;
  live = this.newLive(0);
  private readonly tabs: Facts['tabs'];
  private turn: { steps: Iterator<Step>; heard: Message[] } | undefined;
  readonly world: World;
  private readonly mind: Mind;

  constructor(world: World, written: object, mind: Mind) {
    this.world = world;
    this.mind = mind;
    this.config = agentConfig({ command: 'agent', ...written });
    this.spent = { since: world.now, wakeups: 0, asks: 0, cost: 0 };
    this.tabs = this.config.tabs.map((name) => ({ name, state: 'idle', since: world.now }));
    this.open('prompt');
    this.launch();
  }

  /** The entries of a type whose details include `fields`. */
  events(type: string, fields: Record<string, unknown> = {}) {
    const wanted = Object.entries(fields);
    return this.journal.filter((entry) => entry.type === type && wanted.every(([key, value]) => entry[key] === value));
  }

  facts(): Facts {
    const { live, context, world, config, team } = this;
    return {
      config,
      automode: config.automode ?? false,
      paused: this.paused,
      mark: this.mark,
      spent: this.spent,
      state: live.state,
      reason: live.state,
      since: live.since,
      lastSignOfLife: Math.max(live.since, live.activeAt),
      draftSince: undefined,
      showsPrompt: live.showsPrompt,
      resetAt: live.resetAt && live.resetAt - world.offset,
      selfResumes: live.selfResumes,
      exit: this.exit,
      retired: this.retired,
      revivable: true,
      waking: this.outbox.filter(({ wakes }) => wakes).map(({ kind }) => kind),
      delivering: false,
      lastToolCallAt: live.lastToolCallAt,
      hurry: live.hurry,
      work: live.work,
      checking: this.checking,
      contextStartedAt: context.startedAt,
      contextUsed: live.contextUsed,
      compactions: context.compactions,
      handoffWrittenAt: context.handoffAt,
      handoffBeingWritten: false,
      restartAsked: false,
      tabs: this.tabs,
      openQuestions: this.tabs.filter(({ state }) => state === 'busy').length,
      improvePhase: team.indexOf(this) / team.length,
      skillsInUse: team.some(
        (other) =>
          other !== this &&
          other.memory.improve?.openSince &&
          other.config.skills.some((skill) => config.skills.includes(skill)),
      ),
      clockOffset: world.offset,
      // Every cron expression here means "on the hour".
      nextCronTime: (_, after) => (Math.floor(after / HOUR) + 1) * HOUR,
    };
  }

  act(action: Action) {
    if (action.do === 'record') return this.record(action.type, action.details);
    if (action.do === 'sampleWork') return this.sampleWork();
    const wakes = !whyNotWake(this.facts());
    if (action.do === 'send') this.queue({ kind: action.kind, wakes: action.wakes });
    else if (action.do === 'refresh' || action.do === 'improve') this.queue({ kind: action.do, wakes });
    else if (action.do === 'askForHandoff') this.queue({ kind: 'handoff', wakes: true, written: action.written });
    else if (action.do === 'withdraw') this.drop(({ kind, opening }) => kind === action.kind && !opening);
    else if (action.do === 'stall') this.setMark({ kind: 'stalled', reason: action.reason });
    else if (action.do === 'handOver') this.handOver(action.reason, action.stop);
    else if (action.do === 'revive') this.revive(action.reason);
    else if (action.do === 'retire') this.retired = true;
    else this.claimDone();
  }

  readonly supervise = () => {
    this.outlook = supervise(this, this.world.now);
    this.world.at(this.outlook.deadline, this.supervise);
    if (!turnIsOver(this.live.state) || !this.live.showsPrompt) return;
    const open = this.passGate();
    if (open.some(({ wakes }) => wakes)) this.type(open);
  };

  /** A message from a script, or with `send` from the person. */
  send(kind: 'nudge' | 'send') {
    this.queue({ kind, wakes: true });
    if (kind === 'send') {
      this.spent = { since: this.world.now, wakeups: 0, asks: 0, cost: 0 };
      this.mark = null;
      forget(this.memory, 'person');
    }
    this.supervise();
  }

  /** Only what was saved as JSON is left, and the process is gone. */
  restartServer() {
    this.memory = JSON.parse(JSON.stringify(this.memory));
    if (this.exit) this.live = { ...this.newLive(this.world.now), state: 'exited' };
    else this.revive('the server stopped');
    this.supervise();
  }

  private record(type: string, details: object = {}) {
    this.journal.push({ at: this.world.now, type, ...details });
  }

  private newContext(startedAt: number) {
    return { startedAt, used: 0, compactions: 0, inTurn: false, handoffAt: undefined as number | undefined };
  }

  private newLive(now: number) {
    const unknown: Partial<Pick<Facts, 'resetAt' | 'lastToolCallAt' | 'hurry' | 'work' | 'contextUsed'>> = {};
    const state = 'starting' as AgentState;
    return { ...unknown, state, since: now, activeAt: now, showsPrompt: true, selfResumes: false, shells: 0 };
  }

  /** A timer that dies with the process. */
  private later(delay: number, then: () => void) {
    const { live } = this;
    this.world.after(delay, () => this.live === live && !this.exit && then());
  }

  private become(state: AgentState) {
    if (state !== this.live.state) Object.assign(this.live, { state, since: this.world.now });
    if (state === 'idle' || state === 'working' || state === 'waiting') this.context.inTurn = state !== 'idle';
    this.record('state', { state });
    this.supervise();
  }

  private launch() {
    [this.exit, this.retired, this.turn] = [null, false, undefined];
    this.live = this.newLive(this.world.now);
    this.later(3 * SECOND, () => this.become('idle'));
  }

  private open(kind: MessageKind) {
    this.context = this.newContext(this.world.now);
    forget(this.memory, 'context');
    this.drop((message) => message.kind !== 'nudge' && message.kind !== 'send');
    this.outbox.unshift({ kind, wakes: true, opening: true });
  }

  private handOver(reason: string, stop: string | undefined) {
    this.record('handOver', { reason, stop, assembled: this.context.handoffAt === undefined });
    this.open('handoff');
    this.launch();
    if (!stop) return;
    this.setMark({ kind: 'stalled', reason: stop });
    this.exit = { code: 0, byPerson: false, checkFailed: false };
    this.retired = true;
    this.live.state = 'exited';
  }

  private revive(reason: string) {
    this.record('revive', { reason, crashed: this.exit !== null });
    const resumes = this.context.inTurn && !this.mark;
    if (resumes && !this.outbox.some(({ kind, opening }) => opening || kind === 'resume'))
      this.queue({ kind: 'resume', wakes: true });
    this.launch();
  }

  private setMark(mark: Mark) {
    this.mark = mark;
    this.record(mark.kind, { reason: mark.reason });
    this.drop(({ kind, wakes, opening }) => wakes && !opening && isFromTimer(kind));
  }

  private claimDone() {
    if (this.checking || this.mark?.kind === 'done') return;
    this.checking = true;
    this.world.after(20 * SECOND, () => {
      this.checking = false;
      if (this.checkPasses()) this.setMark({ kind: 'done', reason: 'checked' });
      else {
        if (this.exit) this.exit.checkFailed = true;
        this.live.hurry = 'check';
        this.record('check.failed');
        this.queue({ kind: 'nudge', wakes: !this.config.automode || this.exit !== null });
      }
      this.supervise();
    });
  }

  private sampleWork() {
    const { live } = this;
    const work = { fingerprint: `${this.tree.edits}`, at: this.world.now };
    this.world.after(50, () => {
      live.work = work;
      this.supervise();
    });
  }

  private queue(message: Message) {
    if (COLLAPSING.includes(message.kind)) this.drop(({ kind }) => kind === message.kind);
    this.outbox.push(message);
    this.record('queued', message);
  }

  private drop(which: (message: Message) => boolean) {
    this.outbox = this.outbox.filter((message) => !which(message));
  }

  private passGate() {
    if (this.outbox.length === 0) return [];
    const facts = this.facts();
    const passes = (message: Message) => !whyHeld(message, facts, this.outlook.hold, this.world.now);
    return this.outbox.some((message) => message.opening && !passes(message)) ? [] : this.outbox.filter(passes);
  }

  private take(messages: Message[], route: string) {
    this.drop((message) => messages.includes(message));
    for (const message of messages) this.record('heard', { ...message, route, from: this.live.state });
  }

  private type(messages: Message[]) {
    const waking = messages.filter(({ wakes }) => wakes);
    if (waking.some(({ kind }) => !isFromPerson(kind))) this.spent.wakeups++;
    this.live.hurry = waking.at(-1)?.kind === 'refresh' ? 'refresh' : undefined;
    this.take(messages, 'typed');
    this.startTurn(messages);
  }

  private startTurn(heard: Message[]) {
    if (this.hooks) this.live.lastToolCallAt ??= 0;
    Object.assign(this.live, { resetAt: undefined, selfResumes: false });
    this.turn = { steps: this.mind(heard, this)[Symbol.iterator](), heard };
    this.later(SECOND, this.step);
    this.become('working');
  }

  private readonly step = () => {
    const { live, context } = this;
    const step: Step | undefined = this.turn?.steps.next().value;
    if (step === undefined) this.become(live.shells > 0 ? 'waiting' : 'idle');
    else if (step === 'error') this.become('error');
    else if (step === 'done') this.useTool(SECOND, () => this.claimDone());
    else if (step === 'handoff') this.useTool(SECOND, () => this.writeHandoff());
    else if (step === 'compact') {
      Object.assign(context, { used: 0.2, compactions: context.compactions + 1 });
      live.contextUsed = undefined;
      this.useTool(SECOND, () => this.record('compacted'));
    } else if ('think' in step) this.later(step.think, this.step);
    else if ('tool' in step) this.useTool(step.tool, () => this.work(step));
    else if ('background' in step) this.useTool(SECOND, () => this.startShell(step.background));
    else if ('ask' in step) this.useTool(SECOND, () => this.ask(step.ask));
    else if ('dialog' in step) this.openDialog(step.dialog);
    else if ('limit' in step) this.hitLimit(step);
    else {
      this.exit = { code: step.exit, byPerson: false, checkFailed: false };
      this.become('exited');
    }
  };

  private useTool(span: number, effect: () => void) {
    this.later(span, () => {
      const { live, turn, world } = this;
      effect();
      this.record('tool');
      live.activeAt = world.now;
      if (this.hooks) live.lastToolCallAt = world.now;
      if (live.hurry === 'refresh') live.hurry = undefined;
      this.supervise();
      if (this.live !== live) return;
      const canRide = ({ kind, wakes, opening }: Message) => !wakes || !(opening || TYPED_ONLY.includes(kind));
      const riders = this.hooks ? this.passGate().filter(canRide) : [];
      if (riders.length > 0) {
        this.take(riders, 'hook');
        turn?.heard.push(...riders);
        this.supervise();
      }
      this.later(0, this.step);
    });
  }

  private work({ edits, fills = 0, cost = 0 }: Extract<Step, { tool: number }>) {
    if (edits) this.record('edit', { total: ++this.tree.edits });
    this.spent.cost += cost;
    this.context.used += fills;
    if (this.hooks) this.live.contextUsed = this.context.used;
  }

  private writeHandoff() {
    this.context.handoffAt = this.world.now;
    this.record('handoff.written');
  }

  private startShell(span: number) {
    this.live.shells++;
    this.later(span, () => {
      this.live.shells--;
      if (this.live.state === 'waiting') this.startTurn([]);
    });
  }

  private ask(span: number) {
    const tab = this.tabs.find(({ state }) => state === 'idle');
    if (!tab) return;
    this.spent.asks++;
    Object.assign(tab, { state: 'busy', since: this.world.now });
    this.world.after(span, () => {
      Object.assign(tab, { state: 'idle', since: this.world.now });
      this.send('nudge');
    });
  }

  private openDialog(span: number) {
    this.later(span, () => {
      this.later(0, this.step);
      this.become('working');
    });
    this.become('blocked');
  }

  private hitLimit({ limit, asDialog, selfResumes = false }: Extract<Step, { limit: unknown }>) {
    const { live, world } = this;
    Object.assign(live, { resetAt: limit && world.now + world.offset + limit, showsPrompt: !asDialog, selfResumes });
    this.record('limit', { until: limit && world.now + world.slept + limit, selfResumes });
    if (selfResumes && limit) this.later(limit + SECOND, () => live.state === 'limited' && this.startTurn([]));
    this.become('limited');
  }
}
