import { existsSync } from 'node:fs';

/**
 * The Node to write into scripts that outlive this process. Homebrew's real path names a version, and `brew upgrade`
 * deletes it; its link under `opt` follows the upgrade.
 */
export function lastingNodePath(execPath: string = process.execPath): string {
  const linked = execPath.replace(/\/Cellar\/([^/]+)\/[^/]+\/bin\/node$/, '/opt/$1/bin/node');
  return existsSync(linked) ? linked : execPath;
}
