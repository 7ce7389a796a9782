import type { EventDetails, EventType } from '../../protocol/events.ts';
import type { Effect, World } from './effects.ts';
import type { Agent, Context, Live } from './state.ts';

/** A step in the making: the state so far, and what is to be done once it is saved. Each method gives a new one. */
export class Step {
  readonly state: Agent;
  readonly world: World;
  readonly effects: readonly Effect[];
  /** The line for the command that caused the step. */
  readonly reply: string | undefined;

  constructor(state: Agent, world: World, effects: readonly Effect[] = [], reply?: string) {
    this.state = state;
    this.world = world;
    this.effects = effects;
    this.reply = reply;
  }

  set(change: Partial<Agent>): Step {
    return new Step({ ...this.state, ...change }, this.world, this.effects, this.reply);
  }

  setLive(change: Partial<Live>): Step {
    return this.set({ live: { ...this.state.live, ...change } });
  }

  setContext(change: Partial<Context>): Step {
    return this.set({ context: { ...this.state.context, ...change } });
  }

  perform(effect: Effect): Step {
    return new Step(this.state, this.world, [...this.effects, effect], this.reply);
  }

  record(event: EventType, details: EventDetails = {}): Step {
    return this.perform({ type: 'record', event, details });
  }

  say(reply: string): Step {
    return new Step(this.state, this.world, this.effects, reply);
  }

  pipe<Rest extends unknown[]>(change: (step: Step, ...rest: Rest) => Step, ...rest: NoInfer<Rest>): Step {
    return change(this, ...rest);
  }

  when<Rest extends unknown[]>(
    condition: unknown,
    change: (step: Step, ...rest: Rest) => Step,
    ...rest: NoInfer<Rest>
  ): Step {
    return condition ? change(this, ...rest) : this;
  }
}
