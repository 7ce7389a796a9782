import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { HOUR } from '../common/duration.ts';
import { EXIT, errorMessage, UserError } from '../common/errors.ts';
import { serverPaths } from '../common/server-paths.ts';
import { dial, greet } from '../protocol/dial.ts';
import { acceptConfig } from './accept-config.ts';
import { Server } from './server.ts';

// The detached server: `server.js ROOT [--config FILE] [--revive]`. Its keeper starts it again unless it exits 0.

const IDLE_LIFE = 4 * HOUR;
/** Lets the reply to `down` leave. */
const LINGER_MS = 50;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { config: { type: 'string' }, revive: { type: 'boolean' } },
});
(await import('../common/engine.ts')).tuneEngine();
const [root = ''] = positionals;

try {
  const fresh = values.revive ? undefined : { ...acceptConfig(root, values.config), configFile: values.config };
  const server = await Server.start({ root, fresh });
  if (server) serve(server);
  else await yieldToRival();
} catch (error) {
  console.error(errorMessage(error));
  process.exit(error instanceof UserError ? error.exitCode : EXIT.failure);
}

function serve(server: Server): void {
  const { paths, agents, tabs, clock } = server.services;
  // This is how a machine shuts down, which must not end the night's work.
  for (const signal of ['SIGTERM', 'SIGINT'])
    process.on(signal, () => void server.stop(`the server got ${signal}`, { resumable: true }));
  writeFileSync(paths.keeperFile, `${process.ppid}\n`);

  const stopIfUnused = (): void => {
    if (agents.size + server.peers.size + tabs.openQuestions().length === 0)
      void server.stop('nothing has happened for 4 hours');
  };
  server.onChange = () => clock.wakeAt(clock.now() + IDLE_LIFE, stopIfUnused);
  server.onChange();
  server.onStopped = () => setTimeout(() => process.exit(EXIT.ok), LINGER_MS);
}

/** A command started a server while this one was down, so that one takes over the agents. */
async function yieldToRival(): Promise<void> {
  const socket = values.revive ? await dial(serverPaths(root).socket) : undefined;
  if (socket) await (await greet(socket)).call('revive', null);
  process.exit(EXIT.ok);
}
