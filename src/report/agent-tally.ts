import type { EventType, JournalEvent } from '../protocol/events.ts';
import { AGENT_STATES, type AgentState, type AgentStatus } from '../protocol/status.ts';
import type { AgentReport, Counted, Moment, Phase } from './report.ts';
import { textOf, WorkTally } from './work-tally.ts';

const COUNTED: Partial<Record<EventType, Counted>> = {
  'tab.answered': 'answers',
  'tab.failed': 'failedAsks',
  'lesson.matched': 'lessons',
  'skill.learned': 'tactics',
  'check.failed': 'failedChecks',
  'message.unconfirmed': 'unconfirmed',
};

const UNITS = ['cost', 'tokens'] as const;

/** Folds one agent's events into its part of the report. Events before `from` only set the scene. */
export class AgentTally {
  private readonly report: AgentReport;
  private state: AgentState = 'exited';
  private stateReason = '';
  private since = 0;
  private mark: { word: 'stalled' | 'done'; reason: string } | undefined;
  private ending: AgentReport['outcome'] | undefined;
  /** The running totals that the journal last gave. */
  private totals: { cost?: number; tokens?: number } = {};
  /** It has put a question with `kickmux blocked`. */
  private hasAsked = false;
  /** How its program ended, if kickmux did not end it. */
  private ownExit: string | undefined;
  private passedTree: string | null = null;
  private readonly work = new WorkTally();
  private readonly from: number;

  constructor(name: string, run: string | undefined, from: number) {
    this.from = from;
    this.report = {
      name,
      run: run ?? null,
      cwd: null,
      outcome: { word: 'unknown', reason: '' },
      needsPerson: null,
      timeline: [],
      time: {},
      kicks: [],
      handoffs: [],
      revivals: [],
      ...this.work.finish(),
      commitsRecorded: false,
      tree: null,
      tokens: null,
      cost: null,
      counts: {},
    };
  }

  add(event: JournalEvent, at: number): void {
    const moment = { at, reason: String(event.reason ?? '') };
    if (event.type.startsWith('agent.')) this.follow(event, moment);
    if (event.type === 'commits.followed') this.report.commitsRecorded = true;
    if (event.type === 'check.passed') this.passedTree = textOf(event.tree) || null;
    if (at < this.from) return;
    this.count(event, moment);
    this.work.add(event, at);
  }

  /** Its server vanished without closing it. `at` is that server's last sign of life. */
  lose(at: number): void {
    if (this.ending) return;
    this.enter('exited', { at, reason: '' });
    this.ending = { word: 'lost', reason: 'kickmux itself was killed, or the machine went down' };
    if (!this.mark) this.report.needsPerson = { at, reason: this.ending.reason };
  }

  /** It was closed, or its server stopped. */
  stop({ at, reason }: Moment): void {
    this.ending ??= this.ownExit ? { word: 'exited', reason: this.ownExit } : { word: 'stopped', reason };
    this.enter('exited', { at, reason });
  }

  /** A running server knows the present better than the journal does. */
  observe({ state, reason, since, mark, markReason, needsPerson }: AgentStatus): void {
    this.enter(state, { at: since, reason });
    this.ending = undefined;
    this.mark = mark === 'done' || mark === 'stalled' ? { word: mark, reason: markReason ?? '' } : undefined;
    this.report.needsPerson = needsPerson ? { at: this.report.needsPerson?.at ?? since, reason: needsPerson } : null;
  }

  finish(now: number): AgentReport {
    this.closeSpan(now);
    const outcome = this.mark ?? this.ending ?? { word: this.state, reason: this.stateReason };
    const isChecked = outcome.word === 'done' && outcome.reason.startsWith('checked');
    return { ...this.report, ...this.work.finish(), outcome, tree: isChecked ? this.passedTree : null };
  }

