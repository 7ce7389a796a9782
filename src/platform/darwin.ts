import { statSync } from 'node:fs';
import { promisify } from 'node:util';
import { type LiveProcess, MARKER, type Platform } from './platform.ts';

const PS_ARGS = ['-axEww', '-o', 'pid=,ppid=,pgid=,tty=,stat=,command='];
const PS_OPTIONS = { encoding: 'utf8', maxBuffer: 256 * 1024 * 1024, timeout: 10_000 } as const;
const PS_ROW = /^ *(\d+) +(\d+) +(\d+) +(\S+) +([^Z\s]\S*) +(.*)$/gm;
const NO_TERMINAL = '??';
/** The text is an argument, so that AppleScript never reads it as code. */
const NOTIFY_SCRIPT = ['on run argv', 'display notification (item 1 of argv) with title "kickmux"', 'end run'];

/** Loaded late, because every quick command imports this file. */
const processes = (): typeof import('node:child_process') => process.getBuiltinModule('node:child_process');

/**
 * This `ps` gives no session id, and may hide the environment of the system's own programs. A terminal belongs to one
 * session, though, whose leader has `s` in its state.
 */
function readListing(listing: string): LiveProcess[] {
  const rows = [...listing.matchAll(PS_ROW)];
  const leaders = new Map(
    rows.flatMap(([, pid, , , tty, state]) =>
      tty !== NO_TERMINAL && state?.includes('s') ? [[tty, Number(pid)]] : [],
    ),
  );
  return rows.map(([, pid, parent, group, tty, , command = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    session: leaders.get(tty),
    marker: MARKER.exec(command)?.[1],
    // The environment follows the arguments.
    command: () => command.replace(/ \w+=.*/, '').trim(),
  }));
}

/** Files are told by their inodes, because lsof prints a name with its links resolved and its odd characters escaped. */
async function filesBeingWritten(paths: string[]): Promise<string[]> {
  // The PATH of cron lacks its folder.
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
  // It exits 1 if any of the files is not open. Each descriptor gets a line for its access and one for its inode.
  const { stdout } = await promisify(processes().execFile)('lsof', ['-Fai', '--', ...paths], {
    ...PS_OPTIONS,
    env,
  }).catch((failure) => failure);
  const inodes = [...`${stdout}`.matchAll(/^a[wu]\ni(\d+)$/gm)].map(([, inode]) => inode);
  return paths.filter((path) => inodes.includes(`${statSync(path, { bigint: true, throwIfNoEntry: false })?.ino}`));
}

export const darwin: Platform = {
  name: 'darwin',
  listProcesses: async () => readListing((await promisify(processes().execFile)('ps', PS_ARGS, PS_OPTIONS)).stdout),
  listProcessesNow: () => readListing(processes().execFileSync('ps', PS_ARGS, PS_OPTIONS)),
  filesBeingWritten,
  descriptorFile: () => undefined,
  // launchd collects every orphan.
  isZombie: () => false,
  reportsRenames: false,
  awakeTool: () => ['caffeinate', '-i', '-s', 'cat'],
  // pbcopy takes its input's encoding from the locale.
  clipboardTool: () => ['env', 'LC_ALL=en_US.UTF-8', 'pbcopy'],
  notificationTool: (text) => ['osascript', ...NOTIFY_SCRIPT.flatMap((line) => ['-e', line]), '--', text],
};
