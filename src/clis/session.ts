import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { everySecond } from '../common/beat.ts';
import { SECOND } from '../common/duration.ts';
import type { HeldTerminal } from '../protocol/link.ts';
import { WORKABLE_SIZE } from '../protocol/screen.ts';
import type { Activity, Observation, ToolStep } from './activity.ts';
import { type Adapter, type ReplyLimits, USUAL_REPLY } from './adapter.ts';
import { ConversationFeed, type FeedMemory } from './conversation-feed.ts';
import { type Look, Observer, type ObserverMemory } from './detect/observer.ts';
import { Readouts } from './detect/readouts.ts';
import { contextReply, type HookEvent, readHook } from './hooks.ts';
import { adapterOf, type LaunchPlan, planLaunch, type SessionOptions } from './launch.ts';
import type { Profile } from './profile.ts';
import type { TerminalMirror } from './terminal-mirror.ts';

export type { Activity, Observation } from './activity.ts';
export type { SessionOptions } from './launch.ts';

/** The screen is read at most this often, however fast it changes. */
const LOOK_INTERVAL = { working: 200, unknown: 200, starting: 100, other: 20, typing: 0 };
/** A frame caught half drawn has no prompt. Only a lasting absence is news. */
const UNKNOWN_AFTER = 500;
/** Where a program has drawn nothing for so long, its transcript is read only every so many seconds. */
const AT_REST = { after: 10 * SECOND, beats: 5 };

interface SessionEvents {
  observation: [Observation];
  /** Fired before a hook's reply is built, so that a message added by a listener rides in it. */
  activity: [Activity];
  /** Every reading of the screen, changed or not. */
  look: [Look];
  /** The person has pressed keys in the pane. */
  pressed: [enter: boolean];
  exit: [code: number];
}

/** What the host keeps of a session, so that the next supervisor reads the launch as this one did. */
interface SessionNotes {
  launch: Pick<LaunchPlan, 'place' | 'conversation' | 'resumed'> & { profile: Profile; startedAt: number };
  feed?: FeedMemory;
  observer?: ObserverMemory;
}

/** One launch of one CLI. */
export class AgentSession extends EventEmitter<SessionEvents> {
  readonly terminal: TerminalMirror;
  readonly profile: Profile;
  readonly resumed: boolean;
  /** Absent for a CLI with no hooks or transcript that kickmux can read. */
  readonly feed: ConversationFeed | undefined;
  observation: Observation = { state: 'starting', signal: 'process', reason: 'no prompt yet', composer: 'none' };
  /** Supplies the text for a hook reply that reaches the model. */
  midTurnText: (() => string | undefined) | undefined;
  /** Says why a tool call must not run, if it must not. `bySubagent`: the main agent will not read the reason. */
  guard: ((call: ToolStep, bySubagent: boolean) => string | undefined) | undefined;
  /** Sees each hook call, and may hold it open by promising its reply. */
  holdHook: ((payload: unknown, dropped: AbortSignal) => Promise<object> | undefined) | undefined;

  readonly #adapter: Adapter | undefined;
  readonly #readHook: (payload: unknown) => HookEvent;
  readonly #observer: Observer;
  readonly #readouts: Readouts | undefined;
  readonly #unregister: () => void;
  readonly #stopPolling: () => void;
  #lookTimer: NodeJS.Timeout | undefined;
  #lookDueAt = Number.POSITIVE_INFINITY;
  #unknownSince: number | undefined;
  #leftLimit = false;
  #typing = false;
  #ended = false;

  /** Has the host start the CLI. */
  static open(options: SessionOptions): Promise<HeldTerminal> {
    const { host, launchId: id, agent, profile, cwd, scrollback } = options;
    const { command, env, place, conversation, resumed } = planLaunch(options);
    const notes = { launch: { place, conversation, resumed, profile, startedAt: Date.now() } } satisfies SessionNotes;
    return host.open({ id, agent, command, cwd, env, scrollback, notes, minSize: profile.composer && WORKABLE_SIZE });
  }