  private follow(event: JournalEvent, moment: Moment): void {
    const { report } = this;
    const { at, reason } = moment;
    switch (event.type) {
      case 'agent.started':
        // An agent that `up` takes up again keeps its mark.
        if (this.ending && event.mark !== (this.mark?.word ?? 'blocked')) this.setMark(undefined, at);
        this.enter('starting', moment);
        this.ending = undefined;
        this.ownExit = undefined;
        for (const unit of UNITS) this.totals[unit] = typeof event[unit] === 'number' ? event[unit] : 0;
        if (typeof event.cwd === 'string') report.cwd = event.cwd;
        if (!this.waitsForPerson()) report.needsPerson = null;
        break;
      case 'agent.state':
        this.enter(AGENT_STATES.find((state) => state === event.state) ?? 'unknown', moment);
        if (this.state !== 'exited' && !this.waitsForPerson()) report.needsPerson = null;
        break;
      case 'agent.done':
        this.setMark({ word: 'done', reason }, at);
        this.passedTree = textOf(event.tree) || this.passedTree;
        report.needsPerson = null;
        break;
      case 'agent.stalled':
        this.setMark({ word: 'stalled', reason }, at);
        report.needsPerson = moment;
        break;
      case 'agent.blocked':
        this.setMark(undefined, at);
        this.hasAsked = true;
        report.needsPerson = moment;
        break;
      case 'agent.reopened':
        this.setMark(undefined, at);
        report.needsPerson = null;
        break;
      case 'agent.exited':
        this.ownExit = reason;
        this.enter('exited', moment);
        break;
      case 'agent.failed':
        this.ownExit = reason;
        report.needsPerson = moment;
        break;
      case 'agent.attention':
        report.needsPerson = moment;
        break;
      case 'agent.closed':
        this.stop(moment);
        break;
      case 'agent.usage':
        for (const unit of UNITS) if (typeof event[unit] === 'number') this.spend(unit, event[unit], at);
        break;
      case 'agent.committed':
        report.commitsRecorded = true;
    }
  }

  private count({ type, kind, helped }: JournalEvent, moment: Moment): void {
    const { kicks, handoffs, revivals, counts } = this.report;
    const counted = COUNTED[type];
    const lastKick = kicks.at(-1);
    if (counted) counts[counted] = (counts[counted] ?? 0) + 1;
    else if (type === 'message.delivered' && kind === 'kick') kicks.push({ at: moment.at, helped: null });
    else if (type === 'kick.judged' && lastKick) lastKick.helped ??= helped === true;
    // No further kick is weighed after the work is done, so the last one gets no verdict of its own.
    else if (type === 'agent.done' && lastKick) lastKick.helped ??= true;
    else if (type === 'handoff.resumed') handoffs.push(moment);
    else if (type === 'agent.revived') revivals.push(moment);
  }

  private spend(unit: (typeof UNITS)[number], total: number, at: number): void {
    const { report, totals } = this;
    if (at >= this.from) report[unit] = (report[unit] ?? 0) + Math.max(0, total - (totals[unit] ?? total));
    totals[unit] = total;
  }

  private enter(state: AgentState, { at, reason }: Moment): void {
    this.closeSpan(at);
    this.state = state;
    this.stateReason = reason;
  }

  private setMark(mark: AgentTally['mark'], at: number): void {
    this.closeSpan(at);
    this.mark = mark;
    this.hasAsked = false;
  }

  private waitsForPerson(): boolean {
    return this.hasAsked || this.mark?.word === 'stalled';
  }

  /** Spans never overlap, even where the clock was set back. */
  private closeSpan(to: number): void {
    const from = Math.max(this.since, this.from);
    this.since = Math.max(this.since, to);
    if (this.state === 'exited' || to <= from) return;
    const { timeline, time } = this.report;
    const phase: Phase = this.state === 'working' ? this.state : (this.mark?.word ?? this.state);
    const last = timeline.at(-1);
    if (last?.phase === phase && last.to === from) last.to = to;
    else timeline.push({ phase, from, to });
    time[phase] = (time[phase] ?? 0) + to - from;
  }
}
