import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../common/errors.ts';
import { isAlive } from '../../common/is-alive.ts';
import type { Services } from '../services.ts';

// Overlapping runs may have agents of one name. The first gets `nudges/<name>/` and `handoff/<name>.md`, and the others
// a name with their run's id. The claim is a symbolic link, which appears with its content in one step.

export function claimSlot(services: Services, name: string): string {
  return claim(services, name) ? name : `${name}.${services.run ?? 'server'}`;
}

/** One agent must never restart on another's handoff, so a file that the config names has one owner at a time. */
export function claimHandoffFile(services: Services, file: string): void {
  if (!claim(services, handoffClaim(file)))
    throw new UserError(
      `${file} is the handoff.file of an agent in another kickmux that is running; give each its own`,
    );
}

export function releaseClaims({ paths }: Services, name: string, handoffFile: string): void {
  for (const claimed of [name, handoffClaim(handoffFile)]) {
    const link = join(paths.projectState, 'slots', claimed);
    if (holder(link)?.socket === paths.socket) rmSync(link, { force: true });
  }
}

function handoffClaim(file: string): string {
  return `handoff.${hash('sha256', file).slice(0, 16)}`;
}

/** False only if another holds it. */
function claim({ paths }: Services, name: string): boolean {
  const folder = join(paths.projectState, 'slots');
  const link = join(folder, name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  try {
    if (isAbandoned(link, paths.socket)) rmSync(link, { force: true });
    symlinkSync(`${process.pid} ${paths.socket}`, link);
    return true;
  } catch {
    return !holder(link);
  }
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
