import { lstatSync, rmSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import { SECOND } from '../../common/duration.ts';
import { errorMessage } from '../../common/errors.ts';
import { exchangeFolder, placeFile } from '../../common/exchange.ts';
import { readFrontmatter } from '../../common/frontmatter.ts';
import { randomId } from '../../common/ids.ts';
import { readTextFile } from '../../common/text-file.ts';
import { foldKey, parseFlag } from '../../config/values.ts';
import { MAX_MESSAGE_BYTES } from '../../protocol/requests.ts';
import type { Agent } from './agent.ts';

/** A file that has stood unchanged for this long is taken as whole. */
const SETTLE_TIME = SECOND;
const FLAG_LINE = /^[ \t>*_`#-]*auto[ _-]?mode[*_`]*[ \t]*[:=：][ \t*_`"']*(\w+)/im;

/** The handoff's `automode:` flag, from its frontmatter or from a line of its own outside code. */
export function automodeFlag(text: string): boolean | undefined {
  const { data, body } = readFrontmatter(text);
  const written = Object.entries(data).find(([key]) => foldKey(key) === 'automode')?.[1];
  return parseFlag(String(written ?? FLAG_LINE.exec(body.replace(/^(```|~~~)[\s\S]*?^\1/gm, ''))?.[1]));
}

/** Notices when an agent has written its handoff. Every version is archived at once, so overwriting loses none. */
export class HandoffFile {
  readonly path: string;
  private readonly watcher: FSWatcher;
  private changing: { signature: string; since: number } | undefined;
  private readonly agent: Agent;

  constructor(agent: Agent) {
    this.agent = agent;
    const { config, cwd, slot } = agent.saved;
    const folder = exchangeFolder(agent.services.root, 'handoff');
    this.path = config.handoff.file ? resolve(cwd, config.handoff.file) : join(folder, `${slot}.md`);
    // Without the watcher, the file is still looked at whenever the agent's state changes.
    this.watcher = watch(this.path, { ignoreInitial: true })
      .on('all', agent.wake)
      .on('error', () => {});
  }

  /** When a file that is being written will count as whole. */
  get settlesAt(): number | undefined {
    return this.changing && this.changing.since + SETTLE_TIME;
  }

  /** Sets aside what an earlier run left, so that it never counts as this context's. True if there was one. */
  setAsideEarlier(): boolean {
    this.agent.saved.handoffSeen = this.signature();
    const text = this.agent.saved.handoffSeen && this.read();
    if (text) this.archive(text);
    return Boolean(text);
  }

  look(now: number): void {
    const signature = this.signature();
    if (signature === undefined || signature === this.agent.saved.handoffSeen) this.changing = undefined;
    else if (signature !== this.changing?.signature) this.changing = { signature, since: now };
    else if (now >= this.changing.since + SETTLE_TIME) this.takeNow(now);
  }

  /** Accepts a new version of the file without waiting for it to settle. */
  takeNow(now: number): void {
    const signature = this.signature();
    this.changing = undefined;
    if (signature === undefined || signature === this.agent.saved.handoffSeen) return;
    this.agent.saved.handoffSeen = signature;
    const text = this.read();
    if (text) this.accept(text, now, 'the agent wrote the file');
  }

  /** Takes a handoff that did not come as a file. */
  write(text: string, now: number, reason: string): void {
    this.keepUnread();
    try {
      placeFile(this.path, text);
      this.agent.saved.handoffSeen = this.signature();
    } catch {
      // The text is in the agent's state, which is what the successor gets.
    }
    this.accept(text, now, reason);
  }

  archiveAddenda(): void {
    const { handoff } = this.agent.saved.context;
    if (handoff?.addenda.length)
      this.archive([handoff.text.trimEnd(), ...handoff.addenda].join('\n\n## Addendum\n\n'), basename(handoff.archive));
  }

  /** Removes a used handoff, unless something newer has been written over it. */
  remove(): void {
    if (this.signature() === this.agent.saved.handoffSeen) rmSync(this.path, { force: true });
  }

  /** Archives a version that there was no time to read, and keeps it from counting for the next context. */
  keepUnread(): void {
    if (this.signature() !== this.agent.saved.handoffSeen) this.setAsideEarlier();
  }

  close(): Promise<void> {
    return this.watcher.close();
  }

  private accept(text: string, now: number, reason: string): void {
    const { context } = this.agent.saved;
    const archive = this.archive(text);
    context.handoff = { text, writtenAt: now, archive, addenda: context.handoff?.addenda ?? [] };
    this.agent.save();
    this.agent.record('handoff.written', {
      reason,
      automode: automodeFlag(text) ?? this.agent.automode,
      file: archive,
    });
  }

  private archiveName(): string {
    return `${this.agent.saved.slot}.${new Date().toISOString().slice(0, 19).replaceAll(':', '')}.${randomId(2)}.md`;
  }

  /** On a full disk, the handoff file itself has to serve. */
  private archive(text: string, name: string = this.archiveName()): string {
    try {
      const file = join(exchangeFolder(this.agent.services.root, 'handoff'), name);
      placeFile(file, text);
      return file;
    } catch {
      return this.path;
    }
  }

  private read(): string | undefined {
    let reason: string;
    try {
      const text = readTextFile(this.path, { maxBytes: MAX_MESSAGE_BYTES, refuseLinks: true });
      const { body, error } = readFrontmatter(text);
      if (body.replace(FLAG_LINE, '').trim() && !error?.message.includes('no closing')) return text;
      reason = `${this.path} is unfinished`;
    } catch (error) {
      reason = errorMessage(error);
    }
    this.agent.record('handoff.skipped', { reason });
    return undefined;
  }

  private signature(): string | undefined {
    try {
      const { ino, size, mtimeMs } = lstatSync(this.path);
      return `${ino} ${size} ${mtimeMs}`;
    } catch {
      return undefined;
    }
  }
}
