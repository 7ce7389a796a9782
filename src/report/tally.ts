import type { EventType, JournalEvent } from '../protocol/events.ts';
import type { InboxItem } from '../protocol/inbox.ts';
import type { Status } from '../protocol/status.ts';
import type { TaskState } from '../protocol/tasks.ts';
import { AgentTally } from './agent-tally.ts';
import { needsOf } from './needs.ts';
import type { Report, TaskReport } from './report.ts';
import { textOf } from './work-tally.ts';

const PROBLEMS: ReadonlySet<EventType> = new Set<EventType>([
  'server.error',
  'notify.failed',
  'nudge.refused',
  'skill.error',
  'lesson.error',
  'worktree.kept',
  'backlog.warning',
  'backlog.held',
]);

const TASK_STATES: Partial<Record<EventType, TaskState>> = {
  'task.started': 'running',
  'task.returned': 'running',
  'task.review': 'review',
  'task.queued': 'landing',
  'task.landed': 'done',
  'task.parked': 'parked',
  'task.skipped': 'skipped',
  'task.reopened': 'open',
};

/** The project's server, or one headless run. */
interface Source {
  agents: Map<string, AgentTally>;
  lastAt: number;
  stopped: boolean;
}

/** Folds a journal, oldest event first, into a report. Events before `from` only set the scene. */
export class Tally {
  private readonly sources = new Map<string | undefined, Source>();
  private readonly problems = new Map<string, Report['problems'][number]>();
  private readonly tasks = new Map<string, TaskReport>();
  private backlog: Report['backlog'] = null;
  private readonly from: number;

  constructor(from: number) {
    this.from = from;
  }

  add(event: JournalEvent): void {
    const { type, agent, run, reason } = event;
    const at = Date.parse(event.at);
    if (Number.isNaN(at)) return;
    const source = this.source(run);
    // Only a start after a crash or an upgrade gives a reason, and that one takes its agents up again.
    if (type === 'server.started' && !reason) for (const tally of source.agents.values()) tally.lose(source.lastAt);
    source.lastAt = at;
    // A last commit may be recorded just after the stop.
    source.stopped = type === 'server.stopped' || (source.stopped && type === 'agent.committed');
    if (type === 'server.stopped')
      for (const tally of source.agents.values()) tally.stop({ at, reason: textOf(reason) });
    if (at >= this.from && PROBLEMS.has(type)) this.addProblem(at, `${type.replace('.', ' ')}: ${reason}`);
    if (type === 'server.started' && reason === 'after a crash' && at >= this.from)
      this.addProblem(at, `the server restarted ${reason}`);
    if (type === 'tab.state' && event.state === 'failing' && at >= this.from)
      this.addProblem(at, `tab ${event.tab} is failing: ${reason}`);
    if (type === 'backlog.started') this.backlog = null;
    if (type === 'backlog.finished' && at >= this.from)
      this.backlog = { at, reason: textOf(reason), take: textOf(event.take) || null };
    const state = TASK_STATES[type];
    if (state && typeof event.task === 'string') this.addTask(event, { id: event.task, state, at });
    if (typeof agent === 'string') this.agent(run, agent).add(event, at);
  }

  /** The runs that the journal leaves unfinished. `undefined` stands for the project's server. */
  unfinished(): (string | undefined)[] {
    return [...this.sources].filter(([, { stopped }]) => !stopped).map(([run]) => run);
  }

  /** Takes the status of an unfinished server, or the news that it no longer answers. */
  settle(run: string | undefined, status: Status | undefined): void {
    const { agents, lastAt } = this.source(run);
    const live = new Set(status?.agents.map(({ name }) => name));
    for (const [name, tally] of agents) if (!live.has(name)) tally.lose(lastAt);
    for (const agent of status?.agents ?? []) this.agent(run, agent.name).observe(agent);
  }

  finish(root: string, now: number, inbox?: InboxItem[]): Report {
    const agents = [...this.sources.values()]
      .flatMap((source) => [...source.agents.values()].map((tally) => tally.finish(now)))
      .filter(({ timeline, needsPerson }) => timeline.length > 0 || (needsPerson && needsPerson.at >= this.from));
    const starts = agents.map(({ timeline, needsPerson }) => timeline[0]?.from ?? needsPerson?.at ?? now);
    const ends = agents.map(({ timeline, needsPerson }) => timeline.at(-1)?.to ?? needsPerson?.at ?? now);
    // A later run of the same agent settles what an earlier one needed.
    const latest = new Map(agents.filter(({ run }) => run).map((agent) => [agent.name, agent]));
    for (const agent of agents) if (agent.run && latest.get(agent.name) !== agent) agent.needsPerson = null;
    const report = {
      root,
      from: starts.reduce((a, b) => Math.min(a, b), now),
      to: ends.reduce((a, b) => Math.max(a, b), ends[0] ?? now),
      agents,
      tasks: [...this.tasks.values()].filter(({ at, state }) => at >= this.from || state === 'parked'),
      backlog: this.backlog,
      problems: [...this.problems.values()].sort((a, b) => a.at - b.at),
    };
    return { ...report, needs: needsOf(report, inbox) };
  }

  private addTask({ title, reason, agent, commit }: JournalEvent, task: Pick<TaskReport, 'id' | 'state' | 'at'>): void {
    const worker = textOf(agent) || (this.tasks.get(task.id)?.agent ?? null);
    const details = { title: textOf(title), reason: textOf(reason), commit: textOf(commit) || null };
    this.tasks.set(task.id, { ...task, ...details, agent: worker });
  }

  private addProblem(at: number, reason: string): void {
    this.problems.set(reason, { at, reason, times: (this.problems.get(reason)?.times ?? 0) + 1 });
  }

  private source(run: string | undefined): Source {
    return this.sources.getOrInsertComputed(run, () => ({ agents: new Map(), lastAt: 0, stopped: false }));
  }

  private agent(run: string | undefined, name: string): AgentTally {
    return this.source(run).agents.getOrInsertComputed(name, () => new AgentTally(name, run, this.from));
  }
}
