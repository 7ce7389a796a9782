import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { homeOf, type Place, readSettings } from '../adapter.ts';
import { upwards } from '../preflight.ts';
import type { Permissions } from './rules.ts';

interface Settings {
  permission: string | Permissions;
  provider: object;
}

/** The folder against which OpenCode matches the paths in its rules. */
export function checkoutOf(cwd: string): string {
  return upwards(cwd).find((folder) => existsSync(join(folder, '.git'))) ?? '/';
}

/** The user's config, the weakest first. */
export function allSettings(place: Place): Partial<Settings>[] {
  const { env, cwd } = place;
  const checkout = checkoutOf(cwd);
  const inProject = upwards(cwd).filter((folder) => folder.startsWith(checkout));
  const folders = [
    join(env.XDG_CONFIG_HOME || join(homeOf(place), '.config'), 'opencode'),
    ...inProject.toReversed().flatMap((folder) => [folder, join(folder, '.opencode')]),
  ];
  const files = folders.flatMap((folder) => [join(folder, 'opencode.json'), join(folder, 'opencode.jsonc')]);
  if (env.OPENCODE_CONFIG) files.splice(2, 0, env.OPENCODE_CONFIG);
  return [...files.map((file) => readSettings<Settings>(file)), parseJsonc(env.OPENCODE_CONFIG_CONTENT ?? '') ?? {}];
}
