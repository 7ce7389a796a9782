import { knownClis } from '../clis/registry.ts';
import { outsidePane } from '../common/environment.ts';
import { readTextFile } from '../common/text-file.ts';

const MAX_SETTINGS_BYTES = 4 * 1024 * 1024;
const GPTME_HOOK = /match[-_]lessons\.py/;

/** The CLIs' settings files that run gptme's own lesson hook. */
export function doublingHooks(root: string, env: NodeJS.ProcessEnv = process.env): string[] {
  const place = { cwd: root, env: outsidePane(env) };
  const files = new Set(knownClis().flatMap((cli) => cli.hookFiles?.(place) ?? []));
  return [...files].filter(runsGptmeHook);
}

function runsGptmeHook(file: string): boolean {
  try {
    const lines = readTextFile(file, { maxBytes: MAX_SETTINGS_BYTES }).split('\n');
    // A permission rule or a comment may name the script without running it.
    return lines.some((line) => GPTME_HOOK.test(line) && /\bcommand"?\s*[:=]/.test(line) && !/^\s*(#|\/\/)/.test(line));
  } catch {
    return false;
  }
}
