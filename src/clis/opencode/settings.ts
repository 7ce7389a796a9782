import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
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

/** The user's files of one kind, the weakest first. */
export function configFiles(name: 'opencode' | 'tui', place: Place): string[] {
  const { env, cwd } = place;
  const checkout = checkoutOf(cwd);
  const inProject = upwards(cwd).filter((folder) => folder.startsWith(checkout));
  const folders = [
    join(env.XDG_CONFIG_HOME || join(homeOf(place), '.config'), 'opencode'),
    ...inProject.toReversed().flatMap((folder) => [folder, join(folder, '.opencode')]),
    ...(env.OPENCODE_CONFIG_DIR ? [env.OPENCODE_CONFIG_DIR] : []),
  ];
  const files = folders.flatMap((folder) => [join(folder, `${name}.json`), join(folder, `${name}.jsonc`)]);
  const named = name === 'tui' ? env.OPENCODE_TUI_CONFIG : env.OPENCODE_CONFIG;
  return named ? files.toSpliced(2, 0, named) : files;
}

export function allSettings(place: Place): Partial<Settings>[] {
  const { OPENCODE_CONFIG_CONTENT: content = '', OPENCODE_PERMISSION: permission = '' } = place.env;
  return [
    ...configFiles('opencode', place).map((file) => readSettings<Settings>(file)),
    parseJsonc(content) ?? {},
    { permission: parseJsonc(permission) ?? {} },
  ];
}

const OWN_READ_RULES = { '*.env': 'ask', '*.env.*': 'ask', '*.env.example': 'allow' };

/** Of the rules that match, the last one wins. */
export function ruleAgainstReading(file: string, place: Place): string | undefined {
  const given = allSettings(place).flatMap(({ permission = {} }) =>
    typeof permission === 'string' ? [permission] : [permission['*'] ?? {}, permission.read ?? {}],
  );
  const rules = [OWN_READ_RULES, ...given].flatMap((each) =>
    Object.entries(typeof each === 'string' ? { '*': each } : each),
  );
  const spellings = [file, relative(checkoutOf(place.cwd), file)];
  const [pattern, action = 'allow'] =
    rules.findLast(([wildcard]) => {
      const parts = wildcard.replace(/^~(?=\/)/, homeOf(place)).split('*');
      const whole = new RegExp(`^${parts.map((part) => RegExp.escape(part).replaceAll('\\?', '.')).join('.*')}$`, 's');
      return spellings.some((path) => whole.test(path));
    }) ?? [];
  return action === 'allow' ? undefined : `permission.read: { "${pattern}": "${action}" }`;
}
