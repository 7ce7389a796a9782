import { join } from 'node:path';
import { mergeWith } from 'es-toolkit';
import { parse as parseToml } from 'smol-toml';
import { worktreeOwner } from '../../common/project-state.ts';
import { type HookTable, homeOf, optionValues, type Place, readSettings } from '../adapter.ts';
import { type Candidate, upToRepository } from '../preflight.ts';
import { covers } from '../read-rules.ts';

/** A path's access, or that of the paths below it. */
type FileRules = Record<string, string | Record<string, string>>;

export interface CodexConfig {
  model_auto_compact_token_limit: number;
  sandbox_mode: string;
  sandbox_workspace_write: { writable_roots?: string[] };
  default_permissions: string;
  permissions: Record<string, { extends?: string; filesystem?: FileRules }>;
  shell_environment_policy: { set?: Record<string, string> };
  model_provider: string;
  model_providers: Record<string, { env_key?: string }>;
  cli_auth_credentials_store: string;
  approval_policy: string | object;
  projects: Record<string, { trust_level?: string }>;
  features: { hooks?: boolean; shell_snapshot?: boolean };
  hooks: HookTable & { state?: object };
  tui: { keymap?: Record<string, Record<string, string | string[]>> };
}

export function codexHome(place: Place): string {
  return place.env.CODEX_HOME ?? join(homeOf(place), '.codex');
}

/** The user's file, their `--profile`, a trusted project's files and `-c`, each over the one before. */
export function readConfig(place: Place & { args?: string[] }): Partial<CodexConfig> {
  const { args = [] } = place;
  const read = (file: string): Partial<CodexConfig> => readSettings<CodexConfig>(file, parseToml);
  const names = ['config.toml', ...optionValues(args, '-p', '--profile').map((name) => `${name}.config.toml`)];
  const own = mergeAll(names.map((name) => read(join(codexHome(place), name))));
  const folders = isTrusted(own, place.cwd) ? upToRepository(place.cwd).toReversed() : [];
  const projects = folders.map((folder) => join(folder, '.codex')).filter((folder) => folder !== codexHome(place));
  return mergeAll([own, ...projects.map((folder) => read(join(folder, 'config.toml'))), givenConfig(args)]);
}

export function isTrusted({ projects }: Partial<CodexConfig>, cwd: string): boolean {
  return upToRepository(worktreeOwner(cwd) ?? cwd).some((folder) => projects?.[folder]?.trust_level === 'trusted');
}

/** What the command line sets. A value that is not TOML is a string, as it is to Codex. */
export function givenConfig(args: string[]): Partial<CodexConfig> {
  const lines = [
    ...optionValues(args, '-c', '--config'),
    ...optionValues(args, '--disable').map((feature) => `features.${feature}=false`),
    ...optionValues(args, '-s', '--sandbox').map((mode) => `sandbox_mode=${mode}`),
  ];
  const quoted = (line: string): string => line.replace(/=(.*)/s, (_, value) => `=${JSON.stringify(value)}`);
  return mergeAll(lines.map((line) => tryToml(line) ?? tryToml(quoted(line)) ?? {}));
}

function tryToml(text: string): object | undefined {
  try {
    return parseToml(text);
  } catch {
    return undefined;
  }
}

function mergeAll(layers: object[]): Partial<CodexConfig> {
  // A list replaces the one below it.
  const whole = (_: unknown, above: unknown): unknown => (Array.isArray(above) ? above : undefined);
  return layers.reduce((below, above) => mergeWith(below, structuredClone(above), whole), {});
}

/** The permission profile in force and those that it extends. `sandbox_mode` sets them all aside. */
function profileChain({ sandbox_mode, default_permissions, permissions }: Partial<CodexConfig>): string[] {
  const chain: string[] = [];
  let name = sandbox_mode ? undefined : default_permissions;
  for (; name && !chain.includes(name); name = permissions?.[name]?.extends) chain.push(name);
  return chain;
}

/** Each as a path, which is relative if it holds in the workspace, and its access. */
function fileRules(config: Partial<CodexConfig>): [path: string, access: string][] {
  return profileChain(config)
    .flatMap((name) => Object.entries(config.permissions?.[name]?.filesystem ?? {}))
    .flatMap(([folder, rules]) =>
      Object.entries(typeof rules === 'object' ? rules : { '.': rules }).map(([path, access]): [string, string] => [
        join(folder.replace(/^:(workspace|project)_roots$/, '.'), path),
        access,
      ]),
    );
}

/** Whether a permission profile, and not the older `sandbox_mode`, lets it write in its workspace. */
export function writesByProfile(config: Partial<CodexConfig>): boolean {
  const writes = fileRules(config).some(([path, access]) => path === '.' && access === 'write');
  return writes || profileChain(config).includes(':workspace');
}

export function ruleAgainstReading(file: string, candidate: Candidate): string | undefined {
  const isUnder = (path: string): boolean => {
    if (path.startsWith('~/')) return covers(path.slice(1), homeOf(candidate), file);
    return path.startsWith('/') ? covers(path, '/', file) : covers(`/${path}`, candidate.cwd, file);
  };
  const rule = fileRules(readConfig(candidate)).find(([path, access]) => /^(deny|none)$/.test(access) && isUnder(path));
  return rule && `"${rule[0]}" = "${rule[1]}"`;
}
