import { fileURLToPath } from 'node:url';
import manifest from '../package.json' with { type: 'json' };

export const VERSION: string = manifest.version;
export const OLDEST_NODE: string = manifest.engines.node.replace('>=', '');

/** A file that ships with kickmux. This module and its bundle both sit one folder below the package root. */
export function packageFile(relativePath: string): string {
  return fileURLToPath(new URL(`../${relativePath}`, import.meta.url));
}
