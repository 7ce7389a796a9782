import type { KeyFacts, TerminalUpdate } from '../protocol/link.ts';

/** Enter, Ctrl+C and Ctrl+U leave a line empty. */
const ENDS_LINE = /[\r\n\x03\x15]$/;
/** Plain, or under the kitty keyboard protocol. */
const ENTER = /\r|\x1b\[13(;\d+)?u/;

export interface KeyTarget {
  write(data: string | Buffer): void;
  /** Moves whenever the screen changes. */
  screenVersion(): number;
  /** The facts have changed. */
  changed(): void;
}

/** The person's keys on their way to a program. They wait while the supervisor has a lease on its composer. */
export class PersonKeys {
  #strokes = 0;
  #lineIsOpen = false;
  #pressed: { at: number; enter: boolean } | undefined;
  #waiting: (string | Buffer)[] = [];
  /** The screen that the first waiting key was typed at. */
  #typedAt = 0;
  #lease: NodeJS.Timeout | undefined;
  readonly #target: KeyTarget;

  constructor(target: KeyTarget) {
    this.#target = target;
  }

  get facts(): KeyFacts {
    return { strokes: this.#strokes, lineIsOpen: this.#lineIsOpen, waiting: this.#waiting.length > 0 };
  }

  /** What has been pressed since the last call. */
  takePressed(): TerminalUpdate['pressed'] {
    const pressed = this.#pressed;
    this.#pressed = undefined;
    return pressed && { age: Math.round(performance.now() - pressed.at), enter: pressed.enter };
  }

  press(data: string | Buffer): void {
    if (!this.#lease) this.#send(data);
    else if (this.#waiting.push(data) === 1) this.#typedAt = this.#target.screenVersion();
    this.#pressed = { at: performance.now(), enter: this.#pressed?.enter || ENTER.test(data.toString()) };
    this.#target.changed();
  }

  lease(milliseconds: number): void {
    clearTimeout(this.#lease);
    this.#lease = setTimeout(() => {
      this.release();
      // Nobody is reading the screen. If it has changed, a dialog could take these keys for its answer.
      if (this.#target.screenVersion() === this.#typedAt) this.flush();
    }, milliseconds).unref();
  }

  /** New keys go straight in again. Those that waited were meant for the composer, and stay until `flush`. */
  release(): void {
    clearTimeout(this.#lease);
    this.#lease = undefined;
  }

  flush(): void {
    for (const data of this.#waiting.splice(0)) this.#send(data);
    this.#target.changed();
  }

  #send(data: string | Buffer): void {
    this.#target.write(data);
    this.#strokes++;
    this.#lineIsOpen = !ENDS_LINE.test(data.toString());
  }
}
