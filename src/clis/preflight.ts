import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Place } from './adapter.ts';

/** One thing that `doctor` has looked at. A `problem` would stop the night, and a `warning` may. */
export interface Diagnosis {
  level: 'ok' | 'warning' | 'problem';
  text: string;
  mend?: string;
  /** What the CLI showed, if it was started. */
  screen?: string;
}

export interface Candidate extends Place {
  /** The words after the program. */
  args: string[];
}

/** What a CLI needs before it can work alone, read from its own files. Nothing is run and no key is tried. */
export interface Preflight {
  login(candidate: Candidate): Diagnosis;
  trust(candidate: Candidate): Diagnosis;
  permissions(candidate: Candidate): Diagnosis;
  hooks(candidate: Candidate): Diagnosis;
  /** The setting, with its file, that keeps Enter from sending a prompt. */
  rebindsEnter?(candidate: Candidate): string | undefined;
  /** Any other setting that would stop the night. */
  obstacles?(candidate: Candidate): Diagnosis[];
}

export function ok(text: string): Diagnosis {
  return { level: 'ok', text };
}

export function warning(text: string, mend: string): Diagnosis {
  return { level: 'warning', text, mend };
}

export function problem(text: string, mend: string): Diagnosis {
  return { level: 'problem', text, mend };
}

export function trustDiagnosis(trusted: boolean, program: string, cwd: string): Diagnosis {
  return trusted
    ? ok('the folder is trusted')
    : problem('it will ask whether to trust the folder', `run \`${program}\` once in ${cwd}, and answer`);
}

export function asksPermission(mode: string, mend: string): Diagnosis {
  return warning(`in mode ${mode} it can stop at a permission dialog, which only you can allow`, mend);
}

export function withoutHooks(cause: string, mend: string): Diagnosis {
  return warning(`${cause}, so no message or lesson reaches it in the middle of a turn`, mend);
}

export function forScreenReader(setting: string): Diagnosis {
  return problem(`with ${setting} it draws no composer that can be recognised`, 'turn that off for this agent');
}

/**
 * Whether Gemini CLI's or Qwen Code's choice of sandbox is a container. On macOS it is Seatbelt unless another is named,
 * and that leaves this machine's files and loopback in reach.
 */
export function isContainer(variable: string | undefined, setting: unknown, platform: NodeJS.Platform): boolean {
  const choice = variable?.trim().toLowerCase() || String(setting);
  return /^(true|1)$/.test(choice) ? platform !== 'darwin' : !/^(false|0|sandbox-exec)$/.test(choice);
}

/** The folder and those above it, as far as the root of its git repository: trust does not reach into one. */
export function upToRepository(folder: string): string[] {
  const folders = upwards(folder);
  const root = folders.findIndex((each) => existsSync(join(each, '.git')));
  return root < 0 ? folders : folders.slice(0, root + 1);
}

/** The first of these variables that is set. */
export function variableAmong({ env }: Place, ...names: string[]): string | undefined {
  return names.find((name) => env[name]);
}

/** The folder, and then each one above it. */
export function upwards(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...upwards(dirname(folder))];
}

/** What a `trustedFolders.json` says of a folder, or of the nearest one above it. */
export function nearestTrustLevel(rules: Partial<Record<string, string>>, cwd: string): string | undefined {
  const levels = new Map(
    Object.entries(rules).map(([path, level]) => [level === 'TRUST_PARENT' ? dirname(path) : path, level]),
  );
  return upwards(cwd)
    .map((folder) => levels.get(folder))
    .find(Boolean);
}
