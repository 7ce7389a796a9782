import { Observer } from '../../../src/clis/detect/observer.ts';
import { loadProfile } from '../../../src/clis/profile.ts';
import { Emulator } from '../../../src/host/xterm/emulator.ts';

const START_UP = 60_000;

/** Reads terminal output as a running agent's would be read, with no process and a clock that only moves on demand. */
export function replay(cli: string, { cols = 100, rows = 30, now = Date.UTC(2030, 0, 15, 12), zone = 'UTC' } = {}) {
  const emulator = new Emulator({ cols, rows }, 100);
  const observer = new Observer(loadProfile(cli, [], '.'), now - START_UP, zone);
  emulator.on('status', (report) => observer.takeReport(report));
  const write = (data: string) => emulator.write(data);
  /** The state once the screen has stood for a while. */
  const look = () => {
    observer.look(emulator.screen(), now, 0);
    now += START_UP;
    return observer.look(emulator.screen(), now, 0);
  };
  return { emulator, observer, write, look };
}