  /** Follows a terminal that this supervisor or an earlier one has opened. */
  constructor(host: SessionOptions['host'], held: HeldTerminal, now: Pick<SessionOptions, 'profile' | 'ready'>) {
    super();
    const notes = held.notes as unknown as SessionNotes;
    const { place, resumed, startedAt } = notes.launch;
    const conversation = notes.feed?.conversation ?? notes.launch.conversation;
    // A `reload` may have named another CLI, for the next launch.
    const profile = now.profile.name === notes.launch.profile.name ? now.profile : notes.launch.profile;
    this.profile = now.ready ? { ...profile, ready: now.ready } : profile;
    const adapter = adapterOf(profile);
    this.#adapter = adapter;
    this.#readHook = adapter?.hookReader?.(place) ?? readHook;
    this.resumed = resumed;
    this.feed = adapter && new ConversationFeed(adapter, place, notes.feed);
    this.feed?.on('activity', (activity) => this.emit('activity', activity));
    this.#observer = new Observer(this.profile, startedAt, place.env.TZ);
    if (notes.observer) this.#observer.recall(notes.observer);
    this.#readouts = profile.readouts && new Readouts(profile);
    this.terminal = host.adopt(held);
    this.#unregister = host.register(held.id, (payload, dropped) => {
      const reply = this.#answerHook(payload, dropped);
      this.#leaveNotes();
      return reply;
    });
    this.#stopPolling = everySecond((beat) => {
      if (Date.now() - this.terminal.lastOutputAt > AT_REST.after && beat % AT_REST.beats !== 0) return;
      this.feed?.catchUpFully();
      this.#leaveNotes();
    });

    this.terminal.on('change', () => this.#lookAt(0));
    this.terminal.on('pressed', (enter) => {
      if (this.feed) this.feed.personTyped = true;
      this.emit('pressed', enter);
    });
    this.terminal.on('status', (report) => {
      this.#observer.takeReport(report);
      this.#lookAt(0);
    });
    this.terminal.on('exit', (code) => {
      this.feed?.catchUpFully();
      this.#end();
      this.#publish({ state: 'exited', signal: 'process', reason: `exit code ${code}`, composer: 'none' });
      this.emit('exit', code);
    });
    this.#setPace();
    this.#lookAt(0);
    // Deferred until the caller has had the chance to listen.
    queueMicrotask(() => {
      if (!conversation) return;
      if (this.feed) this.feed.follow({ ...conversation }, { existed: resumed || notes.feed !== undefined });
      else this.emit('activity', { type: 'conversation', conversation, cleared: false });
    });
  }

  get replyLimits(): ReplyLimits {
    return this.#adapter?.replyLimits ?? USUAL_REPLY;
  }

  /** The CLI has marked the frame that it is drawing as unfinished. */
  get midFrame(): boolean {
    const { hasPicture, synchronizing, lastOutputAt } = this.terminal;
    return !hasPicture || (synchronizing && Date.now() < lastOutputAt + UNKNOWN_AFTER);
  }

  /** While kickmux types, every change of the screen is wanted at once. */
  set typing(typing: boolean) {
    this.#typing = typing;
    this.#setPace();
  }

  /** The state at this instant, for decisions that cannot rest on the last published one. */
  look(): Look {
    if (this.#ended) return { ...this.observation, state: 'exited', typed: '' };
    return this.#observer.look(this.terminal.screen(), Date.now(), this.terminal.lastOutputAt);
  }

  /** A prompt has been submitted. The agent counts as working until its own signals catch up. */
  expectTurn(): void {
    this.#observer.takeTurn({ beginning: true }, Date.now());
    this.#lookAt(0);
  }

  dispose(): void {
    this.#end();
    this.terminal.dispose();
  }

  #end(): void {
    this.#ended = true;
    this.#unregister();
    this.#stopPolling();
    clearTimeout(this.#lookTimer);
  }

  #setPace(): void {
    const { state } = this.observation;
    const usual = state === 'working' || state === 'unknown' || state === 'starting' ? state : 'other';
    // A frame that may be half drawn needs a successor before it counts as unknown.
    const inDoubt = this.#unknownSince !== undefined && state !== 'unknown';
    this.terminal.pace(LOOK_INTERVAL[this.#typing ? 'typing' : inDoubt ? 'other' : usual]);
  }

  #leaveNotes(): void {
    if (this.feed) this.terminal.note('feed' satisfies keyof SessionNotes, this.feed.memory);
    this.terminal.note('observer' satisfies keyof SessionNotes, this.#observer.memory);
  }

  #lookAt(time: number): void {
    if (this.#ended || time >= this.#lookDueAt) return;
    clearTimeout(this.#lookTimer);
    this.#lookDueAt = time;
    this.#lookTimer = setTimeout(() => this.#review(), Math.max(0, Math.min(time - Date.now(), UNKNOWN_AFTER)));
  }

  #review(): void {
    const now = Date.now();
    this.#lookDueAt = Number.POSITIVE_INFINITY;
    if (this.midFrame) {
      this.#lookAt(now + LOOK_INTERVAL.other);
      return;
    }
    const look = this.look();
    for (const activity of this.#readouts?.read(this.terminal.screen()) ?? []) this.emit('activity', activity);
    const { typed: _typed, scrolled: _scrolled, expiresAt, leaveKey, ...observation } = look;
    // Once for each dialog, since a second key could land in the composer.
    if (leaveKey && !this.#leftLimit) {
      const onAnswer = (typed: boolean): void => {
        this.#leftLimit &&= typed;
      };
      void this.terminal.writeIfUnchanged(leaveKey, { onAnswer });
    }
    this.#leftLimit = leaveKey !== undefined || (this.#leftLimit && look.composer === 'none');
    this.#unknownSince = look.state === 'unknown' ? (this.#unknownSince ?? now) : undefined;
    if (this.#unknownSince !== undefined && now < this.#unknownSince + UNKNOWN_AFTER) {
      this.#lookAt(this.#unknownSince + UNKNOWN_AFTER);
    } else {
      if (look.state !== this.observation.state) this.feed?.catchUp();
      this.#publish(observation);
    }
    this.#setPace();
    if (expiresAt) this.#lookAt(expiresAt);
    this.emit('look', look);
  }

  #publish(observation: Observation): void {
    if (isDeepStrictEqual(observation, this.observation)) return;
    this.observation = observation;
    this.#leaveNotes();
    this.emit('observation', observation);
  }

  #refusalOf(event: HookEvent): object | undefined {
    if (event.activity?.type !== 'tool-call' || !this.#adapter?.refuseCall) return undefined;
    const reason = this.guard?.(event.activity, event.turn === undefined);
    return reason === undefined ? undefined : this.#adapter.refuseCall(event, reason);
  }

  #answerHook(payload: unknown, dropped: AbortSignal): object | Promise<object> {
    const event = this.#readHook(payload);
    // First, so that a lesson which stops the call is not queued for it as well.
    const refusal = dropped.aborted ? undefined : this.#refusalOf(event);
    if (!this.feed?.takeHook(event) || this.#ended) return refusal ?? {};
    this.#observer.takeHookCall(Date.now());
    if (event.turn) {
      this.#observer.takeTurn(event.turn, Date.now());
      // At once, so that even the shortest turn is seen as one.
      if (event.turn.beginning) this.#review();
      else this.#lookAt(Date.now() + LOOK_INTERVAL.other);
    }
    const decided = refusal ?? event.reply;
    if (decided) return decided;
    const held = this.holdHook?.(payload, dropped);
    if (held) return held;
    const text = event.carriesText && !dropped.aborted ? this.midTurnText?.() : undefined;
    return text ? (this.#adapter?.hookReply ?? contextReply)(event, text) : {};
  }
}
