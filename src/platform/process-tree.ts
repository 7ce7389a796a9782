import { setTimeout as sleep } from 'node:timers/promises';
import { platform } from './current.ts';
import type { LiveProcess, Platform } from './platform.ts';

export { MARKER_VARIABLE } from './platform.ts';

/** Long enough for a CLI to save its conversation, short enough that `down` feels immediate. */
const GRACE_MS = 2000;
const GIVE_UP_MS = 5000;
const POLL_MS = 25;

export interface ProcessTree {
  marker: string;
  /** The session leader, to find children that cleared their environment. Only for a process of this server. */
  leader?: number;
}

/** Ends a launch's processes, politely first, and no others. */
export async function endProcesses(tree: ProcessTree, system: Platform = platform): Promise<void> {
  const startedAt = performance.now();
  const asked = new Set<number>();
  for (
    let members = membersOf(tree, await nextListing(system), asked);
    members.length > 0;
    members = membersOf(tree, await nextListing(system), asked)
  ) {
    const waited = performance.now() - startedAt;
    if (waited > GIVE_UP_MS) return;
    for (const pid of members) {
      // Interactive shells ignore SIGTERM, and `nohup` ignores SIGHUP.
      if (waited > GRACE_MS) signal(pid, 'SIGKILL');
      else if (!asked.has(pid)) signal(pid, 'SIGHUP', 'SIGTERM');
      asked.add(pid);
    }
    await sleep(POLL_MS);
  }
}

/** The command lines of the tree's innermost processes: the work that it has running. */
export function runningCommands(tree: ProcessTree, system: Platform = platform): string[] {
  const listing = system.listProcessesNow();
  const members = new Set(membersOf(tree, listing, new Set()));
  for (const { parent } of listing) members.delete(parent);
  return listing.filter(({ pid }) => members.has(pid) && pid !== tree.leader).map(({ command }) => command());
}

/** The pids of what the tree has left running outside its leader, as with `nohup` or `&`. */
export async function detachedProcesses(tree: ProcessTree, system: Platform = platform): Promise<number[]> {
  const listing = await nextListing(system);
  const attached = new Set([tree.leader]);
  for (let count = -1; count !== attached.size;) {
    count = attached.size;
    for (const { pid, parent } of listing) if (attached.has(parent)) attached.add(pid);
  }
  return membersOf(tree, listing, new Set()).filter((pid) => !attached.has(pid));
}

function signal(pid: number, ...signals: NodeJS.Signals[]): void {
  try {
    for (const name of signals) process.kill(pid, name);
  } catch {
    // It ended by itself.
  }
}

function membersOf({ marker, leader }: ProcessTree, listing: LiveProcess[], known: Set<number>): number[] {
  const members = new Set<number>();
  // What this process was started among is never the launch's, even if an agent started it.
  const own = listing.find(({ pid }) => pid === process.pid);
  const leads = (pid: number | undefined): boolean =>
    pid !== undefined && pid !== own?.group && pid !== own?.session && (pid === leader || members.has(pid));
  const belongs = (candidate: LiveProcess): boolean =>
    candidate.marker === marker ||
    known.has(candidate.pid) ||
    candidate.pid === leader ||
    members.has(candidate.parent) ||
    leads(candidate.group) ||
    leads(candidate.session);
  for (let count = -1; count !== members.size;) {
    count = members.size;
    for (const candidate of listing)
      if (candidate.pid !== process.pid && belongs(candidate)) members.add(candidate.pid);
  }
  return [...members];
}

let pendingListing: Promise<LiveProcess[]> | undefined;

/** Trees that end at the same time share one listing. */
function nextListing(system: Platform): Promise<LiveProcess[]> {
  pendingListing ??= sleep(0).then(() => {
    pendingListing = undefined;
    return system.listProcesses();
  });
  return pendingListing;
}
