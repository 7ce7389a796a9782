import { findProgram } from '../common/find-program.ts';
import { claude } from './claude/checks.ts';
import { codex } from './codex/checks.ts';
import { gemini } from './gemini/checks.ts';
import type { Preflight } from './preflight.ts';

/** By the name of the program, which is also that of its profile and its adapter. */
export const KNOWN_CLIS: Record<'claude' | 'codex' | 'gemini', Preflight> = { claude, codex, gemini };

export type InstalledCli = Preflight & { program: string };

export function installedClis(): InstalledCli[] {
  return Object.entries(KNOWN_CLIS).flatMap(([program, cli]) => (findProgram(program) ? { ...cli, program } : []));
}
