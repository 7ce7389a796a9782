import { MINUTE, SECOND } from '../common/duration.ts';

/** The timer wakes at least this often, so that a long gap between wakes can only be sleep. */
const HEARTBEAT = 20 * SECOND;
const LONGEST_AWAKE_GAP = HEARTBEAT + MINUTE;
const TOLERATED_DRIFT = 2 * SECOND;

/** Awake time, and the server's one timer. Sleep and clock changes move `offset`, so deadlines do not pile up. */
export class Clock {
  private wall = Date.now();
  private monotonic = performance.now();
  private readonly alarms = new Map<() => void, number>();
  private timer: NodeJS.Timeout | undefined;
  private timerAt = 0;
  /** Wall-clock time minus awake time. */
  offset: number;
  private readonly onJump: () => void;

  constructor(offset: number, onJump: () => void) {
    this.offset = offset;
    this.onJump = onJump;
    this.arm();
  }

  now(): number {
    const [wall, monotonic] = [Date.now(), performance.now()];
    const ticked = monotonic - this.monotonic;
    // Linux stops the monotonic clock during sleep, and macOS lets it run.
    const jump = wall - this.wall - (ticked > LONGEST_AWAKE_GAP ? HEARTBEAT : ticked);
    [this.wall, this.monotonic] = [wall, monotonic];
    if (Math.abs(jump) > TOLERATED_DRIFT) {
      this.offset += Math.round(jump);
      queueMicrotask(this.onJump);
    }
    return wall - this.offset;
  }

  /** Calls `wake` once at `time`, in place of any earlier booking for it. */
  wakeAt(time: number, wake: () => void): void {
    this.alarms.set(wake, time);
    if (time < this.timerAt) this.arm();
  }

  cancel(wake: () => void): void {
    this.alarms.delete(wake);
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timerAt = Number.NEGATIVE_INFINITY;
  }

  private arm(): void {
    const now = this.now();
    this.timerAt = Math.min(now + HEARTBEAT, ...this.alarms.values());
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.ring(), this.timerAt - now);
  }

  private ring(): void {
    const now = this.now();
    const due = [...this.alarms].filter(([, time]) => time <= now);
    for (const [wake] of due) this.alarms.delete(wake);
    this.arm();
    for (const [wake] of due) wake();
  }
}
