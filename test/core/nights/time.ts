import { hash } from 'node:crypto';

/** A seeded source of numbers from 0 to 1 (Park and Miller's), and what is drawn from it. */
export function chanceFrom(seed: number) {
  let state = 1 + (hash('sha256', `${seed}`, 'buffer').readUInt32LE() % 2147483646);
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  return {
    happens: (chance = 0) => chance > 0 && random() < chance,
    between: (least: number, most: number) => Math.round(least + random() * (most - least)),
    pick: <Item>(items: Item[]) => items[Math.floor(random() * items.length)] as Item,
  };
}
export type Chance = ReturnType<typeof chanceFrom>;

/** 22:00 UTC. */
export const EVENING = Date.UTC(2030, 0, 1, 22);

/** Simulated time. `now` is awake time, as the core sees it. */
export class Time {
  now = EVENING;
  /** The machine's clock minus awake time. Sleep moves it. */
  offset = 0;
  private readonly timers = new Map<() => void, number>();

  /** Calls `wake` at `time`, in place of any earlier booking for it. */
  at(time: number, wake: () => void) {
    if (time < Infinity) this.timers.set(wake, time);
    else this.timers.delete(wake);
  }

  after(delay: number, wake: () => void) {
    this.timers.set(wake, this.now + delay);
  }

  run(span: number, isOver = () => false) {
    const end = this.now + span;
    for (let steps = 0; !isOver(); steps++) {
      if (steps > 500_000) throw new Error('time stands still');
      let next: (() => void) | undefined;
      let soonest = end + 1;
      this.timers.forEach((time, wake) => {
        if (time >= soonest) return;
        next = wake;
        soonest = time;
      });
      this.now = Math.max(this.now, Math.min(soonest, end));
      if (!next) return;
      this.timers.delete(next);
      next();
    }
  }
}
