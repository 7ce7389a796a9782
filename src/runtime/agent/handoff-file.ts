import { lstatSync, renameSync, rmSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { everySecond } from '../../common/beat.ts';
import { SECOND } from '../../common/duration.ts';
import { errorMessage } from '../../common/errors.ts';
import { exchangeFolder, placeFile } from '../../common/exchange.ts';
import { readFrontmatter } from '../../common/frontmatter.ts';
import { randomId } from '../../common/ids.ts';
import { readBytes } from '../../common/text-file.ts';
import { foldKey, parseFlag } from '../../config/values.ts';
import type { Effect } from '../../core/agent/effects.ts';
import { isOwnShell } from '../../core/agent/own-shell.ts';
import type { AgentSpec, Workplace } from '../../core/agent/state.ts';
import { MAX_MESSAGE_BYTES } from '../../protocol/requests.ts';
import { placeRecord } from '../../store/records.ts';
import type { AgentRunner } from './runner.ts';

/** A file that has stood unchanged for this long is taken as whole. */
const SETTLE_TIME = SECOND;
const FLAG_LINE = /^[ \t>*_`#-]*auto[ _-]?mode[*_`]*[ \t]*[:=：][ \t*_`"']*(\w+)/im;

/** The handoff's `automode:` flag, from its frontmatter or from a line of its own outside code. */
function automodeFlag(text: string): boolean | undefined {
  const { data, body } = readFrontmatter(text);
  const written = Object.entries(data).find(([key]) => foldKey(key) === 'automode')?.[1];
  return parseFlag(String(written ?? FLAG_LINE.exec(body.replace(/^(```|~~~)[\s\S]*?^\1/gm, ''))?.[1]));
}

/** The file that the config names for an agent's handoff, if it names one. */
export function namedHandoffFile({ config, cwd }: AgentSpec & Workplace): string | undefined {
  return config.handoff.file && resolve(cwd, config.handoff.file);
}

/** Notices when an agent has written its handoff. Every version is archived at once, so overwriting loses none. */
export class HandoffFile {
  readonly path: string;
  readonly close: () => void;
  readonly #runner: AgentRunner;
  #changing: { signature: string; since: number } | undefined;

  constructor(runner: AgentRunner) {
    this.#runner = runner;
    const { state, services } = runner;
    this.path = namedHandoffFile(state) ?? join(exchangeFolder(services.root, 'handoff'), `${state.slot}.md`);
    // A watcher would read the whole folder of archives at each change, once for every agent.
    let last = this.#signature();
    this.close = everySecond(() => {
      const before = last;
      last = this.#signature();
      if (last !== before) runner.wake();
    });
  }

  /** When a file that is being written will count as whole. */
  get settlesAt(): number | undefined {
    return this.#changing && this.#changing.since + SETTLE_TIME;
  }

  look(): void {
    const signature = this.#unseenSignature();
    const now = this.#runner.services.clock.now();
    if (signature === undefined) this.#changing = undefined;
    else if (signature !== this.#changing?.signature) this.#changing = { signature, since: now };
    else if (now >= this.#changing.since + SETTLE_TIME) this.takeNow();
  }

  /** Accepts a new version of the file without waiting for it to settle. */
  takeNow(): void {
    const signature = this.#unseenSignature();
    this.#changing = undefined;
    if (signature === undefined) return;
    const { text, refusal } = this.#read();
    if (refusal === undefined) this.#accept(text, 'the agent wrote the file', signature);
    else this.#runner.dispatch({ type: 'handoffFileSeen', signature, refusal: `${refusal}${this.#keep(text)}` });
  }

  /** Takes a handoff that did not come as a file. */
  write(text: string, reason: string): void {
    const earlier = this.#unseenSignature() && this.#read();
    if (earlier) this.#keep(earlier.text);
    try {
      placeFile(this.path, text);
    } catch {
      // The text is in the agent's state, which is what the successor gets.
    }
    this.#changing = undefined;
    this.#accept(text, reason, this.#signature());
  }

  /** Archives a version that is not to count, such as an earlier run's. Gives its signature, and whether it is whole. */
  archiveUnseen(): { signature: string | undefined; isWhole: boolean } {
    const unseen = this.#unseenSignature() && this.#read();
    if (unseen) this.#keep(unseen.text);
    this.#changing = undefined;
    return { signature: this.#signature(), isWhole: Boolean(unseen && !unseen.refusal) };
  }

  /** Archives a used handoff with its addenda, and removes its file unless something newer has been written over it. */
  file({ archive, parts, remove }: Effect & { type: 'fileHandoff' }): void {
    if (archive === this.path) return;
    if (parts.length > 1)
      this.#archive(parts.map((part) => part.trimEnd()).join('\n\n## Addendum\n\n'), basename(archive));
    if (remove && this.#unseenSignature() === undefined) rmSync(this.path, { force: true });
  }

  #accept(text: string, reason: string, signature: string | undefined): void {
    const handoff = { text, reason, archive: this.#archive(text), automode: automodeFlag(text) };
    this.#runner.dispatch({ type: 'handoffFileSeen', signature, handoff });
  }

  /** Keeps a version that is not used. One that cannot be read is moved whole. Gives the words that say where. */
  #keep(text: string): string {
    if (/[^\s-]/.test(text.replace(FLAG_LINE, ''))) return `; it is kept as ${this.#archive(text)}`;
    try {
      const stats = lstatSync(this.path);
      if (!stats.isFile() || stats.size <= MAX_MESSAGE_BYTES) return '';
      const file = join(exchangeFolder(this.#runner.services.root, 'handoff'), this.#archiveName());
      renameSync(this.path, file);
      return `; it is kept as ${file}`;
    } catch {
      return '';
    }
  }

  #archiveName(): string {
    return `${this.#runner.state.slot}.${new Date().toISOString().slice(0, 19).replaceAll(':', '')}.${randomId(2)}.md`;
  }

  /** On a full disk, the handoff file itself has to serve. */
  #archive(text: string, name: string = this.#archiveName()): string {
    try {
      return placeRecord(this.#runner.services.root, 'handoff', name, text);
    } catch {
      return this.path;
    }
  }

  #read(): { text: string; refusal?: string } {
    try {
      // A byte that is not UTF-8, as from a log that was cut, must not cost the whole handoff.
      const bytes = readBytes(this.path, { maxBytes: MAX_MESSAGE_BYTES, refuseLinks: true });
      const text = new TextDecoder().decode(bytes).replaceAll('\0', '').replace(/\r\n?/g, '\n');
      const { body, error } = readFrontmatter(text);
      const isWhole = body.replace(FLAG_LINE, '').trim() && !error?.message.includes('no closing');
      return { text, refusal: isWhole ? undefined : `${this.path} is unfinished` };
    } catch (error) {
      return { text: '', refusal: errorMessage(error) };
    }
  }

  #unseenSignature(): string | undefined {
    // Any agent could write the file, and so restart the shell.
    if (isOwnShell(this.#runner.state)) return undefined;
    const signature = this.#signature();
    return signature === this.#runner.state.handoffSeen ? undefined : signature;
  }

  #signature(): string | undefined {
    try {
      const stats = lstatSync(this.path, { throwIfNoEntry: false });
      return stats && `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
    } catch {
      return undefined;
    }
  }
}
