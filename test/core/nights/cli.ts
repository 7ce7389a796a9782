import type { Activity, Observation } from '../../../src/clis/activity.ts';
import { SECOND } from '../../../src/common/duration.ts';
import type { AgentEvent } from '../../../src/core/agent/events.ts';
import type { Message } from '../../../src/core/messages/message.ts';
import type { Time } from './time.ts';

/** One thing that the model does in a turn. The turn ends when they do. */
export type Move =
  | { think: number }
  | { tool: string; takes: number; does?: () => void; fills?: number; cost?: number }
  | { background: number }
  | { dialog: number }
  | { limit: number | undefined; asDialog?: boolean; selfResumes?: boolean }
  | { exit: number }
  | { runs: AgentEvent }
  | 'error'
  | 'compact';

/** Plays one turn. Messages that ride in hook replies are added to `heard` while it runs. */
export type Mind = (heard: Message[], cli: Cli) => Iterable<Move>;

export interface Conversation {
  id: string;
  /** All that its model knows. A compaction empties it. */
  text: string;
  used: number;
}

export interface Surroundings {
  time: Time;
  mind: Mind;
  hooks: boolean;
  tell(event: AgentEvent): void;
  /** The messages for a hook's reply. */
  riders(): Message[];
  spend(dollars: number): void;
}

/** An agent CLI's process, as kickmux sees it from outside. */
export class Cli {
  readonly conversation: Conversation;
  observation: Observation = { state: 'starting', signal: 'model', reason: 'starting', composer: 'none' };
  exitCode: number | undefined;
  alive = true;
  private readonly around: Surroundings;
  private turn: { moves: Iterator<Move>; heard: Message[] } | undefined;
  private cost = 0;
  private shells = 0;
  private hasDraft = false;

  constructor(around: Surroundings, conversation: Conversation) {
    this.around = around;
    this.conversation = conversation;
    this.later(SECOND, () => {
      this.report({ type: 'conversation', conversation: { id: conversation.id }, cleared: false });
      this.become('idle');
    });
  }

  get takesTyping() {
    const { state, composer } = this.observation;
    return this.alive && composer === 'empty' && ['idle', 'waiting', 'error', 'limited'].includes(state);
  }

  prompt(heard: Message[], byPerson?: string) {
    this.hear(byPerson ?? heard.map(({ text }) => text).join('\n'));
    const turn = { moves: this.around.mind(heard, this)[Symbol.iterator](), heard };
    this.turn = turn;
    this.inTurn(SECOND, () => this.move());
    if (this.around.hooks) this.report({ type: 'prompt', text: byPerson ?? '', own: !byPerson });
    this.become('working');
  }

  draft(stands: boolean) {
    this.hasDraft = stands;
    const { state, composer } = this.observation;
    if (composer !== 'none') this.become(state, this.observation);
  }

  interrupt() {
    if (this.observation.state === 'working') this.become('idle');
  }

  private move() {
    const move: Move | undefined = this.turn?.moves.next().value;
    const goOn = () => this.inTurn(0, () => this.move());
    if (move === undefined) this.become(this.shells > 0 ? 'waiting' : 'idle');
    else if (move === 'error') this.become('error');
    else if (move === 'compact') {
      Object.assign(this.conversation, { used: 0.2, text: '' });
      goOn();
      this.report({ type: 'compacted' });
    } else if ('think' in move) this.inTurn(move.think, () => this.move());
    else if ('tool' in move) this.useTool(move);
    else if ('runs' in move)
      this.useTool({ tool: `kickmux ${this.around.time.now}`, takes: SECOND, does: () => this.around.tell(move.runs) });
    else if ('background' in move) {
      this.shells++;
      this.later(move.background, () => {
        this.shells--;
        if (this.observation.state === 'waiting') this.prompt([]);
      });
      goOn();
    } else if ('dialog' in move) {
      this.inTurn(move.dialog, () => {
        goOn();
        this.become('working');
      });
      this.become('blocked', { composer: 'none' });
    } else if ('limit' in move) this.hitLimit(move);
    else {
      this.exitCode = move.exit;
      this.alive = false;
      this.around.tell({ type: 'exited', code: move.exit });
    }
  }

  private useTool({ tool, takes, does, fills = 0, cost = 0 }: Extract<Move, { tool: string }>) {
    const { hooks, riders, spend } = this.around;
    this.inTurn(takes, () => {
      const { turn } = this;
      this.inTurn(100, () => this.move());
      does?.();
      spend(cost);
      this.cost += cost;
      this.conversation.used += fills;
      if (!hooks) return;
      this.report({ type: 'tool-result', tool: 'shell', text: '' });
      if (cost) this.report({ type: 'usage', context: Math.min(1, this.conversation.used), cost: this.cost });
      for (const rider of this.alive ? riders() : []) {
        this.hear(rider.text);
        turn?.heard.push(rider);
      }
    });
    if (hooks) this.report({ type: 'tool-call', tool: 'shell', text: tool });
  }

  private hitLimit({ limit, asDialog, selfResumes }: Extract<Move, { limit: unknown }>) {
    const { time } = this.around;
    if (selfResumes && limit) this.later(limit + SECOND, () => this.observation.state === 'limited' && this.prompt([]));
    const resetAt = limit && time.now + time.offset + limit;
    this.become('limited', { resetAt, selfResumes, ...(asDialog && { composer: 'none' }) });
  }

  private hear(text: string) {
    this.conversation.text += `\n${text}`;
  }

  private become(state: Observation['state'], rest: Partial<Observation> = {}) {
    if (state !== 'working' && state !== 'blocked') this.turn = undefined;
    const composer = rest.composer === 'none' ? 'none' : this.hasDraft ? 'draft' : 'empty';
    this.observation = { ...rest, state, signal: 'model', reason: state, composer };
    if (this.alive) this.around.tell({ type: 'observed', observation: this.observation });
  }

  private report(activity: Activity) {
    if (this.alive) this.around.tell({ type: 'acted', activity, timely: true });
  }

  private later(delay: number, action: () => unknown) {
    this.around.time.after(delay, () => this.alive && action());
  }

  private inTurn(delay: number, action: () => void) {
    const { turn } = this;
    this.later(delay, () => this.turn === turn && action());
  }
}
