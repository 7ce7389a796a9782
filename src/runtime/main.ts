import { Socket } from 'node:net';
import { parseArgs } from 'node:util';
import { forgetLeanAllocator } from '../common/allocator.ts';
import { HOUR } from '../common/duration.ts';
import { tuneEngine } from '../common/engine.ts';
import { EXIT, errorMessage, UserError } from '../common/errors.ts';
import { holdOwnCode } from '../common/own-code.ts';
import { LINK_DESCRIPTOR, LINK_VERSION, NEEDS_NEW_HOST } from '../protocol/link.ts';
import { acceptConfig } from './accept-config.ts';
import { HostLink } from './host-link.ts';
import { Server } from './server.ts';

// The supervisor: `server.js ROOT [--config FILE] [--revive]`. Its host starts it, and again whenever it dies.

const IDLE_LIFE = 4 * HOUR;
/** Lets the reply to `down` or `upgrade` leave. */
const LINGER_MS = 50;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { config: { type: 'string' }, revive: { type: 'boolean' } },
});
const [root = ''] = positionals;
forgetLeanAllocator();
tuneEngine();
holdOwnCode();

try {
  // With the host go the terminals. What is saved must stay as it is, for the next host's supervisor.
  const host = await HostLink.over(new Socket({ fd: LINK_DESCRIPTOR }).on('close', () => process.exit(EXIT.failure)));
  if (host.version !== LINK_VERSION) process.exit(NEEDS_NEW_HOST);
  const fresh = values.revive ? undefined : { ...acceptConfig(root, values.config), configFile: values.config };
  serve(await Server.start({ root, fresh, host }));
} catch (error) {
  console.error(errorMessage(error));
  process.exit(error instanceof UserError ? error.exitCode : EXIT.failure);
}

function serve(server: Server): void {
  const { agents, tabs, clock } = server.services;
  // This is how a machine shuts down, which must not end the night's work.
  for (const signal of ['SIGTERM', 'SIGINT'])
    process.on(signal, () => void server.stop(`the server got ${signal}`, { resumable: true }));

  const stopIfUnused = (): void => {
    if (agents.size + server.peers.size + tabs.openQuestions().length === 0)
      void server.stop('nothing has happened for 4 hours');
  };
  server.onChange = () => clock.wakeAt(clock.now() + IDLE_LIFE, stopIfUnused);
  server.onChange();
  server.onStopped = () => setTimeout(() => process.exit(EXIT.ok), LINGER_MS);
}
