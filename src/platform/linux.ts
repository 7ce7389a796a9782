import { constants, existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { type LiveProcess, MARKER, type Platform } from './platform.ts';

function readProc(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** The fields of `stat` after the program's name, which may itself hold spaces and brackets. */
function statFields(pid: number | string): string[] {
  const stat = readProc(pid, 'stat');
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

function listProcesses(): LiveProcess[] {
  return readdirSync('/proc').flatMap((pid) => {
    const [state, parent, group, session] = /^\d+$/.test(pid) ? statFields(pid) : [];
    if (!state || state === 'Z') return [];
    return {
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      session: Number(session),
      marker: MARKER.exec(readProc(pid, 'environ'))?.[1],
      command: () => readProc(pid, 'cmdline').replaceAll('\0', ' ').trim(),
    };
  });
}

async function filesBeingWritten(paths: string[]): Promise<string[]> {
  const found = new Set<string>();
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    for (const descriptor of await process
      .getBuiltinModule('node:fs/promises')
      .readdir(`/proc/${pid}/fd`)
      .catch(() => [])) {
      try {
        // The link's own mode says how the file was opened.
        const link = `/proc/${pid}/fd/${descriptor}`;
        const path = readlinkSync(link);
        if (paths.includes(path) && lstatSync(link).mode & constants.S_IWUSR) found.add(path);
      } catch {
        // It has been closed.
      }
    }
  }
  return [...found];
}

export const linux: Platform = {
  name: 'linux',
  listProcesses: async () => listProcesses(),
  listProcessesNow: listProcesses,
  filesBeingWritten,
  descriptorFile: (pid, descriptor) => `/proc/${pid}/fd/${descriptor}`,
  isZombie: (pid) => ['Z', ''].includes(statFields(pid)[0] ?? ''),
  reportsRenames: true,
  // A container may have the program, with no systemd for it to ask.
  awakeTool: (env) =>
    env.DBUS_SYSTEM_BUS_ADDRESS || existsSync('/run/systemd/system')
      ? ['systemd-inhibit', '--what=idle:sleep', '--who=kickmux', '--why=Agents are at work', 'cat']
      : undefined,
  clipboardTool: (env) =>
    env.WAYLAND_DISPLAY ? ['wl-copy'] : env.DISPLAY ? ['xclip', '-selection', 'clipboard'] : undefined,
  // The text is the summary, because a body is read as markup.
  notificationTool: (text, env) =>
    env.WAYLAND_DISPLAY || env.DISPLAY ? ['notify-send', '--app-name=kickmux', '--', text] : undefined,
};
