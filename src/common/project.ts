import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { UsageError } from './errors.ts';
import { EXCHANGE } from './exchange.ts';
import { worktreeOwner } from './project-state.ts';

export const CONFIG_NAMES: readonly string[] = ['kickmux.yaml', 'kickmux.yml'];

export interface Project {
  /** Real path of the folder that holds the config and `.kickmux/`. */
  root: string;
  configFile: string | undefined;
}

/** `--config`, else the pane's own project, else the nearest folder upwards that kickmux knows, else this one. */
export function findProject(configOption?: string, from: string = process.cwd()): Project {
  if (configOption) {
    const configFile = resolve(from, configOption);
    if (!existsSync(configFile)) throw new UsageError(`${configFile}: no such config file`);
    return { root: realpathSync(dirname(configFile)), configFile };
  }
  // An agent's worktree has a copy of the config, but belongs to the project that made it.
  const outside = worktreeOwner(from) ?? from;
  return projectAt(process.env.KICKMUX_DIR || nearestRoot(outside) || outside);
}

export function projectAt(folder: string): Project {
  if (!existsSync(folder)) throw new UsageError(`${folder}: no such project folder`);
  const root = realpathSync(folder);
  return { root, configFile: CONFIG_NAMES.map((name) => join(root, name)).find(existsSync) };
}

function nearestRoot(folder: string): string | undefined {
  if ([...CONFIG_NAMES, EXCHANGE].some((name) => existsSync(join(folder, name)))) return folder;
  const parent = dirname(folder);
  // One run in the home folder must not make every folder below it part of that project.
  return parent === folder || parent === homedir() ? undefined : nearestRoot(parent);
}
