import { join, relative } from 'node:path';
import { toMerged } from 'es-toolkit';
import { parse as parseToml } from 'smol-toml';
import { platform } from '../../platform/current.ts';
import { hasOption, homeOf, namesIn, optionValues, type Place, readSettings } from '../adapter.ts';
import { matches } from '../detect/pattern.ts';
import { type Candidate, isContainer, nearestTrustLevel } from '../preflight.ts';
import { findIgnoreFile } from '../read-rules.ts';

const READ_TOOL = 'read_file';

export interface Settings {
  context: { fileFiltering?: { customIgnoreFilePaths?: string[] } };
  tools: { sandbox?: string | boolean | { enabled?: boolean; command?: string }; exclude?: string[] };
  policyPaths: string[];
  model: { compressionThreshold?: number };
  general: { defaultApprovalMode?: string };
  hooksConfig: { enabled?: boolean; disabled?: string[] };
  ui: { errorVerbosity?: string; accessibility?: { screenReader?: boolean } };
  security: { auth?: { selectedType?: string }; folderTrust?: { enabled?: boolean } };
}

interface Policy {
  rule: { toolName?: string | string[]; argsPattern?: string; decision?: string; priority?: number }[];
}

export function geminiHome(place: Place): string {
  return join(place.env.GEMINI_CLI_HOME ?? homeOf(place), '.gemini');
}

export function userSettings(place: Place): Partial<Settings> {
  return readSettings<Settings>(join(geminiHome(place), 'settings.json'));
}

export function projectSettings({ cwd }: Place): Partial<Settings> {
  return readSettings<Settings>(join(cwd, '.gemini/settings.json'));
}

/** The project's over the user's, as in a trusted folder. */
export function settingsOf(place: Place): Partial<Settings> {
  return toMerged(userSettings(place), projectSettings(place));
}

export function trustFile(place: Place): string {
  return place.env.GEMINI_CLI_TRUSTED_FOLDERS_PATH ?? join(geminiHome(place), 'trustedFolders.json');
}

export function trustIn(candidate: Candidate): 'given' | 'refused' | 'unasked' {
  const waived =
    userSettings(candidate).security?.folderTrust?.enabled === false ||
    hasOption(candidate.args, '--skip-trust') ||
    candidate.env.GEMINI_CLI_TRUST_WORKSPACE === 'true';
  if (waived) return 'given';
  const level = nearestTrustLevel(readSettings<Record<string, string>>(trustFile(candidate)), candidate.cwd);
  return level === undefined ? 'unasked' : level === 'DO_NOT_TRUST' ? 'refused' : 'given';
}

/** Only the user's own file may name these: kickmux passes them on as options, which any folder would be trusted with. */
export function policyPaths(place: Place): string[] {
  return userSettings(place).policyPaths ?? [join(geminiHome(place), 'policies')];
}

export function runsInContainer(candidate: Candidate, system: NodeJS.Platform = platform.name): boolean {
  const { sandbox } = settingsOf(candidate).tools ?? {};
  const configured = typeof sandbox === 'object' ? sandbox.enabled && (sandbox.command ?? true) : sandbox;
  const asked = configured || hasOption(candidate.args, '--sandbox', '-s');
  return isContainer(candidate.env.GEMINI_SANDBOX, asked, system);
}

export function ruleAgainstReading(file: string, candidate: Candidate): string | undefined {
  const { cwd, args } = candidate;
  if (findIgnoreFile(['.geminiignore'], cwd, file)) return '.geminiignore';
  if (settingsOf(candidate).tools?.exclude?.includes(READ_TOOL)) return 'tools.exclude';
  const calls = [file, relative(cwd, file)].map((path) => `{\0"file_path":${JSON.stringify(path)}\0}`).join('\n');
  const forbids = (policyFile: string): boolean => {
    const [strongest] = (readSettings<Policy>(policyFile, parseToml).rule ?? [])
      .filter(({ toolName }) => [toolName].flat().some((name) => name === READ_TOOL || name === '*'))
      .filter(({ argsPattern }) => argsPattern === undefined || mayMatch(argsPattern, calls))
      .toSorted((one, other) => (other.priority ?? 0) - (one.priority ?? 0));
    return strongest !== undefined && strongest.decision !== 'allow';
  };
  return [...optionValues(args, '--policy', '--admin-policy'), ...policyPaths(candidate), join(cwd, '.gemini/policies')]
    .flatMap((path) => (path.endsWith('.toml') ? path : namesIn(path).map((name) => join(path, name))))
    .find(forbids);
}

/** A pattern that only a backtracking engine can run counts as matching. */
function mayMatch(pattern: string, text: string): boolean {
  try {
    return matches(pattern, text);
  } catch {
    return true;
  }
}
