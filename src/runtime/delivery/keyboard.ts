import { SECOND } from '../../common/duration.ts';
import type { Terminal } from '../../host/terminal.ts';

/** A person who pressed a key this recently is still typing. */
const TYPING_PAUSE = 2 * SECOND;
/** Enter, Ctrl+C and Ctrl+U leave a line empty. */
const ENDS_LINE = /[\r\n\x03\x15]$/;

/** The person's keys on their way to an agent. They wait while kickmux has text in the composer. */
export class Keyboard {
  /** How many times keys have reached the agent. */
  strokes = 0;
  /** Keys have gone in since the line was last ended: a draft, where the screen cannot show one. */
  lineIsOpen = false;
  typingUntil = 0;
  #waiting: (string | Buffer)[] = [];
  #holding = false;
  private readonly terminal: Terminal;

  constructor(terminal: Terminal) {
    this.terminal = terminal;
  }

  press(data: string | Buffer): void {
    this.typingUntil = Date.now() + TYPING_PAUSE;
    if (this.#holding) this.#waiting.push(data);
    else this.#send(data);
  }

  get hasWaitingKeys(): boolean {
    return this.#waiting.length > 0;
  }

  hold(): void {
    this.#holding = true;
  }

  /** New keys go straight in again. Those that waited were meant for the composer, and stay until `flush`. */
  release(): void {
    this.#holding = false;
  }

  flush(): void {
    if (this.#holding) return;
    for (const data of this.#waiting.splice(0)) this.#send(data);
  }

  #send(data: string | Buffer): void {
    this.strokes++;
    this.lineIsOpen = !ENDS_LINE.test(data.toString());
    this.terminal.type(data);
  }
}
