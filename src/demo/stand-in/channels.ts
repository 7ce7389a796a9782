import { CONTEXT_WINDOW, StandInConversation } from './conversation.ts';
import { HookCaller, type HookDecision } from './hooks.ts';
import type { Options } from './options.ts';
import type { StandInView } from './view.ts';

type State = 'idle' | 'working' | 'done' | 'blocked' | 'error' | 'clear';

/** All the ways in which Claude Code tells the outside what it is doing: OSC 7501, hooks and the status line. */
export class Channels {
  conversation: StandInConversation;
  cost: number = 0;
  /** Resolves once the latest hook's reply is in the transcript. */
  settled: Promise<unknown> = Promise.resolve();
  private readonly hooks: HookCaller;
  private readonly options: Options;
  private readonly view: StandInView;
  private status: string = '';
  private probed: boolean = false;

  constructor(options: Options, conversation: StandInConversation, view: StandInView) {
    this.options = options;
    this.conversation = conversation;
    this.view = view;
    this.hooks = new HookCaller(options.quirks.has('no-hooks') ? undefined : options.settings);
  }

  /** Reports start once the terminal has answered the probe. */
  startReporting(): void {
    this.probed = true;
    process.stdout.write(this.status);
  }

  report(state: State, message?: string): void {
    const kind = state === 'blocked' ? ':kind=permission' : '';
    const detail = message ? `:msg=${Buffer.from(message.slice(0, 500)).toString('base64')}` : '';
    this.status = `\x1b]7501;state=${state}:app=claude-code${kind}${detail}\x1b\\`;
    if (this.probed) process.stdout.write(this.status);
  }

  /** Fires a hook, records `prompt` and the hook's reply, and returns that reply. */
  fire(event: string, fields: { prompt?: string; [field: string]: unknown } = {}): Promise<string> {
    const { conversation } = this;
    const recorded = this.hooks.fire(event, { ...this.identity(), ...fields }).then((context) => {
      if (fields.prompt) conversation.addUser(fields.prompt);
      if (context) {
        conversation.addHookContext(event, context);
        this.view.add('hook', context);
      }
      return context;
    });
    this.settled = recorded;
    return recorded;
  }

  refusal(call: object): Promise<string | undefined> {
    return this.hooks.refusal({ ...this.identity(), ...call });
  }

  decide(call: object, hangUp: AbortSignal): Promise<HookDecision | undefined> {
    return this.hooks.decide({ ...this.identity(), ...call }, hangUp);
  }

  async clear(): Promise<void> {
    await this.fire('SessionEnd', { reason: 'clear' });
    this.conversation = new StandInConversation({ ...this.options, resume: undefined, sessionId: undefined });
    await this.fire('SessionStart', { source: 'clear' });
    await this.reportUsage();
  }

  async compact(trigger: 'auto' | 'manual'): Promise<void> {
    await this.fire('PreCompact', { trigger });
    this.conversation.fillTo(10);
    this.view.add('output', 'Conversation compacted');
    await this.fire('SessionStart', { source: 'compact' });
    await this.fire('PostCompact', { trigger, compact_summary: 'A scripted summary.' });
    await this.reportUsage();
  }

  async reportUsage(): Promise<void> {
    const { tokens, percentUsed, usage } = this.conversation;
    const line = await this.hooks.statusLine({
      ...this.identity(),
      model: { id: 'stand-in', display_name: 'Stand-in' },
      cost: { total_cost_usd: this.cost },
      context_window: {
        used_percentage: percentUsed,
        total_input_tokens: tokens,
        context_window_size: CONTEXT_WINDOW,
        current_usage: usage,
      },
    });
    this.view.statusLine = line.split('\n', 1)[0] ?? '';
    this.view.draw();
  }

  private identity(): object {
    return { session_id: this.conversation.id, transcript_path: this.conversation.transcript, cwd: process.cwd() };
  }
}
