import { isDeepStrictEqual } from 'node:util';
import { MINUTE, SECOND } from '../../common/duration.ts';
import { errorMessage } from '../../common/errors.ts';
import type { BacklogEffect, BacklogEvent } from '../../core/backlog/messages.ts';
import { rewordedAfterLanding } from '../../core/backlog/rewording.ts';
import { taskStatuses } from '../../core/backlog/standing.ts';
import type { Backlog, BacklogWorld } from '../../core/backlog/state.ts';
import { stepBacklog } from '../../core/backlog/step.ts';
import type { Recorder } from '../../protocol/events.ts';
import type { BacklogStatus, TaskStatus } from '../../protocol/tasks.ts';
import { type BacklogOwner, backlogId, loadBacklog, saveBacklog } from '../../tasks/saved.ts';
import { backlogStatus, type Outcome, outcomeOf, takeCommand } from '../../tasks/summary.ts';
import { findTask, landedTasks } from '../../tasks/survey.ts';
import type { Task } from '../../tasks/task.ts';
import { prepareBranch } from '../../workspace/landing.ts';
import { hasWorkToTake, markedTasks } from '../../workspace/landing-marks.ts';
import { isLandingEffect, performLanding } from './lander.ts';
import type { BacklogPlan } from './plan.ts';
import { Site } from './site.ts';
import { WatchedFile } from './watched-file.ts';
import { type Crew, Workshop } from './workshop.ts';

const LOOK_EVERY = 2 * SECOND;
const LOOKS_TO_A_SEARCH = 5;
const MAX_RETURNS = 3;

export interface BacklogPorts {
  root: string;
  configFile: string | undefined;
  owner: BacklogOwner;
  crew: Crew;
  record: Recorder;
  redact(text: string): string;
  awake(): number;
  isPaused(): boolean;
  /** Something that `status` shows has changed. */
  changed(): void;
}

/** Steps the backlog, saves it, and then performs the effects. Their results come back as events. */
export class BacklogRunner {
  readonly plan: BacklogPlan;
  state: Backlog;
  private readonly ports: BacklogPorts;
  private readonly site: Site;
  private readonly workshop: Workshop;
  private readonly stopping = new AbortController();
  /** The effects of one task take turns, and so do those of the queue. */
  private readonly lanes = new Map<string, Promise<void>>();
  private readonly file: WatchedFile;
  private readonly only: Task[] | undefined;
  private readonly landed = new Set<string>();
  /** By id, as the file had them. An editor may save many times during one correction. */
  private readonly asLanded = new Map<string, Task>();
  private elsewhere = new Set<string>();
  private lastLanding: string | undefined;
  private hasWorkToTake = false;
  private timer: NodeJS.Timeout | undefined;
  private glance: NodeJS.Immediate | undefined;
  private savedAt = 0;
  private looks = 0;
  private shown: BacklogStatus | undefined;
  private crewSeen: BacklogWorld['crew'] | undefined;

  constructor(plan: BacklogPlan, ports: BacklogPorts) {
    const { root, configFile, redact, crew, record } = ports;
    this.plan = plan;
    this.ports = ports;
    const marker = backlogId(root, plan.file);
    this.site = new Site({ root, configFile, rules: plan, marker, signal: this.stopping.signal, redact });
    this.workshop = new Workshop(this.site, plan, crew, record);
    this.file = new WatchedFile(root, plan.file, (reason) => record('backlog.warning', { reason }));
    this.only = plan.only?.map((id) => findTask(this.file.tasks, id));
    this.state = loadBacklog(root, plan);
  }

  /** Takes up what an earlier supervisor left. With `byPerson`, this is `up` or `run`, and not a return from a crash. */
  async start({ byPerson, renew }: { byPerson: boolean; renew: boolean }): Promise<void> {
    const { file, branch } = this.plan;
    this.save();
    if (byPerson) await this.site.requireCommittedCheck();
    await this.readGit({ follow: byPerson, forget: byPerson });
    this.ports.record('backlog.started', { reason: `${file} lands on ${branch}`, file, branch });
    this.timer = setInterval(() => this.tick(), LOOK_EVERY).unref();
    this.dispatch({ type: 'restarted', byPerson, renew, retry: byPerson ? this.only : undefined });
  }

  /** The person's `up` on a backlog that is open already. */
  async stepIn(): Promise<void> {
    await this.readGit({ follow: !this.state.trial, forget: true });
    this.rereadFile();
    this.dispatch({ type: 'begun' });
    this.ports.changed();
  }

  /** Work that begins after a rest starts from what the person has merged and committed meanwhile. */
  async wake(event: BacklogEvent): Promise<void> {
    if (!this.state.busy)
      await this.readGit({ follow: true }).catch((error) =>
        this.ports.record('backlog.warning', { reason: errorMessage(error) }),
      );
    this.dispatch(event);
  }

  private async look(): Promise<void> {
    if (this.rereadFile()) await this.wake({ type: 'looked' });
    else if (this.state.busy || this.ports.isPaused()) this.dispatch({ type: 'looked' });
  }

  /** Called whenever anything about any agent has changed, which is far more often than the backlog cares about. */
  crewChanged(): void {
    this.glance ??= setImmediate(() => {
      this.glance = undefined;
      if (this.timer && !isDeepStrictEqual(this.crewSeen, this.ports.crew.members())) this.dispatch({ type: 'looked' });
    });
  }

  statuses(): TaskStatus[] {
    return taskStatuses(this.state, { tasks: this.file.tasks, landed: this.landed, elsewhere: this.elsewhere });
  }

