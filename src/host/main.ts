import { rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { tuneEngine } from '../common/engine.ts';
import { EXIT, errorMessage, UserError } from '../common/errors.ts';
import { installation } from '../common/installation.ts';
import { serverPaths } from '../common/server-paths.ts';
import { lockStateFolder } from '../common/state-lock.ts';
import { dial, greet } from '../protocol/dial.ts';
import { Host } from './host.ts';
import { keepSupervising } from './supervisor-process.ts';

// The detached host: `host.cjs ROOT [--config FILE] [--revive]`. Its keeper starts it again unless it exits 0.

/** Lets the last replies leave. */
const LINGER_MS = 20;

const [root = '', ...options] = process.argv.slice(2);

async function main(): Promise<number> {
  tuneEngine();
  const paths = serverPaths(root);
  // The socket can be cleaned away, so the claim on the state lies with the state.
  const unlock = lockStateFolder(paths.state);
  const host = await Host.start();
  if (!unlock || !(await host.listen(root))) return yieldToRival(paths.socket);

  // One pane's fault must not end the others.
  process.on('uncaughtException', (error) => console.error(error));
  const nameKeeper = (): void => writeFileSync(paths.keeperFile, `${process.ppid}\n`);
  host.once('ready', nameKeeper).on('listening', nameKeeper);
  const letGo = (): void => {
    rmSync(paths.keeperFile, { force: true });
    unlock();
  };
  let stoppedInOrder = false;
  host.on('stop', () => {
    stoppedInOrder = true;
    letGo();
  });
  const code = await keepSupervising(host, {
    command: installation().command,
    firstArgs: [root, ...options],
    laterArgs: [root, '--revive'],
  });
  // After an orderly stop, a new host may have the files already.
  if (!stoppedInOrder && code === EXIT.ok) letGo();
  host.close();
  host.clients.endAll();
  await sleep(LINGER_MS);
  return code;
}

/** A command started a host while this one was down, so that one takes over the agents. */
async function yieldToRival(socketPath: string): Promise<number> {
  const socket = options.includes('--revive') ? await dial(socketPath) : undefined;
  if (socket) await (await greet(socket)).call('revive', null);
  return EXIT.ok;
}

main().then(process.exit, (error) => {
  console.error(errorMessage(error));
  process.exit(error instanceof UserError ? error.exitCode : EXIT.failure);
});
