import { once } from 'node:events';
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { UsageError } from '../../common/errors.ts';
import type { JournalEvent } from '../../protocol/events.ts';
import {
  eventOf,
  journalFiles,
  latestEvents,
  newerJournalNotice,
  splitJournalFile,
} from '../../store/journal-reader.ts';
import { printEvents } from '../event-line.ts';
import { example, projectOf, sinceOption, warn } from '../helpers.ts';

const LINES_ON_A_TERMINAL = 200;
const LINES_BEFORE_FOLLOWING = 20;
/** Polling also works before the journal's folder exists, and on network file systems. */
const POLL_MS = 100;

interface LogOptions {
  follow?: boolean;
  lines?: number;
  since?: number;
  type?: string[];
  run?: string;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .argument('[agent]', "only this agent's events")
    .option('-f, --follow', 'keep printing new events')
    .option(
      '-n, --lines <count>',
      `only the last events, or "all" (default: ${LINES_BEFORE_FOLLOWING} with -f, ${LINES_ON_A_TERMINAL} on a terminal, else all)`,
      lineCount,
    )
    .option('--since <when>', 'only events since this duration ago, or this date', sinceOption)
    .option('--type <words>', 'only events with one of these, with commas, in their type or as their kind', wordList)
    .option('--run <id>', "only this headless run's events")
    .option('--json', 'print one JSON object a line')
    .action((agent: string | undefined, options: LogOptions) => showLog(projectOf(command).root, agent, options));
  example(command, 'kickmux log prover --type kick    # did the kick fire, and if not, why not?', 'kickmux log -f');
}

function lineCount(text: string): number {
  if (text === 'all') return Number.POSITIVE_INFINITY;
  if (!/^\d+$/.test(text)) throw new UsageError(`--lines takes a number or "all", not "${text}"`);
  return Number(text);
}

function wordList(text: string): string[] {
  return text.toLowerCase().match(/[^\s,]+/g) ?? [];
}

async function showLog(root: string, agent: string | undefined, options: LogOptions): Promise<void> {
  const { follow, since = 0, type, run, json } = options;
  const first = new Date(since).toISOString();
  const wanted = (event: JournalEvent): boolean =>
    event.at >= first &&
    (agent === undefined || event.agent === agent) &&
    (run === undefined || event.run === run) &&
    (type === undefined || type.some((word) => event.type.includes(word) || event.kind === word));
  const offsets = new Map<string, number>();
  const readOn = (file: string): JournalEvent[] => {
    const { later, end } = splitJournalFile(file, first, offsets.get(file));
    offsets.set(file, end);
    return (later.match(/[^\n]+/g) ?? [])
      .map(eventOf)
      .filter((event): event is JournalEvent => event !== undefined && wanted(event));
  };
  let shown = 0;
  const show = async (events: JournalEvent[]): Promise<void> => {
    shown += events.length;
    printEvents(events, json);
    if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
  };

  const notice = newerJournalNotice(root, since);
  if (notice) warn(notice);
  const files = journalFiles(root, since);
  const limit = limitOf(options);
  if (limit === Number.POSITIVE_INFINITY) {
    for (const file of files) await show(readOn(file));
  } else if (!follow && since === 0) {
    await show(latestEvents(root, limit, wanted));
  } else {
    let events: JournalEvent[] = [];
    for (const file of files.toReversed()) if (events.length <= limit) events = readOn(file).concat(events);
    await show(events.slice(Math.max(0, events.length - limit)));
  }
  if (shown === 0 && limit > 0 && !follow && !json)
    warn(journalFiles(root).length > 0 ? 'no event matches' : `nothing has happened in ${root} yet`);

  for (let current = files.at(-1) ?? ''; follow; await sleep(POLL_MS)) {
    for (const file of journalFiles(root, since).filter((name) => name >= current)) {
      if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > (offsets.get(file) ?? 0)) await show(readOn(file));
      current = file;
    }
  }
}

function limitOf({ lines, since, follow }: LogOptions): number {
  if (lines !== undefined || since !== undefined) return lines ?? Number.POSITIVE_INFINITY;
  if (follow) return LINES_BEFORE_FOLLOWING;
  return process.stdout.isTTY ? LINES_ON_A_TERMINAL : Number.POSITIVE_INFINITY;
}
