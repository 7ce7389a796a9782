import { EventEmitter } from 'node:events';
import { errorMessage, UsageError, UserError } from '../common/errors.ts';
import { randomId } from '../common/ids.ts';
import { firstLine, formatBytes } from '../common/text.ts';
import type { TabConfig } from '../config/schema.ts';
import { endProcesses } from '../platform/process-tree.ts';
import type { Recorder } from '../protocol/events.ts';
import type { TabStatus } from '../protocol/status.ts';
import { answerPath, saveAnswer } from './answers.ts';
import { consult } from './consult.ts';
import { TabStates } from './states.ts';
import { isQueued, type Question, TabStore } from './store.ts';

const MAX_QUESTION_BYTES = 1024 * 1024;
const MAX_OPEN_QUESTIONS = 50;
/** A question that keeps bringing the server down must not be paid for without end. */
const MAX_CRASHES = 3;

interface PoolOptions {
  root: string;
  stateDir: string;
  record: Recorder;
  /** Queues a nudge for the asker. After a crash it may be called again with the same `source`. */
  answer(agent: string, text: string, source: string): void;
}

/** Takes each question from its acceptance to the nudge that answers it. */
export class TabPool extends EventEmitter<{ change: [] }> {
  private readonly store: TabStore;
  private readonly states: TabStates;
  private readonly running = new Map<Question, { stop: AbortController; ended: Promise<void> }>();
  private env: NodeJS.ProcessEnv = process.env;
  private closed = false;
  private readonly options: PoolOptions;

  constructor(options: PoolOptions) {
    super();
    this.options = options;
    this.store = new TabStore(options.stateDir, (reason) => options.record('server.error', { reason }));
    this.states = new TabStates(this.store);
  }

  /** Sets the tabs and resumes open questions. Back ends get `env`, which is never stored. */
  configure(tabs: Record<string, TabConfig>, env: NodeJS.ProcessEnv = this.env): void {
    this.env = env;
    this.states.configure(tabs);
    for (const question of this.store.questions) {
      if (question.taken && !this.running.has(question)) this.recover(question, question.taken);
    }
    this.dispatch();
  }

  /** Accepts a question for the longest-idle of the allowed tabs, and returns the line to print. */
  ask(options: { agent?: string; allowed: string[]; tab?: string; question: string }): string {
    const { agent, question: text } = options;
    const candidates = this.states.candidates(options.allowed, options.tab);
    if (!text.trim()) throw new UsageError('the question is empty');
    if (Buffer.byteLength(text) > MAX_QUESTION_BYTES)
      throw new UsageError(`the question is over the limit of ${formatBytes(MAX_QUESTION_BYTES)}`);
    if (this.store.questions.filter((open) => open.agent === agent).length >= MAX_OPEN_QUESTIONS)
      throw new UserError(`${MAX_OPEN_QUESTIONS} questions are open already; wait for some answers`);

    const id = `${new Date().toISOString().slice(0, 19).replace(/[-:]/g, '')}-${randomId(3)}`;
    const question: Question = {
      id,
      agent,
      summary: firstLine(text, 120),
      candidates,
      named: options.tab !== undefined,
      crashes: 0,
    };
    this.store.add(question, text);
    this.dispatch();
    if (question.nudge) return question.nudge;
    const waitsFor = this.states.eligible(question).join(' or ');
    const status = question.taken ? `Asked ${question.taken.tab}.` : `Queued until ${waitsFor} is free.`;
    if (agent === undefined) return `${status} The answer will be in ${answerPath(this.options.root, question)}`;
    return `${status} Keep working: a message will bring the answer.`;
  }

  /** The user's own bridge reports on an external tab. */
  set(tab: string, state: 'busy' | 'idle'): void {
    if (!this.states.report(tab, state === 'busy')) return;
    this.options.record('tab.state', { tab, state });
    this.changed();
  }

  status(): Omit<TabStatus, 'overdueAt'>[] {
    return this.states.status();
  }

  /** One agent's unanswered questions, or everybody's. */
  openQuestions(agent?: string): { tab: string | null; question: string }[] {
    return this.store.questions
      .filter((open) => !open.nudge && (agent === undefined || open.agent === agent))
      .map(({ taken, summary }) => ({ tab: taken?.tab ?? null, question: summary }));
  }

  /** Stops the back ends. Their questions stay open for the next server. */
  async close(): Promise<void> {
    this.closed = true;
    for (const { stop } of this.running.values()) stop.abort();
    await Promise.all([...this.running.values()].map(({ ended }) => ended));
  }

