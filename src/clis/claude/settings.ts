import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { UserError } from '../../common/errors.ts';
import { type HookTable, homeOf, namesIn, type Place, readSettings, takeOption } from '../adapter.ts';
import type { Candidate } from '../preflight.ts';
import { findReadRule } from '../read-rules.ts';

const MANAGED_FOLDERS = ['/etc/claude-code', '/Library/Application Support/ClaudeCode'];

export interface Settings {
  hooks: HookTable;
  permissions: { allow?: string[]; ask?: string[]; deny?: string[]; defaultMode?: string };
  disableAllHooks: boolean;
  disableAllHooksInCheckout: boolean;
  allowManagedHooksOnly: boolean;
  allowedHttpHookUrls: string[];
  httpHookAllowedEnvVars: string[];
  skipDangerousModePermissionPrompt: boolean;
  axScreenReader: boolean;
  apiKeyHelper: string;
  env: Record<string, string>;
  statusLine: { command?: string };
}

export function configFolder(place: Place): string {
  return place.env.CLAUDE_CONFIG_DIR ?? join(homeOf(place), '.claude');
}

/** Claude Code takes one `--settings`, so the user's is folded into ours. */
export function givenSettings(value: string | undefined, cwd: string): Partial<Settings> {
  if (value === undefined) return {};
  if (value.trimStart().startsWith('{')) return parseJsonc(value);
  const file = resolve(cwd, value);
  if (!existsSync(file)) throw new UserError(`${file}: no such settings file`);
  return readSettings<Settings>(file);
}

/** By the names that `--setting-sources` gives them, the strongest first. */
export function settingsFiles(place: Place): Record<string, string> {
  return {
    local: join(place.cwd, '.claude/settings.local.json'),
    project: join(place.cwd, '.claude/settings.json'),
    user: join(configFolder(place), 'settings.json'),
  };
}

/** The settings that this command makes Claude Code read, the strongest first. */
export function allSettings(candidate: Candidate, withCheckout: boolean = true): Partial<Settings>[] {
  const sources = takeOption(candidate.args, '--setting-sources').value?.split(/\s*,\s*/);
  const files = Object.entries(settingsFiles(candidate))
    .filter(([source]) => (sources?.includes(source) ?? true) && (withCheckout || source === 'user'))
    .map(([, file]) => file);
  const managed = MANAGED_FOLDERS.flatMap((folder) => [
    ...namesIn(join(folder, 'managed-settings.d')).map((name) => join(folder, 'managed-settings.d', name)),
    join(folder, 'managed-settings.json'),
  ]);
  const read = (file: string): Partial<Settings> => readSettings<Settings>(file);
  const given = givenSettings(takeOption(candidate.args, '--settings').value, candidate.cwd);
  return [...managed.map(read), given, ...files.map(read)];
}

export function ruleAgainstReading(file: string, candidate: Candidate): string | undefined {
  const rules = [
    ...allSettings(candidate).flatMap(({ permissions }) => [...(permissions?.deny ?? []), ...(permissions?.ask ?? [])]),
    ...disallowedTools(candidate.args),
  ];
  return findReadRule(rules, file, candidate, configFolder(candidate));
}

/** The option takes every word up to the next option, and each word may list several rules. */
function disallowedTools(args: string[]): string[] {
  let listing = false;
  return args.flatMap((word) => {
    if (word.startsWith('-')) listing = /^--disallowed-?tools\b/i.test(word);
    return listing ? (word.replace(/^-[\w-]+=?/, '').match(/\w+(\([^)]*\))?/g) ?? []) : [];
  });
}
