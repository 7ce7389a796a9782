import { relative } from 'node:path';
import ignore from 'ignore';

/** Whether patterns in the style of `.gitignore`, written in the folder `base`, cover a file. */
export function covers(patterns: string, base: string, file: string): boolean {
  const path = relative(base, file);
  return ignore.isPathValid(path) && ignore().add(patterns).ignores(path);
}
