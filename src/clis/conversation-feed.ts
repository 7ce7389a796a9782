import { EventEmitter } from 'node:events';
import type { Activity, Conversation, TranscriptRow } from './activity.ts';
import type { Adapter, Place } from './adapter.ts';
import type { HookEvent } from './hooks.ts';
import { transcriptOf } from './launch.ts';
import { TokenCount } from './token-count.ts';
import { Transcript } from './transcript.ts';

/** Enough of a resumed conversation to hold its latest token count. */
const HISTORY_BYTES = 1024 * 1024;

/** The starts with which a running CLI turns to another conversation. */
const SWITCHES: (string | undefined)[] = ['clear', 'resume', 'fork'];

export type Evidence = 'prompt hook' | 'transcript';

/** What a new feed needs to go on counting for a running launch. */
export interface FeedMemory {
  conversation: Conversation | undefined;
  hooked: boolean;
  legible: boolean;
  reportsTotals: boolean;
  prompted: boolean;
  cost: number;
  costCounter: number;
  tokens: number;
}

/** What happens in one launch's conversation: hooks and the transcript, merged into one stream of activities. */
export class ConversationFeed extends EventEmitter<{
  activity: [Activity];
  heard: [text: string, evidence: Evidence];
}> {
  conversation: Conversation | undefined;
  /** A hook has called, so the transcript need not tell of tool calls. */
  hooked = false;
  /** The transcript has shown input in a form that kickmux knows, so what it lacks did not arrive. */
  legible = false;
  /** The person has typed since the last prompt. */
  personTyped = false;

  readonly #startedAt = Date.now();
  readonly #readRow: (row: never) => TranscriptRow;
  readonly #openCalls = new Map<string, string>();
  readonly #tokens = new TokenCount();
  readonly #subagents = new Map<string, Transcript>();
  #transcript: Transcript | undefined;
  #reportsTotals = false;
  #prompted = false;
  #lastReply = '';
  #justCompacted = false;
  #context: number | undefined;
  #cost = 0;
  #costCounter = 0;
  private readonly adapter: Adapter;
  private readonly place: Place;

  constructor(adapter: Adapter, place: Place, memory?: FeedMemory) {
    super();
    this.adapter = adapter;
    this.place = place;
    this.#readRow = adapter.rowReader(place);
    if (!memory) return;
    this.hooked = memory.hooked;
    this.legible = memory.legible;
    this.#reportsTotals = memory.reportsTotals;
    this.#prompted = memory.prompted;
    this.#cost = memory.cost;
    this.#costCounter = memory.costCounter;
    this.#tokens.total = memory.tokens;
  }

  get memory(): FeedMemory {
    return {
      conversation: this.conversation,
      hooked: this.hooked,
      legible: this.legible,
      reportsTotals: this.#reportsTotals,
      prompted: this.#prompted,
      cost: this.#cost,
      costCounter: this.#costCounter,
      tokens: this.#tokens.total,
    };
  }

  /** Turns to a conversation. What it `existed` with is history, and only its token count is news. */
  follow(conversation: Conversation, { existed = false, cleared = false }): void {
    this.conversation = conversation;
    this.#transcript = undefined;
    const history = existed ? (this.#open()?.read(HISTORY_BYTES) ?? []) : [];
    this.legible ||= history.some(({ heard }) => heard);
    this.#subagents.clear();
    this.#tokens.ignore([...history, ...(existed ? this.#readSubagents() : [])]);
    this.emit('activity', { type: 'conversation', conversation: this.conversation, cleared });
    const usage = history.flatMap((row) => row.activities ?? []).findLast(({ type }) => type === 'usage');
    if (cleared) this.#tell({ type: 'usage', context: 0 });
    // Where the CLI reports totals itself, they come at once and are the better figure.
    else if (usage && this.adapter.usageIsExact) this.#tell(usage);
  }

  /** Returns false for a call from another copy of the CLI. */
  takeHook({ name, conversation, source, activity, totals, subagentTranscript, rows = [] }: HookEvent): boolean {
    const known = this.conversation;
    if (conversation && conversation.id !== known?.id && (name || !known)) {
      if (known && this.adapter.hooksAreInherited && !SWITCHES.includes(source)) return false;
      this.catchUp();
      // A fork starts with all that its original held.
      const existed = source === 'resume' || source === 'fork';
      this.follow(conversation, { existed, cleared: known !== undefined && !existed && source !== 'compact' });
    } else if (known && conversation?.id === known.id && conversation.transcript) {
      if (this.#transcript && this.#transcript.path !== conversation.transcript) {
        this.follow(conversation, { existed: true });
      } else known.transcript = conversation.transcript;
    }
    if (subagentTranscript) this.#watchSubagent(subagentTranscript);
    this.hooked ||= name !== undefined;
    if (totals && conversation?.id === this.conversation?.id) this.#takeTotals(totals);
    this.catchUp();
    if (activity) this.#tell(activity);
    this.#takeRows(rows);
    return true;
  }

  /** Reads what the transcript has gained. */
  catchUp(): void {
    this.#takeRows((this.#transcript ?? this.#open())?.read() ?? []);
  }

  /** Also counts what subagents have spent, which takes longer and can wait for the next round. */
  catchUpFully(): void {
    this.catchUp();
    this.#takeRows(this.#readSubagents());
  }

  #readSubagents(): TranscriptRow[] {
    const paths = this.#transcript ? (this.adapter.subagentTranscripts?.(this.#transcript.path) ?? []) : [];
    for (const path of paths) this.#watchSubagent(path);
    return [...this.#subagents.values()].flatMap((each) => each.read()).map(({ request }) => ({ request }));
  }

  #watchSubagent(path: string): void {
    this.#subagents.getOrInsertComputed(path, () => new Transcript(path, this.adapter.rowReader(this.place)));
  }

  #takeRows(rows: TranscriptRow[]): void {
    if (this.#tokens.add(rows)) this.emit('activity', { type: 'usage', tokens: this.#tokens.total });
    for (const { heard, activities = [] } of rows) {
      if (heard) {
        this.legible = true;
        this.emit('heard', heard, 'transcript');
      }
      for (const activity of activities) {
        const toldOtherwise = activity.type === 'usage' ? this.#reportsTotals : this.hooked && 'tool' in activity;
        if (!toldOtherwise) this.#tell(activity);
      }
    }
  }

  /** Without hooks, a CLI that picks its own ids is found by a text that kickmux has just typed. */
  seek(needle: string): void {
    if (this.hooked) return;
    const others = this.adapter.recentConversations?.(this.#startedAt, this.place) ?? [];
    const found = others.find((other) => other.id !== this.conversation?.id && this.findHeard(other, [needle])?.length);
    if (found) this.follow(found, { cleared: this.conversation !== undefined });
  }

  /** Those of `needles` that a conversation holds. Undefined if it has no transcript. */
  findHeard(conversation: Conversation, needles: string[]): string[] | undefined {
    if (this.adapter.findHeard) return this.adapter.findHeard(conversation.id, needles, this.place);
    const path = transcriptOf(conversation, this.adapter, this.place);
    return path === undefined ? undefined : new Transcript(path, this.#readRow).findHeard(needles);
  }

  #open(): Transcript | undefined {
    const { conversation } = this;
    if (!conversation) return undefined;
    conversation.transcript = transcriptOf(conversation, this.adapter, this.place) ?? conversation.transcript;
    if (conversation.transcript) this.#transcript = new Transcript(conversation.transcript, this.#readRow);
    return this.#transcript;
  }

  #takeTotals({ context, cost }: NonNullable<HookEvent['totals']>): void {
    this.#reportsTotals = true;
    if (cost !== undefined) {
      // The CLI's counter may carry over from a resumed conversation, and starts again when it is cleared.
      if (this.#prompted) this.#cost += cost >= this.#costCounter ? cost - this.#costCounter : cost;
      this.#costCounter = cost;
    }
    this.#tell({ type: 'usage', context, cost: cost === undefined ? undefined : this.#cost });
  }

  #tell(activity: Activity): void {
    switch (activity.type) {
      case 'prompt':
        activity.own = !this.personTyped;
        this.personTyped = false;
        this.#prompted = true;
        this.#openCalls.clear();
        this.#lastReply = '';
        this.emit('heard', activity.text, 'prompt hook');
        break;
      case 'reply':
        // The last reply of a turn comes both from the hook and from the transcript, and so may a compaction.
        if (!activity.text || activity.text === this.#lastReply) return;
        this.#lastReply = activity.text;
        break;
      case 'tool-call':
        if (activity.callId) this.#openCalls.set(activity.callId, activity.tool);
        break;
      case 'tool-result':
        // In a transcript, a result may name only its call.
        activity.tool ||= this.#openCalls.get(activity.callId ?? '') ?? '';
        this.#openCalls.delete(activity.callId ?? '');
        if (this.adapter.resultNoise) activity.text = activity.text.replace(this.adapter.resultNoise, '');
        break;
      case 'compacted':
        if (this.#justCompacted) return;
        break;
      case 'usage':
        if (activity.context === this.#context && activity.cost === undefined) return;
        if (activity.context !== undefined) activity.context = Math.min(1, activity.context);
        this.#context = activity.context;
        this.emit('activity', activity);
        return;
    }
    this.#justCompacted = activity.type === 'compacted' || (this.#justCompacted && activity.type === 'prompt');
    this.emit('activity', activity);
  }
}
