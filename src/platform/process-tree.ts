import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Every process that kickmux starts carries this variable, and its children inherit it even through `setsid`. */
export const MARKER_VARIABLE: string = 'KICKMUX_LAUNCH';

/** Long enough for a CLI to save its conversation, short enough that `down` feels immediate. */
const GRACE_MS = 2000;
const GIVE_UP_MS = 5000;
const POLL_MS = 25;
const MARKER = new RegExp(`(?:^|[\\0 ])${MARKER_VARIABLE}=([\\w-]+)`);

interface LiveProcess {
  pid: number;
  parent: number;
  session: number | undefined;
  marker: string | undefined;
  command(): string;
}

export interface ProcessTree {
  marker: string;
  /** The session leader, to find children that cleared their environment. Only for a process of this server. */
  leader?: number;
}

/** Ends a launch's processes, politely first, and no others. */
export async function endProcesses(tree: ProcessTree): Promise<void> {
  const startedAt = performance.now();
  const asked = new Set<number>();
  for (
    let members = membersOf(tree, await nextListing(), asked);
    members.length > 0;
    members = membersOf(tree, await nextListing(), asked)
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
export function runningCommands(tree: ProcessTree): string[] {
  const listing = listProcesses();
  const members = new Set(membersOf(tree, listing, new Set()));
  for (const { parent } of listing) members.delete(parent);
  return listing.filter(({ pid }) => members.has(pid) && pid !== tree.leader).map(({ command }) => command());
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
  const belongs = (candidate: LiveProcess): boolean =>
    candidate.marker === marker ||
    known.has(candidate.pid) ||
    members.has(candidate.parent) ||
    (leader !== undefined && (candidate.pid === leader || candidate.session === leader));
  for (let count = -1; count !== members.size; ) {
    count = members.size;
    for (const candidate of listing)
      if (candidate.pid !== process.pid && belongs(candidate)) members.add(candidate.pid);
  }
  return [...members];
}

let pendingListing: Promise<LiveProcess[]> | undefined;

/** Trees that end at the same time share one listing. */
function nextListing(): Promise<LiveProcess[]> {
  pendingListing ??= sleep(0).then(() => {
    pendingListing = undefined;
    return listProcesses();
  });
  return pendingListing;
}

function listProcesses(): LiveProcess[] {
  return process.platform === 'linux' ? listFromProc() : listFromPs();
}

function listFromProc(): LiveProcess[] {
  const read = (pid: string, file: string): string => {
    try {
      return readFileSync(`/proc/${pid}/${file}`, 'utf8');
    } catch {
      return '';
    }
  };
  return readdirSync('/proc').flatMap((pid) => {
    const stat = /^\d+$/.test(pid) ? read(pid, 'stat') : '';
    const [state, parent, , session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (!state || state === 'Z') return [];
    return {
      pid: Number(pid),
      parent: Number(parent),
      session: Number(session),
      marker: MARKER.exec(read(pid, 'environ'))?.[1],
      command: () => read(pid, 'cmdline').replaceAll('\0', ' ').trim(),
    };
  });
}

function listFromPs(): LiveProcess[] {
  const listing = execFileSync('ps', ['-axEww', '-o', 'pid=,ppid=,stat=,command='], {
    encoding: 'utf8',
    maxBuffer: 256 * 1024 * 1024,
  });
  return [...listing.matchAll(/^\s*(\d+)\s+(\d+)\s+[^Z\s]\S*(.*)$/gm)].map(([, pid, parent, command = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    session: undefined,
    marker: MARKER.exec(command)?.[1],
    // ps prints the environment after the arguments.
    command: () => command.replace(/ \w+=.*/, '').trim(),
  }));
}
