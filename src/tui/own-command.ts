import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { outsidePane } from '../common/environment.ts';
import { UserError } from '../common/errors.ts';
import { packageFile } from '../package.ts';
import { lastingNodePath } from '../platform/node-path.ts';

/** The project that the screen shows: one on this machine, or the one that `--host` names. */
type Place = { host: string } | { root: string; run: string | undefined };

/** Runs a command of kickmux on this terminal, in a process of its own, so that no key waits for it. */
export async function runOwnCommand(place: Place, words: string[], signal: AbortSignal): Promise<void> {
  const env = {
    ...outsidePane(process.env),
    ...('root' in place && { KICKMUX_DIR: place.root, KICKMUX_RUN: place.run }),
  };
  const args = [packageFile('dist/quick.cjs'), ...('host' in place ? ['--host', place.host] : []), ...words];
  const [code] = await once(spawn(lastingNodePath(), args, { env, stdio: 'inherit', signal }), 'exit');
  if (code) throw new UserError(`\`kickmux ${words[0]}\` failed with code ${code}`);
}
