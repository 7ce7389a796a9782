import { statSync } from 'node:fs';
import { packageFile } from '../package.ts';
import { lastingNodePath } from '../platform/node-path.ts';

export interface Installation {
  /** Starts its supervisor. */
  command: string[];
  /** Differs once the package has been installed again, even at the same version. */
  stamp: string;
}

/** The package that this process runs from, as it is on disk now. */
export function installation(): Installation {
  const script = packageFile('dist/server.js');
  const stats = statSync(script, { throwIfNoEntry: false });
  return { command: [lastingNodePath(), script], stamp: `${script} ${stats?.ino} ${stats?.ctimeMs}` };
}