  /** Hands queued questions to free tabs, oldest first, tells the askers of settled ones, and saves. */
  private dispatch(): void {
    for (const question of this.closed ? [] : this.store.questions.filter(isQueued)) {
      const eligible = this.states.eligible(question);
      const free = this.states.longestIdle(eligible);
      if (free) this.start(question, ...free);
      else if (eligible.length === 0) this.giveUp(question);
    }
    for (const question of this.store.questions.filter(({ nudge, taken }) => nudge && !taken)) this.tellAsker(question);
    this.changed();
  }

  private start(question: Question, tab: string, config: TabConfig): void {
    const { root, record } = this.options;
    const marker = randomId(16);
    const details = { agent: question.agent, tab, question: question.summary };
    question.taken = { tab, marker };
    this.states.mark(tab, true);
    this.guarded(() => this.store.save());
    record('tab.asked', details);
    this.run(question, tab, async (signal) => {
      const text = this.store.textOf(question);
      const earlier = config.openai ? this.store.conversation(tab) : [];
      const startedAt = Date.now();
      const keepTicket = (ticket: string): void => {
        question.tickets = { ...question.tickets, [tab]: ticket };
        this.guarded(() => this.store.save());
      };
      const job = { question: text, earlier, env: this.env, cwd: root, marker, signal, keepTicket };
      const answer = await consult(config, { ...job, ticket: question.tickets?.[tab] }).catch((error: unknown) => {
        if (!signal.aborted) this.noteFailure(tab, errorMessage(error));
        throw error;
      });
      this.states.noteAnswer(tab);
      const file = saveAnswer(root, question, answer);
      if (config.openai) this.guarded(() => this.store.remember(tab, { question: text, answer }));
      record('tab.answered', { ...details, file, seconds: Math.round((Date.now() - startedAt) / 1000) });
      question.nudge = `${tab} answered "${question.summary}". Read ${file} and check it before you rely on it.`;
    });
  }

  /** Ends what a crashed server left running for a question, which then goes back to the queue. */
  private recover(question: Question, { tab, marker }: { tab: string; marker: string }): void {
    this.run(question, tab, async () => {
      await endProcesses({ marker });
      if (!question.nudge && ++question.crashes >= MAX_CRASHES)
        throw new Error(`the server crashed ${MAX_CRASHES} times while it was open`);
    });
  }

  /** The tab is taken until `work` ends. If it throws, the question has failed there, and may go to another. */
  private run(question: Question, tab: string, work: (signal: AbortSignal) => Promise<void>): void {
    const stop = new AbortController();
    const ended = work(stop.signal)
      .catch((error: unknown) => {
        if (!stop.signal.aborted) this.fail(question, tab, errorMessage(error));
      })
      .then(() => {
        this.running.delete(question);
        question.taken = undefined;
        this.states.mark(tab, false);
        this.guarded(() => this.store.save());
        this.dispatch();
      });
    this.running.set(question, { stop, ended });
  }

  private noteFailure(tab: string, reason: string): void {
    this.states.noteFailure(tab, reason);
    if (this.states.rest(tab)) this.options.record('tab.state', { tab, state: 'failing', reason });
  }

  private fail(question: Question, tab: string, reason: string): void {
    question.failures = { ...question.failures, [tab]: reason };
    this.options.record('tab.failed', { agent: question.agent, tab, question: question.summary, reason });
    if (question.crashes >= MAX_CRASHES) this.giveUp(question);
  }

  /** No tab is left for the question. The asker hears what stood in the way at each. */
  private giveUp(question: Question): void {
    const { candidates, summary, agent } = question;
    const untried = question.failures ? [] : candidates;
    for (const tab of untried) {
      const reason = this.states.rest(tab) ?? 'the tab is no longer configured';
      question.failures = { ...question.failures, [tab]: reason };
      this.options.record('tab.failed', { agent, tab, question: summary, reason });
    }
    const failure = Object.entries(question.failures ?? {})
      .map(([tab, reason]) => `${tab} could not answer "${summary}": ${reason}`)
      .join('\n');
    // Somebody outside a pane has only the file to look at.
    if (question.agent === undefined) this.guarded(() => saveAnswer(this.options.root, question, failure));
    question.nudge = `${failure}\nGo on without it, or ask again if the cause may have passed.`;
  }

  /** A nudge that the outbox does not take is offered again with the next change. */
  private tellAsker(question: Question): void {
    const { agent, nudge, id } = question;
    this.guarded(() => {
      if (agent !== undefined && nudge) this.options.answer(agent, nudge, `tab:${id}`);
      this.store.remove(question);
    });
  }

  private changed(): void {
    this.guarded(() => this.store.save());
    this.emit('change');
  }

  /** A full disk must not stop the server. What is in memory is saved with the next change. */
  private guarded(action: () => void): void {
    try {
      action();
    } catch (error) {
      this.options.record('server.error', { reason: `tabs: ${errorMessage(error)}` });
    }
  }
}
