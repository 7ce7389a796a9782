import { platform } from '../platform/current.ts';

/** False for a zombie too, which can linger for ever in a container that has no init. */
export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return !platform.isZombie(pid);
  } catch {
    return false;
  }
}
