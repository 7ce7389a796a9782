import { existsSync, type FSWatcher, lstatSync, readdirSync, renameSync, rmSync, type Stats, watch } from 'node:fs';
import { join } from 'node:path';
import { SECOND } from '../../common/duration.ts';
import { errorCode, errorMessage, UserError } from '../../common/errors.ts';
import { exchangeFolder } from '../../common/exchange.ts';
import { randomId } from '../../common/ids.ts';
import { readTextFile } from '../../common/text-file.ts';
import { platform } from '../../platform/current.ts';
import type { Recorder } from '../../protocol/events.ts';
import { MAX_MESSAGE_BYTES } from '../../protocol/requests.ts';
import type { Outbox } from './outbox.ts';

/** A file written in place is whole when it has not changed for this long. */
const QUIET = SECOND;
/** Long enough for the write that follows a file's creation to be reported. */
const EVENT_LAG = 3;
/** Also makes the folder again if it was removed. */
const RESCAN = 2 * SECOND;
/** Past this many waiting messages, nudges stay in their files. */
const BACKLOG = 100;
/** Each nudge costs a sync, so a heap of them is taken in turns with the server's other work. */
const AT_ONCE = 20;
const SKIPPED = /^\.|\.tmp$/i;
const CLAIMED = /^\.claimed-([0-9a-f]{16})-(.*)$/s;

/**
 * Takes files from `.kickmux/nudges/<slot>/` into the outbox. A file is claimed by renaming it to a name that holds its
 * idempotency key, and removed once the outbox is saved, so a crash at any point neither loses nor doubles it.
 */
export class NudgeSpool {
  /** Raw events, because only they tell a file renamed in from one being written. */
  readonly #arrivals = new Map<string, 'renamed' | 'written'>();
  #watched: { watcher: FSWatcher; identity: string } | undefined;
  #timer: NodeJS.Timeout | undefined;
  #immediate: NodeJS.Immediate | undefined;
  #scansAt = Number.POSITIVE_INFINITY;
  #problem: string | undefined;
  #backlogged = false;
  private readonly options: { root: string; slot: string; outbox: Outbox; record: Recorder };

  constructor(options: { root: string; slot: string; outbox: Outbox; record: Recorder }) {
    this.options = options;
    options.outbox.on('settled', this.#onSettled);
    this.#scan(Date.now());
  }

  async close(): Promise<void> {
    this.options.outbox.off('settled', this.#onSettled);
    this.#watched?.watcher.close();
    clearTimeout(this.#timer);
    clearImmediate(this.#immediate);
  }

  readonly #onSettled = (): void => {
    if (this.#backlogged) this.#scanIn(0);
  };

  #scanIn(delay: number): void {
    const time = performance.now() + delay;
    if (time >= this.#scansAt) return;
    clearTimeout(this.#timer);
    this.#scansAt = time;
    this.#timer = setTimeout(() => {
      // The watcher's events are read before an immediate runs, so every write up to now will be known.
      const asOf = Date.now();
      this.#immediate = setImmediate(() => this.#scan(asOf));
    }, delay);
  }

  #scan(asOf: number): void {
    this.#scansAt = Number.POSITIVE_INFINITY;
    this.#scanIn(RESCAN);
    try {
      const folder = exchangeFolder(this.options.root, 'nudges', this.options.slot);
      this.#watch(folder);
      this.#takeFrom(folder, asOf);
      this.#problem = undefined;
    } catch (error) {
      const reason = errorMessage(error);
      const problem = errorCode(error) ?? reason;
      if (problem !== this.#problem) this.options.record('nudge.refused', { reason });
      this.#problem = problem;
    }
  }

  #watch(folder: string): void {
    const { ino, birthtimeMs } = lstatSync(folder);
    const identity = `${ino} ${birthtimeMs}`;
    if (this.#watched?.identity === identity) return;
    this.#watched?.watcher.close();
    const watcher = watch(folder, (event, name) => {
      // A folder made again at once would fail the `git clean` that took it.
      if (!name || SKIPPED.test(name) || !existsSync(folder)) return;
      this.#arrivals.set(name, event === 'rename' && platform.reportsRenames ? 'renamed' : 'written');
      this.#scanIn(EVENT_LAG);
    });
    this.#watched = { watcher: watcher.on('error', () => watcher.close()), identity };
  }

  #takeFrom(folder: string, asOf: number): void {
    const names = new Set(readdirSync(folder).filter((name) => CLAIMED.test(name) || !SKIPPED.test(name)));
    for (const name of this.#arrivals.keys()) if (!names.has(name)) this.#arrivals.delete(name);
    const room = BACKLOG - this.options.outbox.messages.length;
    this.#backlogged = names.size > room;
    if (room <= 0) return;
    const ready = [...names]
      .flatMap((name) => {
        const stats = lstatSync(join(folder, name), { throwIfNoEntry: false });
        return stats && this.#isWhole(name, stats, asOf) ? [{ name, at: stats.mtimeMs }] : [];
      })
      .sort((one, other) => one.at - other.at || one.name.localeCompare(other.name, 'en', { numeric: true }));
    for (const { name } of ready.slice(0, Math.min(room, AT_ONCE))) this.#take(folder, name);
    if (ready.length > AT_ONCE) this.#scanIn(0);
  }

  #isWhole(name: string, stats: Stats, asOf: number): boolean {
    // An empty file may be the output of a command that is still running.
    if (stats.isDirectory() || (stats.isFile() && stats.size === 0)) return false;
    if (!stats.isFile() || CLAIMED.test(name)) return true;
    const arrival = this.#arrivals.get(name);
    // A time far ahead means that the clock has been set back since.
    if (stats.ctimeMs > Date.now() + QUIET) return true;
    const wait = stats.ctimeMs + (arrival === 'renamed' ? EVENT_LAG : QUIET) - asOf;
    if (wait > 0) this.#scanIn(wait);
    return wait <= 0;
  }

  #take(folder: string, name: string): void {
    const { outbox, record, root, slot } = this.options;
    const [, key = randomId(8), file = name] = CLAIMED.exec(name) ?? [];
    const short = [...file].slice(0, 50).join('');
    const claimed = join(folder, `.claimed-${key}-${short}`);
    const source = `nudge:${key}`;
    renameSync(join(folder, name), claimed);
    this.#arrivals.delete(name);
    try {
      const text = readTextFile(claimed, { maxBytes: MAX_MESSAGE_BYTES, refuseLinks: true });
      outbox.add({ kind: 'nudge', text, wakes: true, source });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const keptAt = join(exchangeFolder(root, 'nudges', slot, '.refused'), `${key}-${short}`);
      renameSync(claimed, keptAt);
      record('nudge.refused', { file, reason: `${file}: ${error.message.replace(`${claimed}: `, '')}`, keptAt });
      return;
    }
    if (!outbox.knows(source)) throw new UserError('nudges stay in the spool, because the state cannot be saved');
    rmSync(claimed, { force: true });
  }
}
