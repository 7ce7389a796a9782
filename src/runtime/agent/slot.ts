import { existsSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from '../../common/is-alive.ts';
import type { Services } from '../services.ts';

// Overlapping runs may have agents of one name. The first gets `nudges/<name>/` and `handoff/<name>.md`, and the others
// a name with their run's id. The claim is a symbolic link, which appears with its content in one step.

export function claimSlot({ paths, run }: Services, name: string): string {
  const folder = join(paths.projectState, 'slots');
  const claim = join(folder, name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  try {
    if (isAbandoned(claim, paths.socket)) rmSync(claim, { force: true });
    symlinkSync(`${process.pid} ${paths.socket}`, claim);
    return name;
  } catch {
    return holder(claim) ? `${name}.${run ?? 'server'}` : name;
  }
}

export function releaseSlot({ paths }: Services, name: string): void {
  const claim = join(paths.projectState, 'slots', name);
  if (holder(claim)?.socket === paths.socket) rmSync(claim, { force: true });
}

function isAbandoned(claim: string, ownSocket: string): boolean {
  const held = holder(claim);
  return held !== undefined && (held.socket === ownSocket || !existsSync(held.socket) || !isAlive(held.pid));
}

function holder(claim: string): { pid: number; socket: string } | undefined {
  try {
    const [, pid, socket = ''] = /^(\d+) (.*)$/s.exec(readlinkSync(claim)) ?? [];
    return { pid: Number(pid), socket };
  } catch {
    return undefined;
  }
}
