import { EventEmitter } from 'node:events';
import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { JournalEvent, Recorder } from '../protocol/events.ts';
import { JOURNAL_FILE_BYTES, journalFileName, journalFiles, journalFolder, latestEvents } from './journal-reader.ts';
import { appendRecord, removeRecord } from './records.ts';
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
    Object.assign(event, this.redactor.redactAll(details));
    try {
      appendRecord(this.root, 'journal', this.currentFile(event.at.slice(0, 10)), event);
    } catch {
      // A record is not worth stopping an agent for, and viewers still get the event.
    }
    if (this.recent.push(event) > RECENT_EVENTS) this.recent.shift();
    this.emit('event', event);
  };

  private currentFile(day: string): string {
    if (day !== this.day) [this.day, this.part] = [day, 0];
    for (; ; this.part++) {
      const name = journalFileName(day, this.part);
      const size = statSync(join(journalFolder(this.root), name), { throwIfNoEntry: false })?.size;
      if (size === undefined) this.prune();
      if ((size ?? 0) < JOURNAL_FILE_BYTES) return name;
    }
  }

  private prune(): void {
    let bytes = 0;
    for (const [age, file] of journalFiles(this.root).reverse().entries()) {
      bytes += statSync(file).size;
      if (age >= KEPT_FILES || bytes > KEPT_BYTES) removeRecord(this.root, 'journal', basename(file));
    }
  }
}
