import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { SECOND } from '../common/duration.ts';
import { Terminal } from '../host/terminal.ts';
import type { Activity, Observation, ToolStep } from './activity.ts';
import { type Adapter, type ReplyLimits, USUAL_REPLY } from './adapter.ts';
import { ConversationFeed } from './conversation-feed.ts';
import { type Look, Observer } from './detect/observer.ts';
import { Readouts } from './detect/readouts.ts';
import { contextReply, type HookEvent, readHook } from './hooks.ts';
import { adapterOf, planLaunch, type SessionOptions } from './launch.ts';
import type { Profile } from './profile.ts';

export type { Activity, Conversation, Observation } from './activity.ts';
export type { SessionOptions } from './launch.ts';

/** The screen is read at most this often, however fast it changes. */
const LOOK_INTERVAL = { working: 200, other: 20 };
/** A frame caught half drawn has no prompt. Only a lasting absence is news. */
const UNKNOWN_AFTER = 500;

interface SessionEvents {
  observation: [Observation];
  /** Fired before a hook's reply is built, so that a message added by a listener rides in it. */
  activity: [Activity];
  /** Every reading of the screen, changed or not. */
  look: [Look];
  exit: [code: number];
}

/** One launch of one CLI. */
export class AgentSession extends EventEmitter<SessionEvents> {
  readonly terminal: Terminal;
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
  readonly #transcriptTimer: NodeJS.Timeout;
  #lookTimer: NodeJS.Timeout | undefined;
  #lookDueAt = Number.POSITIVE_INFINITY;
  #lookedAt = 0;
  #unknownSince: number | undefined;
  #leftLimit = false;
  #ended = false;

  constructor(options: SessionOptions) {
    super();
    const { profile, ready, cwd, size, scrollback } = options;
    this.profile = ready ? { ...profile, ready } : profile;
    const { command, env, place, conversation, resumed } = planLaunch(options);
    const adapter = adapterOf(profile);
    this.#adapter = adapter;
    this.#readHook = adapter?.hookReader?.(place) ?? readHook;
    this.resumed = resumed;
    this.feed = adapter && new ConversationFeed(adapter, place);
    this.feed?.on('activity', (activity) => this.emit('activity', activity));
    this.#observer = new Observer(this.profile, Date.now(), env.TZ);
    this.#readouts = profile.readouts && new Readouts(profile);
    this.terminal = new Terminal({ command, cwd, env, size, scrollback });
    this.#unregister = options.hooks.register(options.launchId, (payload, dropped) =>
      this.#answerHook(payload, dropped),
    );
    this.#transcriptTimer = setInterval(() => this.feed?.catchUpFully(), SECOND);

    this.terminal.on('change', () => {
      this.#lookAt(this.#lookedAt + LOOK_INTERVAL[this.observation.state === 'working' ? 'working' : 'other']);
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
    this.#lookAt(0);
    // Deferred until the caller has had the chance to listen.
    queueMicrotask(() => {
      if (!conversation) return;
      if (this.feed) this.feed.follow({ ...conversation }, { existed: resumed });
      else this.emit('activity', { type: 'conversation', conversation, cleared: false });
    });
  }

  get replyLimits(): ReplyLimits {
    return this.#adapter?.replyLimits ?? USUAL_REPLY;
  }

  /** The CLI has marked the frame that it is drawing as unfinished. */
  get midFrame(): boolean {
    return this.terminal.emulator.synchronizing && Date.now() < this.terminal.lastOutputAt + UNKNOWN_AFTER;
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
    clearInterval(this.#transcriptTimer);
    clearTimeout(this.#lookTimer);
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
    this.#lookedAt = now;
    if (this.midFrame) {
      this.#lookAt(now + LOOK_INTERVAL.other);
      return;
    }
    const look = this.look();
    for (const activity of this.#readouts?.read(this.terminal.screen()) ?? []) this.emit('activity', activity);
    const { typed: _typed, scrolled: _scrolled, expiresAt, leaveKey, ...observation } = look;
    // Once for each dialog, since a second key could land in the composer.
    if (leaveKey && !this.#leftLimit) this.terminal.write(leaveKey);
    this.#leftLimit = leaveKey !== undefined || (this.#leftLimit && look.composer === 'none');
    this.#unknownSince = look.state === 'unknown' ? (this.#unknownSince ?? now) : undefined;
    if (this.#unknownSince !== undefined && now < this.#unknownSince + UNKNOWN_AFTER) {
      this.#lookAt(this.#unknownSince + UNKNOWN_AFTER);
    } else {
      if (look.state !== this.observation.state) this.feed?.catchUp();
      this.#publish(observation);
    }
    if (expiresAt) this.#lookAt(expiresAt);
    this.emit('look', look);
  }

  #publish(observation: Observation): void {
    if (isDeepStrictEqual(observation, this.observation)) return;
    this.observation = observation;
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
    const refusal = this.#refusalOf(event);
    if (!this.feed?.takeHook(event) || this.#ended) return refusal ?? {};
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
    const text = event.carriesText ? this.midTurnText?.() : undefined;
    return text ? (this.#adapter?.hookReply ?? contextReply)(event, text) : {};
  }
}
