import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { stringify } from 'yaml';
import { CLI, type scratch } from '../../support/scratch.ts';

type Project = ReturnType<typeof scratch>;

/** How to run one multiplexer, as command lines. The first of its panes is the one on the screen. */
export interface Contender {
  name: string;
  /** The names of its own processes, as opposed to those in its panes. */
  processNames: RegExp;
  prepare(project: Project, panes: string[][]): { start: string[][]; attach: string[]; stop: string[] };
}

function findProgram(name: string) {
  const folders = [process.env.KICKMUX_BENCH_PEERS, ...(process.env.PATH ?? '').split(delimiter)];
  return folders.flatMap((folder) => (folder ? join(folder, name) : [])).find(existsSync);
}

const version = (program: string, flag: string) => spawnSync(program, [flag], { encoding: 'utf8' }).stdout.trim();

export const kickmux: Contender = {
  name: 'kickmux',
  processNames: /^(node.*|sh|kickmux.*)$/,
  prepare(project, panes) {
    // With an agent's profile, reading the screen for its state is part of the cost.
    const agents = Object.fromEntries(panes.map((command, index) => [`a${index}`, { command, profile: 'claude' }]));
    project.write('kickmux.yaml', stringify({ agents }));
    const cli = [process.execPath, CLI];
    return { start: [[...cli, 'up']], attach: cli, stop: [...cli, 'down'] };
  },
};

const tmux = (program: string): Contender => ({
  name: version(program, '-V'),
  processNames: /^tmux/,
  prepare(project, [first = [], ...others]) {
    project.write('tmux.conf', 'set -g history-limit 1000\n');
    const cli = [program, '-S', join(project.base, 'tmux'), '-f', project.path('tmux.conf')];
    return {
      start: [
        [...cli, 'new-session', '-d', '-x', '160', '-y', '47', ...first],
        ...others.map((command) => [...cli, 'new-window', '-d', ...command]),
      ],
      attach: [...cli, 'attach'],
      stop: [...cli, 'kill-server'],
    };
  },
});

/** Without its plugin bars, which makes it lighter than it is by default. */
const zellij = (program: string): Contender => ({
  name: version(program, '--version'),
  processNames: /^zellij/,
  prepare(project, panes) {
    const quoted = (words: string[]) => words.map((word) => JSON.stringify(word)).join(' ');
    const tabs = panes.map(
      ([command = '', ...args], index) =>
        `tab focus=${index === 0} {\npane command=${quoted([command])} {\nargs ${quoted(args)}\n}\n}`,
    );
    project.write('layout.kdl', `layout {\n${tabs.join('\n')}\n}\n`);
    const settings = ['show_startup_tips false', 'show_release_notes false', 'session_serialization false'];
    project.write('config.kdl', [...settings, 'scroll_buffer_size 1000', ''].join('\n'));
    project.env.ZELLIJ_SOCKET_DIR = project.base;
    project.env.TMPDIR = project.base;
    const cli = [program, '--config', project.path('config.kdl'), '--layout', project.path('layout.kdl')];
    return { start: [], attach: [...cli, 'attach', '--create', 'bench'], stop: [program, 'kill-session', 'bench'] };
  },
});

/** tmux and zellij, where they are on the PATH or in the folder that KICKMUX_BENCH_PEERS names. */
export function peers() {
  const [tmuxProgram, zellijProgram] = ['tmux', 'zellij'].map(findProgram);
  return { tmux: tmuxProgram && tmux(tmuxProgram), zellij: zellijProgram && zellij(zellijProgram) };
}
