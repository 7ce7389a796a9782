import { EventEmitter } from 'node:events';
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { appendJsonLine, exchangeFolder } from '../common/exchange.ts';
import type { JournalEvent, Recorder } from '../protocol/events.ts';
import { JOURNAL_FILE_BYTES, journalFileName, journalFiles, latestEvents } from './journal-reader.ts';
import { Redactor } from './redact.ts';

const KEPT_FILES = 120;
const KEPT_BYTES = 256 * 1024 * 1024;
const RECENT_EVENTS = 500;

/** The record of every decision. Servers and runs of one project append to the same files. */
export class Journal extends EventEmitter<{ event: [JournalEvent] }> {
  readonly redactor: Redactor = new Redactor();
  readonly recent: JournalEvent[];
  private day = '';
  private part = 0;
  private readonly root: string;
  private readonly run: string | undefined;

  constructor(root: string, run?: string) {
    super();
    this.root = root;
    this.run = run;
    this.setMaxListeners(0);
    this.recent = run ? [] : latestEvents(root, RECENT_EVENTS, (event) => !event.run);
  }

  readonly record: Recorder = (type, details = {}) => {
    const event: JournalEvent = { at: new Date().toISOString(), type, agent: details.agent, run: this.run };
    for (const [key, value] of Object.entries(details))
      event[key] = typeof value === 'string' ? this.redactor.redact(value) : value;
    try {
      appendJsonLine(this.currentFile(event.at.slice(0, 10)), event);
    } catch {
      // A record is not worth stopping an agent for, and viewers still get the event.
    }
    if (this.recent.push(event) > RECENT_EVENTS) this.recent.shift();
    this.emit('event', event);
  };

  private currentFile(day: string): string {
    const folder = exchangeFolder(this.root, 'journal');
    if (day !== this.day) [this.day, this.part] = [day, 0];
    for (; ; this.part++) {
      const file = join(folder, journalFileName(day, this.part));
      const size = statSync(file, { throwIfNoEntry: false })?.size;
      if (size === undefined) this.prune();
      if ((size ?? 0) < JOURNAL_FILE_BYTES) return file;
    }
  }

  private prune(): void {
    let bytes = 0;
    for (const [age, file] of journalFiles(this.root).reverse().entries()) {
      bytes += statSync(file).size;
      if (age >= KEPT_FILES || bytes > KEPT_BYTES) rmSync(file, { force: true });
    }
  }
}
