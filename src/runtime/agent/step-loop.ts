import type { Effect, World } from '../../core/agent/effects.ts';
import type { AgentEvent } from '../../core/agent/events.ts';
import type { Agent, SavedAgent } from '../../core/agent/state.ts';
import { step } from '../../core/agent/step.ts';

/** All that the core touches. The supervisor gives it processes and files, and the simulated nights give it models. */
export interface Ports {
  world(): World;
  /** False if the state could not be synced, as on a full disk. */
  save(state: SavedAgent, now: number): boolean;
  /** A result comes back as an event, at once or later. */
  perform(effect: Effect): void;
  /** Called once the effects of a step, and of those that it caused, are under way. */
  stepped(): void;
}

/** The state could not be saved, and the event must not count without that. */
export class NotSaved extends Error {}

/** Holds an agent's state, and is the only code that replaces it: it steps, saves, and then performs the effects. */
export class StepLoop {
  #state: Agent;
  #saved: Agent | undefined;
  readonly #ports: Ports;
  readonly #effects: Effect[] = [];
  #performing = false;

  constructor(state: Agent, ports: Ports) {
    this.#state = state;
    this.#ports = ports;
  }

  get state(): Agent {
    return this.#state;
  }

  /**
   * Gives the core's reply. If the state cannot be saved the agent runs on from memory, unless `save` is `required`.
   * With `later`, the next step saves it, so that a hook's reply waits for one sync and not two.
   */
  dispatch(event: AgentEvent, save: 'required' | 'now' | 'later' = 'now'): string | undefined {
    const world = this.#ports.world();
    const { state, effects, reply } = step(this.#state, event, world);
    if (save !== 'later' && !this.#save(state, world.now) && save === 'required') throw new NotSaved();
    this.#state = state;
    this.#effects.push(...effects);
    if (!this.#performing) this.#perform();
    return reply;
  }

  #save(state: Agent, now: number): boolean {
    if (this.#saved && !differs(this.#saved, state)) return true;
    const { live: _live, ...lasting } = state;
    if (!this.#ports.save(lasting, now)) return false;
    this.#saved = state;
    return true;
  }

  #perform(): void {
    this.#performing = true;
    try {
      for (let effect = this.#effects.shift(); effect; effect = this.#effects.shift()) this.#ports.perform(effect);
    } finally {
      this.#performing = false;
    }
    this.#ports.stepped();
  }
}

/** The core never changes a value in place, so what is the same object is unchanged. */
function differs(before: Agent, after: Agent): boolean {
  for (const key in after) if (key !== 'live' && before[key as keyof Agent] !== after[key as keyof Agent]) return true;
  return false;
}
