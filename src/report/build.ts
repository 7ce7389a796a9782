import { DAY } from '../common/duration.ts';
import { serverPaths } from '../common/server-paths.ts';
import { dial, greet } from '../protocol/dial.ts';
import type { JournalEvent } from '../protocol/events.ts';
import type { InboxItem } from '../protocol/inbox.ts';
import type { Status } from '../protocol/status.ts';
import { eventOf, journalFiles, latestEvents, splitJournalFile } from '../store/journal-reader.ts';
import { addCommits } from './commits.ts';
import type { Report } from './report.ts';
import { forEachTellingLine, sceneLines } from './skim.ts';
import { Tally } from './tally.ts';

/** How far before the report's start the journal is read, to know what each agent was doing by then. */
const LEAD_IN = DAY;

export interface Scope {
  /** With neither this nor `run`, the report covers the 24 hours up to the journal's last event. */
  since?: number;
  run?: string;
  agent?: string;
}

/** Reads the journal one file at a time, and asks only those servers that it leaves unfinished. */
export async function buildReport(
  root: string,
  { since, run, agent }: Scope,
  onProgress?: (done: string) => void,
): Promise<Report> {
  const wanted = (event: JournalEvent): boolean =>
    (!run || event.run === run) && (!agent || !event.agent || event.agent === agent);
  const from = since ?? startOf(root, run, agent);
  const tally = new Tally(from);
  const files = journalFiles(root, Math.max(0, run ? from : from - LEAD_IN));
  const first = new Date(Math.max(0, from)).toISOString();
  const take = (line: string): void => {
    const event = eventOf(line);
    if (event && wanted(event)) tally.add(event);
  };
  for (const [index, file] of files.entries()) {
    onProgress?.(`${index + 1}/${files.length}`);
    const { earlier, later } = splitJournalFile(file, first);
    for (const line of sceneLines(earlier)) take(line);
    forEachTellingLine(later, take);
  }
  let inbox: InboxItem[] | undefined;
  for (const id of new Set([...tally.unfinished(), ...(run ? [] : [undefined])])) {
    const live = await askServer(root, id);
    tally.settle(id, live?.status);
    if (id === undefined) inbox = live?.inbox;
  }
  const report = tally.finish(root, Date.now(), inbox);
  report.needs = report.needs.filter(({ who }) => !agent || who.split('@')[0] === agent);
  report.agents = report.agents.filter(({ name }) => !agent || name === agent);
  await addCommits(report);
  return report;
}

function startOf(root: string, run: string | undefined, agent: string | undefined): number {
  const [landmark] = latestEvents(root, 1, (event) =>
    run ? event.run === run && event.type === 'server.started' : agent ? event.agent === agent : Boolean(event.agent),
  );
  const at = Math.min(Date.parse(landmark?.at ?? '') || 0, Date.now());
  return run ? at : at - DAY;
}

async function askServer(root: string, run?: string): Promise<{ status: Status; inbox: InboxItem[] } | undefined> {
  // Agents can write to the journal, and a run's id becomes part of a path.
  if (run !== undefined && !/^\w{1,8}$/.test(run)) return undefined;
  const socket = await dial(serverPaths(root, run).socket);
  if (!socket) return undefined;
  const peer = await greet(socket);
  try {
    const status = await peer.call('status', null);
    return { status, inbox: status.inbox?.length ? (await peer.call('inbox', {})).items : [] };
  } finally {
    peer.close();
  }
}
