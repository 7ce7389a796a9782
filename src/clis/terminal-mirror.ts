import { EventEmitter } from 'node:events';
import type { HeldTerminal, KeyFacts, Link, Notes, TerminalRequest, TerminalUpdate } from '../protocol/link.ts';
import { type Screen, type ScreenRow, screenOf } from '../protocol/screen.ts';

interface MirrorEvents {
  change: [];
  /** The payload of an OSC 7501 report. */
  status: [report: string];
  /** The person has pressed keys in the pane. */
  pressed: [enter: boolean];
  exit: [code: number];
}

export interface WriteTerms {
  /** For so many milliseconds the person's keys then wait, unless they are released sooner. */
  lease?: number;
  /** Left for the next supervisor, if and only if the keys are typed. */
  notes?: Notes;
  /** Called before anything that the keys have caused is heard of, which a promise cannot be. */
  onAnswer?(typed: boolean): void;
}

/** The host's terminals, as a session needs them. */
export interface TerminalSource {
  open(request: TerminalRequest): Promise<HeldTerminal>;
  adopt(held: HeldTerminal): TerminalMirror;
}

/** A terminal of the host, as of its last update. It is never more than three of its `pace` behind. */
export class TerminalMirror extends EventEmitter<MirrorEvents> {
  readonly pid: number;
  /** What earlier supervisors left with it. */
  readonly notes: Readonly<Notes>;
  lastOutputAt: number = Date.now();
  /** When the person last pressed a key. */
  pressedAt = 0;
  keys: KeyFacts = { strokes: 0, lineIsOpen: false, waiting: false };
  /** The program is in the middle of a synchronized update, so the screen is not meant to be seen. */
  synchronizing = false;
  onAlternateScreen = false;
  #version = -1;
  #rows: ScreenRow[] = [];
  #screen = screenOf([], { cursor: { x: 0, y: 0, visible: true }, title: '', bracketedPaste: false });
  #interval: number | undefined;
  readonly #writes: ((typed: boolean) => void)[] = [];
  readonly #lastNotes = new Map<string, string>();
  readonly #id: string;
  readonly #link: Link;
  readonly #forget: () => void;

  constructor(link: Link, { id, pid, notes }: HeldTerminal, forget: () => void) {
    super();
    this.#link = link;
    this.#id = id;
    this.#forget = forget;
    this.pid = pid;
    this.notes = notes;
    link.notify('adopt', { id });
  }

  /** The first update has come. */
  get hasPicture(): boolean {
    return this.#version >= 0;
  }

  screen(): Screen {
    return this.#screen;
  }

  /** The screen as text, without the blank rows at its end. */
  text(): string {
    return this.#screen.lines.join('\n').trimEnd();
  }

  /** The same from the host itself, as it is now. */
  capture(scrollback: boolean): Promise<string> {
    return this.#link.call('capture', { id: this.#id, scrollback });
  }

  /** The shortest time between two updates. */
  pace(interval: number): void {
    if (interval !== this.#interval) this.#link.notify('pace', { id: this.#id, interval });
    this.#interval = interval;
  }

  /**
   * Types `keys` only if the host's screen is still the one that `screen` gives in this tick, and no key of the
   * person's has gone in since. After a refusal, `screen` shows what has changed.
   */
  writeIfUnchanged(keys: string, { lease, notes, onAnswer }: WriteTerms = {}): Promise<boolean> {
    const { strokes } = this.keys;
    this.#link.notify('write', { id: this.#id, version: this.#version, strokes, keys, lease, notes });
    return new Promise((resolve) => {
      this.#writes.push((typed) => {
        onAnswer?.(typed);
        resolve(typed);
      });
    });
  }

  /** Ends the lease: new keys go straight in again. With `flush`, so do those that waited, at this very screen. */
  releaseKeys({ flush }: { flush: boolean }): void {
    this.#link.notify('releaseKeys', { id: this.#id, flush: flush ? this.#version : undefined });
  }

  /** Leaves a value in the host's memory, for a supervisor that adopts this terminal. */
  note(name: string, value: unknown): void {
    const json = JSON.stringify(value);
    if (json !== this.#lastNotes.get(name)) this.#link.notify('note', { id: this.#id, notes: { [name]: value } });
    this.#lastNotes.set(name, json);
  }

  /** Closes the PTY, which hangs up its program. No event follows. */
  dispose(): void {
    this.removeAllListeners();
    this.#forget();
    this.#link.notify('close', { id: this.#id });
    for (const answer of this.#writes.splice(0)) answer(false);
  }

  takeUpdate(update: TerminalUpdate): void {
    const { version, height, cursor, title, bracketedPaste, pressed } = update;
    const now = Date.now();
    this.#rows = this.#rows.slice(0, height);
    for (const [index, row] of update.rows) this.#rows[index] = row;
    if (version !== this.#version || update.rows.length > 0)
      this.#screen = screenOf(this.#rows, { cursor, title, bracketedPaste });
    this.#version = version;
    this.synchronizing = update.synchronizing;
    this.onAlternateScreen = update.onAlternateScreen;
    this.lastOutputAt = now - update.outputAge;
    this.keys = update.keys;
    if (pressed) {
      this.pressedAt = now - pressed.age;
      this.emit('pressed', pressed.enter);
    }
    for (const report of update.reports) this.emit('status', report);
    this.emit('change');
  }

  takeWritten(typed: boolean): void {
    this.#writes.shift()?.(typed);
  }
}
