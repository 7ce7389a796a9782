import type { GuardedWrite, HeldTerminal, Link, Notes, TerminalRequest } from '../protocol/link.ts';
import type { Size } from '../protocol/screen.ts';
import { PersonKeys } from './person-keys.ts';
import { ScreenChanges } from './screen-changes.ts';
import { Terminal } from './terminal.ts';

const FIRST_INTERVAL_MS = 20;
/** A hook or a status report may mean the end of a turn, so for this long the screen is followed closely. */
const CLOSE_WATCH_MS = 100;
/** News comes when drawing stops. So at a pace this slow, a screen that never pauses is told of at every third beat. */
const SPINNER = { interval: 200, pause: 150, beats: 3 };
/** Hook calls that are kept for a supervisor's return. Past either bound the oldest go. */
const MISSED_HOOKS = { count: 1000, characters: 4 * 1024 * 1024 };

export function applyNotes(kept: Notes, notes: Notes): void {
  for (const [name, value] of Object.entries(notes)) {
    if (value === null) delete kept[name];
    else kept[name] = value;
  }
}

/** A terminal as the supervisor deals with it: its updates, its guarded writes, and what it does while none is there. */
export class SupervisedTerminal {
  readonly terminal: Terminal;
  readonly held: HeldTerminal;
  readonly keys: PersonKeys;
  readonly #changes: ScreenChanges;
  #link: Link | undefined;
  #interval = FIRST_INTERVAL_MS;
  #timer: NodeJS.Timeout | undefined;
  #dueAt = Number.POSITIVE_INFINITY;
  #updatedAt = 0;
  #closeWatchUntil = 0;
  #version = 0;
  #exitCode: number | undefined;
  #missedHooks: string[] = [];

  constructor(request: TerminalRequest, size: Size) {
    const terminal = new Terminal({ ...request, size });
    this.terminal = terminal;
    this.held = { id: request.id, pid: terminal.pid, exited: false, notes: request.notes };
    this.#changes = new ScreenChanges(terminal.emulator);
    this.keys = new PersonKeys({
      write: (data) => terminal.type(data),
      screenVersion: () => terminal.emulator.version,
      changed: () => this.#updateIn(this.#interval),
    });
    terminal.on('change', () => {
      const closely = terminal.lastOutputAt < this.#closeWatchUntil;
      this.#updateIn(closely ? Math.min(this.#interval, FIRST_INTERVAL_MS) : this.#interval);
    });
    terminal.on('status', (report) => {
      this.#changes.noteReport(report);
      this.watchClosely();
      this.#updateIn(0);
    });
    terminal.on('exit', (code) => {
      this.#exitCode = code;
      this.held.exited = true;
      this.#tellExit();
    });
  }

  /** The supervisor that has adopted it. */
  get link(): Link | undefined {
    return this.#link;
  }

  reportTo(link: Link): void {
    this.#link = link;
    this.#interval = FIRST_INTERVAL_MS;
    this.#changes.forget();
    this.#update();
    for (const payload of this.#missedHooks.splice(0)) link.notify('hook', { id: this.held.id, payload });
    this.#tellExit();
  }

  stopReporting(): void {
    this.#link = undefined;
    this.#cancelUpdate();
  }

  keepHook(payload: string): void {
    const kept = this.#missedHooks;
    kept.push(payload);
    let characters = kept.reduce((total, { length }) => total + length, 0);
    while (kept.length > MISSED_HOOKS.count || characters > MISSED_HOOKS.characters)
      characters -= kept.shift()?.length ?? 0;
  }

  watchClosely(): void {
    this.#closeWatchUntil = performance.now() + CLOSE_WATCH_MS;
  }

  pace(interval: number): void {
    this.#interval = interval;
    if (this.#timer) this.#updateIn(interval);
  }

  writeIfUnchanged({ id, version, strokes, keys, lease, notes = {} }: GuardedWrite): void {
    this.catchUp();
    const typed = version === this.#version && strokes === this.keys.facts.strokes && this.#exitCode === undefined;
    if (typed) {
      this.terminal.write(keys);
      applyNotes(this.held.notes, notes);
      if (lease) this.keys.lease(lease);
    }
    this.#link?.notify('written', { id, typed });
  }

  releaseKeys(flushAt: number | undefined): void {
    this.keys.release();
    this.catchUp();
    if (flushAt === this.#version) this.keys.flush();
  }

  /** Sends the update that is owed, if one is, so that what follows is judged by the screen as it stands. */
  catchUp(): void {
    if (this.#timer) this.#update();
  }

  dispose(): void {
    this.stopReporting();
    this.keys.release();
    this.terminal.dispose();
  }

  #update(): void {
    this.#cancelUpdate();
    if (!this.#link) return;
    const changes = this.#changes.take();
    this.#version = changes.version;
    // A frame that was caught half drawn is followed by the whole one soon, whatever the pace.
    this.#updatedAt = performance.now() - (changes.synchronizing ? Math.max(0, this.#interval - FIRST_INTERVAL_MS) : 0);
    this.#link.notify('update', {
      ...changes,
      id: this.held.id,
      outputAge: Math.round(performance.now() - this.terminal.lastOutputAt),
      keys: this.keys.facts,
      pressed: this.keys.takePressed(),
    });
  }

  /** Never in this tick: a person may be waiting for the echo that caused it. */
  #updateIn(interval: number): void {
    if (!this.#link) return;
    // Slow paces share one beat, so that the supervisor wakes once for all the busy panes.
    const beat = interval > FIRST_INTERVAL_MS ? interval : 1;
    const dueAt = Math.ceil(Math.max(performance.now(), this.#updatedAt + interval - beat / 2) / beat) * beat;
    if (dueAt >= this.#dueAt) return;
    clearTimeout(this.#timer);
    this.#dueAt = dueAt;
    const updateUnlessBehind = (): void => {
      if (this.#link?.isBehind) this.#timer = setTimeout(updateUnlessBehind, FIRST_INTERVAL_MS);
      else if (!this.#onlySpins(interval)) this.#update();
      else {
        this.#dueAt += interval;
        this.#timer = setTimeout(updateUnlessBehind, Math.max(2, this.#dueAt - performance.now()));
      }
    };
    this.#timer = setTimeout(updateUnlessBehind, Math.max(2, dueAt - performance.now()));
  }

  #onlySpins(interval: number): boolean {
    const now = performance.now();
    return (
      interval >= SPINNER.interval &&
      now - this.terminal.lastOutputAt < SPINNER.pause &&
      now - this.#updatedAt < (SPINNER.beats - 0.5) * interval
    );
  }

  #cancelUpdate(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#dueAt = Number.POSITIVE_INFINITY;
  }

  #tellExit(): void {
    if (this.#exitCode === undefined) return;
    this.catchUp();
    this.#link?.notify('exit', { id: this.held.id, code: this.#exitCode });
  }
}
