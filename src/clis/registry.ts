import { findProgram } from '../common/find-program.ts';
import { claude } from './claude/cli.ts';
import type { Cli } from './cli.ts';
import { codex } from './codex/cli.ts';
import { copilot } from './copilot/cli.ts';
import { gemini } from './gemini/cli.ts';
import { opencode } from './opencode/cli.ts';
import { qwen } from './qwen/cli.ts';

/** By the name of the program, which is also that of its folder and its profile. `init` suggests the first. */
export const KNOWN_CLIS: Record<string, Cli> = {
  claude,
  codex,
  gemini,
  opencode,
  copilot,
  qwen,
};

export type NamedCli = Cli & { program: string };

export function knownClis(): NamedCli[] {
  return Object.entries(KNOWN_CLIS).map(([program, cli]) => ({ ...cli, program }));
}

export function installedClis(): NamedCli[] {
  return knownClis().filter(({ program }) => findProgram(program));
}

/** The CLI whose code serves a profile. A profile of YAML alone has none. */
export function cliOf({ adapter }: { adapter?: string }): Cli | undefined {
  return adapter === undefined ? undefined : KNOWN_CLIS[adapter];
}
