import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { EXCHANGE } from '../common/exchange.ts';
import { readBytes } from '../common/text-file.ts';
import type { JournalEvent } from '../protocol/events.ts';
import { restoreRecords } from './records.ts';

export const JOURNAL_FILE_BYTES: number = 4 * 1024 * 1024;
const VERSION = 1;
const FILE_NAME = /^\d{4}-\d\d-\d\d\.\d{3,}\.v(\d+)\.jsonl$/;
/** How kickmux begins each line, so that a time can be compared without parsing. */
const LINE_START = '{"at":"';
const TIME_LENGTH = '2027-01-05T18:00:00.000Z'.length;
const NEWLINE = 10;

/** One file for each UTC day and 4 MB. The names sort by time and carry the format's version. */
export function journalFileName(day: string, part: number): string {
  return `${day}.${String(part).padStart(3, '0')}.v${VERSION}.jsonl`;
}

export function journalFolder(root: string): string {
  return join(root, EXCHANGE, 'journal');
}

/** Oldest first. With `since`, only the files that can hold events from then on. */
export function journalFiles(root: string, since: number = 0): string[] {
  return filesOf(root, since, (version) => version === VERSION);
}

/** Says which file is left out because a newer kickmux wrote it, if one is. Such files are never changed or pruned. */
export function newerJournalNotice(root: string, since: number = 0): string | undefined {
  const [newer] = filesOf(root, since, (version) => version > VERSION);
  return newer && `${newer}: written by a newer kickmux, and left out; upgrade to read it`;
}

function filesOf(root: string, since: number, hasVersion: (version: number) => boolean): string[] {
  restoreRecords(root);
  const folder = journalFolder(root);
  if (!existsSync(folder)) return [];
  const firstDay = new Date(since).toISOString().slice(0, 10);
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.name >= firstDay && entry.isFile() && hasVersion(Number(FILE_NAME.exec(entry.name)?.[1])))
    .map((entry) => join(folder, entry.name))
    .sort();
}

/** The whole lines after byte `from`, and where the next read should start. No event in `earlier` is from `first` on. */
export function splitJournalFile(
  file: string,
  first: string,
  from: number = 0,
): { earlier: string; later: string; end: number } {
  const bytes = wholeLines(file);
  const text = bytes.toString('utf8', from);
  // A file holds the events of the day in its name.
  let split = basename(file) < first.slice(0, 10) ? text.length : 0;
  for (; text.startsWith(LINE_START, split); split = text.indexOf('\n', split) + 1) {
    const timeStart = split + LINE_START.length;
    if (text.slice(timeStart, timeStart + TIME_LENGTH) >= first) break;
  }
  return { earlier: text.slice(0, split), later: text.slice(split), end: bytes.length };
}

/** The last `count` events that pass the filter, oldest first. It reads only as far back as it must. */
export function latestEvents(
  root: string,
  count: number,
  wanted: (event: JournalEvent) => boolean = () => true,
): JournalEvent[] {
  const events: JournalEvent[] = [];
  for (const file of journalFiles(root).reverse()) {
    const bytes = wholeLines(file);
    for (let stop = bytes.length - 1; stop > 0 && events.length < count;) {
      const before = bytes.lastIndexOf(NEWLINE, stop - 1);
      const event = eventOf(bytes.toString('utf8', before + 1, stop));
      if (event && wanted(event)) events.push(event);
      stop = before;
    }
    if (events.length >= count) break;
  }
  return events.reverse();
}

function wholeLines(file: string): Buffer {
  const bytes = readBytes(file, { maxBytes: 4 * JOURNAL_FILE_BYTES, refuseLinks: true });
  return bytes.subarray(0, bytes.lastIndexOf(NEWLINE) + 1);
}

/** Undefined for a line torn by a crash or a full disk. */
export function eventOf(line: string): JournalEvent | undefined {
  try {
    const event: JournalEvent = JSON.parse(line);
    return typeof event.at === 'string' && typeof event.type === 'string' ? event : undefined;
  } catch {
    return undefined;
  }
}
