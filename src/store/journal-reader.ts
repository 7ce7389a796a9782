import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { EXCHANGE } from '../common/exchange.ts';
import { parseJsonLines } from '../common/json-lines.ts';
import { readBytes } from '../common/text-file.ts';
import type { JournalEvent } from '../protocol/events.ts';
import { restoreRecords } from './records.ts';

export const JOURNAL_FILE_BYTES: number = 4 * 1024 * 1024;
const FILE_NAME = /^\d{4}-\d\d-\d\d\.\d{3,}\.v1\.jsonl$/;

/** One file for each UTC day and 4 MB. The names sort by time and carry the format's version. */
export function journalFileName(day: string, part: number): string {
  return `${day}.${String(part).padStart(3, '0')}.v1.jsonl`;
}

export function journalFolder(root: string): string {
  return join(root, EXCHANGE, 'journal');
}

/** Oldest first. With `since`, only the files that can hold events from then on. */
export function journalFiles(root: string, since: number = 0): string[] {
  restoreRecords(root);
  const folder = journalFolder(root);
  if (!existsSync(folder)) return [];
  const firstDay = new Date(since).toISOString().slice(0, 10);
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && FILE_NAME.test(entry.name))
    .map((entry) => join(folder, entry.name))
    .filter((file) => basename(file) >= firstDay)
    .sort();
}

/** The whole lines after byte `from`, and where the next read should start. */
export function readJournalFile(file: string, from: number = 0): { events: JournalEvent[]; end: number } {
  const bytes = readBytes(file, { maxBytes: 4 * JOURNAL_FILE_BYTES, refuseLinks: true });
  const end = bytes.lastIndexOf('\n') + 1;
  const rows = parseJsonLines<JournalEvent>(bytes.toString('utf8', from, end));
  return { events: rows.filter(({ at, type }) => typeof at === 'string' && typeof type === 'string'), end };
}

/** The last `count` events that pass the filter, oldest first. It reads only as far back as it must. */
export function latestEvents(
  root: string,
  count: number,
  wanted: (event: JournalEvent) => boolean = () => true,
): JournalEvent[] {
  let events: JournalEvent[] = [];
  for (const file of journalFiles(root).reverse()) {
    if (events.length >= count) break;
    events = readJournalFile(file).events.filter(wanted).concat(events);
  }
  return events.slice(Math.max(0, events.length - count));
}
