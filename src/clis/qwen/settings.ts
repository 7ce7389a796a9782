import { join, resolve } from 'node:path';
import { worktreeOwner } from '../../common/project-state.ts';
import { platform } from '../../platform/current.ts';
import { type HookTable, homeOf, type Place, readSettings } from '../adapter.ts';
import { nearestTrustLevel } from '../preflight.ts';
import { findIgnoreFile, findReadRule } from '../read-rules.ts';

export interface Settings {
  hooks: HookTable;
  disableAllHooks: boolean;
  permissions: { allow?: string[]; ask?: string[]; deny?: string[] };
  context: {
    autoCompactThreshold?: number;
    autoCompactTokenLimit?: number;
    fileFiltering?: { respectQwenIgnore?: boolean; customIgnoreFiles?: string[] };
  };
  tools: { approvalMode?: string; sandbox?: unknown; exclude?: string[]; disabled?: string[] };
  general: { chatRecording?: boolean };
  ui: { accessibility?: { screenReader?: boolean }; enableFollowupSuggestions?: boolean };
  security: { auth?: { selectedType?: string }; folderTrust?: { enabled?: boolean } };
  advanced: { runtimeOutputDir?: string };
}

function pathAsWritten(path: string, place: Place): string {
  return resolve(place.cwd, path.replace(/^~(?=\/|$)/, homeOf(place)));
}

export function qwenHome(place: Place): string {
  return pathAsWritten(place.env.QWEN_HOME || '~/.qwen', place);
}

/** The weakest layer of settings, which an administrator may have filled. */
export function defaultsFile({ env }: Place): string {
  const folder = platform.name === 'darwin' ? '/Library/Application Support/QwenCode' : '/etc/qwen-code';
  return env.QWEN_CODE_SYSTEM_DEFAULTS_PATH || join(folder, 'system-defaults.json');
}

/** The user's files, the stronger first. */
export function settingsFiles(place: Place): string[] {
  return [join(place.cwd, '.qwen'), qwenHome(place)].map((folder) => join(folder, 'settings.json'));
}

/** One setting, from the strongest file that has it. */
export function setting<Value>(
  place: Place,
  pick: (settings: Partial<Settings>) => Value | undefined,
): Value | undefined {
  const files = [...settingsFiles(place), defaultsFile(place)];
  return files.map((file) => pick(readSettings<Settings>(file))).find((value) => value !== undefined);
}

export function projectsFolder(place: Place): string {
  const chosen = place.env.QWEN_RUNTIME_DIR || setting(place, ({ advanced }) => advanced?.runtimeOutputDir);
  return join(chosen ? pathAsWritten(chosen, place) : qwenHome(place), 'projects');
}

export function trustRules(place: Place): Partial<Record<string, string>> {
  return readSettings(place.env.QWEN_CODE_TRUSTED_FOLDERS_PATH ?? join(qwenHome(place), 'trustedFolders.json'));
}

/** What the person has said of the folder, or else of the project whose worktree it is. */
export function trustLevel(place: Place): string | undefined {
  const rules = trustRules(place);
  return nearestTrustLevel(rules, place.cwd) ?? nearestTrustLevel(rules, worktreeOwner(place.cwd) ?? place.cwd);
}

export function ruleAgainstReading(file: string, place: Place): string | undefined {
  const rules = settingsFiles(place).flatMap((each) => {
    const { permissions, tools } = readSettings<Settings>(each);
    return [permissions?.deny, permissions?.ask, tools?.exclude, tools?.disabled].flatMap((list) => list ?? []);
  });
  const { respectQwenIgnore = true, customIgnoreFiles = ['.agentignore', '.aiignore'] } =
    setting(place, ({ context }) => context?.fileFiltering) ?? {};
  const ignoreFiles = respectQwenIgnore ? ['.qwenignore', ...customIgnoreFiles] : [];
  return findReadRule(rules, file, place, qwenHome(place)) ?? findIgnoreFile(ignoreFiles, place.cwd, file);
}
