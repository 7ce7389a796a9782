import { closeSync, openSync, readSync } from 'node:fs';
import { constants } from 'node:os';

const bitOf = (signal: NodeJS.Signals): number => 1 << (constants.signals[signal] - 1);
const CANNOT_BE_CAUGHT = bitOf('SIGKILL') | bitOf('SIGSTOP');
const MAKE_IT_LEAVE = bitOf('SIGTSTP') | bitOf('SIGTERM') | bitOf('SIGHUP') | bitOf('SIGINT') | bitOf('SIGQUIT');
/** In the flags of /proc/PID/stat. */
const EXITING = 0x4;
const buffer = Buffer.allocUnsafe(4096);

/** The viewer that has lent its terminal, as Linux sees it at this instant. */
export class Lender {
  /** Kept open: that is quicker, and they never come to name another process. */
  readonly #status: number;
  readonly #stat: number;

  constructor(pid: number) {
    this.#status = openSync(`/proc/${pid}/status`, 'r');
    this.#stat = openSync(`/proc/${pid}/stat`, 'r');
  }

  /** It is `away` when it is dead, stopped or in the background, or about to be. The keys are then its shell's. */
  standing(): 'present' | 'signalled' | 'away' {
    try {
      // A signal wakes a process as it is sent, so one that sleeps has none on its way. That saves most keys a read.
      if (this.#state() === 'asleep') return 'present';
      // In this order, so that a signal that is taken between the two reads shows in the second.
      const pending = Number.parseInt(/^ShdPnd:\s*\w*(\w{8})$/m.exec(read(this.#status))?.[1] ?? '0', 16);
      if (pending & CANNOT_BE_CAUGHT || this.#state() === 'away') return 'away';
      return pending & MAKE_IT_LEAVE ? 'signalled' : 'present';
    } catch {
      return 'away';
    }
  }

  close(): void {
    closeSync(this.#status);
    closeSync(this.#stat);
  }

  #state(): 'asleep' | 'awake' | 'away' {
    const stat = read(this.#stat);
    const [state = '', , group, , , foreground, flags] = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 7);
    const inBackground = foreground !== '-1' && foreground !== group;
    if ('TtZX'.includes(state) || Number(flags) & EXITING || inBackground) return 'away';
    return state === 'S' ? 'asleep' : 'awake';
  }
}

function read(descriptor: number): string {
  return buffer.toString('latin1', 0, readSync(descriptor, buffer, 0, buffer.length, 0));
}
