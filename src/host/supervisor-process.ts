import { type ChildProcess, spawn } from 'node:child_process';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE, SECOND } from '../common/duration.ts';
import { EXIT } from '../common/errors.ts';
import { LINK_DESCRIPTOR, NEEDS_NEW_HOST } from '../protocol/link.ts';
import type { Host } from './host.ts';

/** How long a supervisor has to end its agents in order, once the host has been told to stop. */
const STOP_LIMIT = 15 * SECOND;
const LONGEST_PAUSE = 8 * SECOND;

type State = 'starting' | 'ready' | 'replaced' | 'stopped';

export interface SupervisorStart {
  /** The program and its script. */
  command: string[];
  /** Given until one has started with them. Every later one takes up where the last left off. */
  firstArgs: string[];
  laterArgs: string[];
}

/** Keeps a supervisor running until one ends everything. Gives the host's exit code. */
export async function keepSupervising(host: Host, start: SupervisorStart): Promise<number> {
  let { command } = start;
  /** The last command that got as far as taking clients. */
  let proven: string[] | undefined;
  let child: ChildProcess | undefined;
  let state: State = 'starting';
  let stopSignal: NodeJS.Signals | undefined;

  const stop = (signal: NodeJS.Signals): void => {
    if (!stopSignal) setTimeout(() => child?.kill('SIGKILL'), STOP_LIMIT).unref();
    stopSignal = signal;
    if (state === 'ready') child?.kill(signal);
  };
  process.on('SIGTERM', stop).on('SIGINT', stop);
  host.on('ready', () => {
    state = 'ready';
    proven = command;
    if (stopSignal) child?.kill(stopSignal);
  });
  host.on('replace', (successor) => {
    state = 'replaced';
    command = successor;
  });
  host.on('stop', () => {
    state = 'stopped';
  });

  for (let failures = 0; ;) {
    const [program = '', ...args] = [...command, ...(proven ? start.laterArgs : start.firstArgs)];
    const [began, wasToStop] = [performance.now(), stopSignal];
    state = 'starting' as State;
    child = spawn(program, args, { cwd: '/', stdio: ['ignore', 'inherit', 'inherit', 'pipe'] });
    const [{ code, signal }] = await Promise.all([endOf(child), host.serve(child.stdio[LINK_DESCRIPTOR] as Duplex)]);

    if (state === 'stopped' || wasToStop || (stopSignal && signal === 'SIGKILL')) return EXIT.ok;
    if (code === NEEDS_NEW_HOST || (!proven && code !== null)) return code || EXIT.failure;
    // It had no handler yet, so the next one does the stopping.
    if (signal === 'SIGTERM' || signal === 'SIGINT') stop(signal);
    if (state === 'replaced' || signal === 'SIGKILL' || stopSignal) continue;

    if (state === 'starting' && proven && command !== proven) {
      host.clients.refuseWaiting('the new kickmux did not start, so the old one goes on; see server.log');
      command = proven;
      continue;
    }
    if (state === 'starting') {
      host.clients.refuseWaiting(
        `the agents run, but their supervisor does not start; see server.log, or stop all with \`kill ${process.pid}\``,
      );
    }
    failures = performance.now() - began > MINUTE ? 0 : failures + 1;
    await sleep(Math.min(failures * SECOND, LONGEST_PAUSE));
  }
}

function endOf(child: ChildProcess): Promise<{ code: number | null; signal: NodeJS.Signals | null }> {
  return new Promise((resolve) => {
    child.on('exit', (code, signal) => resolve({ code, signal }));
    child.on('error', (error) => {
      console.error(error.message);
      child.stdio[LINK_DESCRIPTOR]?.destroy();
      resolve({ code: EXIT.failure, signal: null });
    });
  });
}
