import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, existsSync, openSync, readdirSync, readFileSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type IPty, spawn as spawnPty } from 'node-pty';
import { atEnd } from '../../support/cleanup.ts';
import { scratch } from '../../support/scratch.ts';
import type { Contender } from './contenders.ts';

const SIZE = { cols: 160, rows: 48 };
const PATIENCE_MS = 120_000;

let markers = 0;
/** A character of one column that has not been on the screen lately (Canadian syllabics). */
const nextMarker = () => String.fromCodePoint(0x1401 + (markers++ % 600));

function readProcess(pid: string, file: string) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** A multiplexer as a black box: its panes run `cat`, and their output is written straight to their terminals. */
export async function startSession(contender: Contender, paneCount: number) {
  const project = scratch();
  const ttyFiles = Array.from({ length: paneCount }, (_, index) => project.path(`../tty${index}`));
  const panes = ttyFiles.map((file) => ['sh', '-c', `tty > ${file}.new; mv ${file}.new ${file}; exec cat`]);
  const commands = contender.prepare(project, panes);
  const options = { cwd: project.root, env: { ...project.env, BENCH_SESSION: project.base } };
  const run = ([program = '', ...args]: string[]) => spawnSync(program, args, { ...options, stdio: 'ignore' }).status;

  let outer: IPty & { fd: number };
  let watcher: ((data: string) => void) | undefined;
  const attach = () => {
    const [program = '', ...args] = commands.attach;
    outer = spawnPty(program, args, { ...options, ...SIZE }) as typeof outer;
    outer.onData((data) => watcher?.(data));
  };
  const detach = () =>
    new Promise((resolve) => {
      outer.onExit(resolve);
      outer.kill('SIGTERM');
    });
  /** Milliseconds from `act` until the marker reaches the outer terminal. */
  const timeUntil = (marker: string, act: () => void) =>
    new Promise<number>((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`${contender.name} never showed the marker`)), PATIENCE_MS);
      const start = performance.now();
      watcher = (data) => {
        if (!data.includes(marker)) return;
        resolve(performance.now() - start);
        watcher = undefined;
        clearTimeout(timer);
      };
      act();
    });

  for (const command of commands.start) if (run(command) !== 0) throw new Error(`failed: ${command.join(' ')}`);
  attach();
  const stop = () => {
    run(commands.stop);
    outer.kill('SIGKILL');
  };
  atEnd(stop);
  for (const giveUpAt = Date.now() + PATIENCE_MS; !ttyFiles.every(existsSync); await sleep(50)) {
    if (Date.now() > giveUpAt) throw new Error(`${contender.name} did not start its panes`);
  }
  const ttys = ttyFiles.map((file) =>
    openSync(readFileSync(file, 'utf8').trim(), constants.O_WRONLY | constants.O_NOCTTY),
  );
  atEnd(() => ttys.map((tty) => closeSync(tty)));
  const print = (pane: number, text: string) => writeSync(ttys[pane] as number, text);
  const inPane = (pane: number, program: string, args: string[]) =>
    spawn(program, args, { stdio: ['ignore', ttys[pane], 'ignore'] });
  /** Clears the visible pane, and returns the marker that it then shows. */
  const clear = async () => {
    const marker = nextMarker();
    await timeUntil(marker, () => print(0, `\x1b[H\x1b[2J${marker}\n`));
    return marker;
  };
  await clear();

  const ownProcesses = () =>
    readdirSync('/proc').filter(
      (pid) =>
        /^\d+$/.test(pid) &&
        contender.processNames.test(readProcess(pid, 'comm').trim()) &&
        readProcess(pid, 'environ').includes(`BENCH_SESSION=${project.base}\0`),
    );
  const total = (values: number[]) => values.reduce((sum, value) => sum + value, 0);

  return {
    name: contender.name,
    project,
    paneCount,
    ownProcesses,
    run,
    stop,
    print,
    clear,
    echoMs: () => {
      const marker = nextMarker();
      return timeUntil(marker, () => writeSync(outer.fd, marker));
    },
    /** Throws away the line that `cat` has been collecting. */
    eraseLine: () => writeSync(outer.fd, '\x15'),
    floodMs: (file: string) => {
      const marker = nextMarker();
      return timeUntil(marker, () => inPane(0, 'sh', ['-c', `cat "$0"; printf '\\n${marker}\\n'`, file]));
    },
    /** Pours the file into a pane, and waits until the multiplexer has read nearly all of it. */
    fill: (pane: number, file: string) => once(inPane(pane, 'cat', [file]), 'exit'),
    /** Floods a hidden pane until the returned function is called. */
    floodHidden: (file: string) => {
      const cat = inPane(1, 'cat', new Array(2000).fill(file));
      return () => cat.kill() && once(cat, 'exit');
    },
    reattachMs: async () => {
      const marker = await clear();
      await detach();
      await sleep(100);
      return timeUntil(marker, attach);
    },
    cpuMs: () =>
      total(
        ownProcesses().flatMap((pid) =>
          readdirSync(`/proc/${pid}/task`).map(
            (task) => Number.parseInt(readProcess(pid, `task/${task}/schedstat`), 10) / 1e6 || 0,
          ),
        ),
      ),
    /** What its processes hold alone, plus one copy of the program files that they share. */
    memoryMb: () => {
      const field = (name: string) =>
        ownProcesses().map(
          (pid) => Number(new RegExp(`${name}:\\s*(\\d+)`).exec(readProcess(pid, 'status'))?.[1] ?? 0) / 1024,
        );
      return { once: total(field('RssAnon')) + Math.max(...field('RssFile')), rss: total(field('VmRSS')) };
    },
  };
}

export type Session = Awaited<ReturnType<typeof startSession>>;
