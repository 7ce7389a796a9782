import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { EXCHANGE } from '../common/exchange.ts';
import { readBytes } from '../common/text-file.ts';
import type { JournalEvent } from '../protocol/events.ts';
import { restoreRecords } from './records.ts';

export const JOURNAL_FILE_BYTES: number = 4 * 1024 * 1024;
const VERSION = 1;
const FILE_NAME = /^\d{4}-\d\d-\d\d\.\d{3,}\.v(\d+)\.jsonl$/;
/** How kickmux begins each line: the time stands at a fixed place, and the type follows it. */
const TIME_START = '{"at":"'.length;
const TIME_END = TIME_START + '2027-01-05T18:00:00.000Z'.length;
const BEFORE_TYPE = '","type":"';
const TYPE_START = TIME_END + BEFORE_TYPE.length;
const SOURCE = /","agent":"[^"]*"(?:,"run":"\w*")?/y;

/**
 * Judges a line by its time and type alone, which spares the parsing of most of a long journal. Of the lines in a row
 * that get `latest`, only each agent's last is wanted.
 */
export type Glance = (at: string, type: string) => boolean | 'latest';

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
    .filter((entry) => entry.isFile() && hasVersion(Number(FILE_NAME.exec(entry.name)?.[1])))
    .map((entry) => join(folder, entry.name))
    .filter((file) => basename(file) >= firstDay)
    .sort();
}

/** The whole lines after byte `from`, and where the next read should start. What fails `glance` may be left out. */
export function readJournalFile(
  file: string,
  from: number = 0,
  glance?: Glance,
): { events: JournalEvent[]; end: number } {
  const { text, end } = wholeLines(file, from);
  const events: JournalEvent[] = [];
  const latest = new Map<string, string>();
  const take = (line: string): void => {
    const event = eventOf(line);
    if (event) events.push(event);
  };
  const takeLatest = (): void => {
    for (const line of latest.values()) take(line);
    latest.clear();
  };
  for (let start = 0, stop = text.indexOf('\n'); stop >= 0; start = stop + 1, stop = text.indexOf('\n', start)) {
    const typeEnd =
      glance && text.startsWith(BEFORE_TYPE, start + TIME_END) ? text.indexOf('"', start + TYPE_START) : -1;
    const verdict =
      typeEnd < 0 ||
      glance?.(text.slice(start + TIME_START, start + TIME_END), text.slice(start + TYPE_START, typeEnd));
    if (verdict === 'latest') {
      SOURCE.lastIndex = typeEnd;
      latest.set(SOURCE.exec(text)?.[0] ?? '', text.slice(start, stop));
    } else if (verdict) {
      if (latest.size > 0) takeLatest();
      take(text.slice(start, stop));
    }
  }
  takeLatest();
  return { events, end };
}

/** The last `count` events that pass the filter, oldest first. It reads only as far back as it must. */
export function latestEvents(
  root: string,
  count: number,
  wanted: (event: JournalEvent) => boolean = () => true,
): JournalEvent[] {
  const events: JournalEvent[] = [];
  for (const file of journalFiles(root).reverse()) {
    const { text } = wholeLines(file, 0);
    for (let stop = text.length - 1; stop > 0 && events.length < count; ) {
      const before = text.lastIndexOf('\n', stop - 1);
      const event = eventOf(text.slice(before + 1, stop));
      if (event && wanted(event)) events.push(event);
      stop = before;
    }
    if (events.length >= count) break;
  }
  return events.reverse();
}

function wholeLines(file: string, from: number): { text: string; end: number } {
  const bytes = readBytes(file, { maxBytes: 4 * JOURNAL_FILE_BYTES, refuseLinks: true });
  const end = bytes.lastIndexOf('\n') + 1;
  return { text: bytes.toString('utf8', from, end), end };
}

/** Undefined for a line torn by a crash or a full disk. */
function eventOf(line: string): JournalEvent | undefined {
  try {
    const event: JournalEvent = JSON.parse(line);
    return typeof event.at === 'string' && typeof event.type === 'string' ? event : undefined;
  } catch {
    return undefined;
  }
}