  /** How it stands with the tasks that this run is for. */
  outcome(): Outcome {
    const wanted = this.statuses().filter(({ id }) => this.only?.some((task) => task.id === id) ?? true);
    return outcomeOf(wanted, this.status);
  }

  async taskNamed(id: string): Promise<Task> {
    await this.look();
    return findTask(this.file.tasks, id);
  }

  get status(): BacklogStatus {
    this.shown ??= backlogStatus(this.plan, this.state, this.statuses(), this.hasWorkToTake);
    return this.shown;
  }

  /** Ends checks and setups. What was under way is taken up by the next start. */
  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.stopping.abort();
    await Promise.all(this.lanes.values());
    this.save(null);
  }

  dispatch(event: BacklogEvent): void {
    if (this.stopping.signal.aborted) return;
    const before = this.state;
    const world = this.world();
    const { state, effects } = stepBacklog(before, event, world);
    const hasEnded = !state.busy && (before.busy || event.type === 'restarted');
    this.state = state;
    this.crewSeen = world.crew;
    const hasChanged = !isDeepStrictEqual({ ...before, spent: null }, { ...state, spent: null });
    if (hasChanged || before.spent.cost !== state.spent.cost || world.now - this.savedAt > MINUTE) this.save();
    if (hasChanged) this.shown = undefined;
    for (const effect of effects) this.perform(effect);
    // A task that was saved a moment ago still belongs to this night.
    if (hasEnded && this.rereadFile()) this.dispatch({ type: 'looked' });
    if (hasEnded && !this.state.busy) this.ports.record('backlog.finished', this.outcome().details);
    if (hasChanged || hasEnded) this.ports.changed();
  }

  /** The person may take a parked task's branch by hand or with `task land`, which frees what waits for it. */
  private async tick(): Promise<void> {
    await this.look();
    if (++this.looks % LOOKS_TO_A_SEARCH > 0 || this.state.trial || this.status.counts.parked === 0) return;
    const known = this.landed.size;
    this.lastLanding = undefined;
    await this.readGit({ follow: false });
    if (this.landed.size > known) await this.wake({ type: 'looked' });
  }

  private world(): BacklogWorld {
    const { parallel, reviewer, budget } = this.plan;
    return {
      now: Date.now(),
      awake: this.ports.awake(),
      tasks: this.file.tasks,
      landed: this.landed,
      elsewhere: this.elsewhere,
      only: this.only && new Set(this.only.map(({ key }) => key)),
      crew: this.ports.crew.members(),
      paused: this.ports.isPaused(),
      settings: { parallel, reviews: reviewer !== undefined, maxReturns: MAX_RETURNS, budget },
    };
  }

  private perform(effect: BacklogEffect): void {
    const { record } = this.ports;
    if (effect.do === 'record') {
      const landing = effect.type === 'task.landed' && { branch: this.plan.branch, commit: this.lastLanding };
      record(effect.type, { ...effect.details, ...landing });
      return;
    }
    const lane = isLandingEffect(effect) ? '' : effect.task.name;
    const turn = (this.lanes.get(lane) ?? Promise.resolve()).then(async () => {
      if (this.stopping.signal.aborted) return;
      const event = await (isLandingEffect(effect)
        ? performLanding(this.site, effect, { landed: this.landed, record })
        : this.workshop.perform(effect));
      if (effect.do === 'advance') this.lastLanding = effect.merge.result.commit;
      if (event.type === 'moved') this.hasWorkToTake = true;
      this.dispatch(event);
    });
    this.lanes.set(lane, turn);
    void turn.finally(() => this.lanes.get(lane) === turn && this.lanes.delete(lane));
  }

  private save(owner: BacklogOwner | null = this.ports.owner): void {
    this.savedAt = Date.now();
    try {
      saveBacklog(this.ports.root, this.plan, this.state, owner);
    } catch (error) {
      this.ports.record('server.error', { reason: `cannot save the backlog's state: ${errorMessage(error)}` });
    }
  }

  /** With `follow`, the branch is brought up to HEAD. With `forget`, tasks that were thrown away with it open again. */
  private async readGit({ follow, forget }: { follow: boolean; forget?: boolean }): Promise<void> {
    const { root, record } = this.ports;
    const warning = follow && (await prepareBranch(this.site.target));
    if (warning) record('backlog.warning', { reason: warning });
    const { branch } = this.plan;
    const marked = await landedTasks(root, branch);
    const [onBranch, hasWork] = await Promise.all([
      markedTasks(root, `refs/heads/${branch}`),
      hasWorkToTake(root, branch),
    ]);
    // While work goes on, something may have landed since git was asked.
    if (forget && !this.state.busy) this.landed.clear();
    for (const key of marked) this.landed.add(key);
    this.elsewhere = marked.difference(onBranch);
    this.hasWorkToTake = hasWork;
    const awaited = follow && this.file.tasks.find(({ id, key }) => this.elsewhere.has(key) && this.isNeeded(id));
    if (awaited)
      record('backlog.warning', {
        reason: `${awaited.id} is in your branch and not in ${branch}, so what depends on it waits; run \`${takeCommand(branch)}\` and start again`,
      });
    this.shown = undefined;
  }

  private isNeeded(id: string): boolean {
    return this.statuses().some(({ state, needs }) => state === 'waiting' && needs.includes(id));
  }

  private rereadFile(): boolean {
    const before = this.file.tasks;
    if (!this.file.refresh()) return false;
    this.shown = undefined;
    for (const task of before) if (this.landed.has(task.key)) this.asLanded.set(task.id, task);
    const tasks = rewordedAfterLanding(this.asLanded, before, this.file.tasks);
    if (tasks.length > 0) this.dispatch({ type: 'reworded', tasks });
    this.ports.changed();
    return true;
  }
}
