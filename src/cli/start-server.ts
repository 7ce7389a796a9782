import { spawn } from 'node:child_process';
import { closeSync, fstatSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withLeanAllocator } from '../common/allocator.ts';
import { MINUTE } from '../common/duration.ts';
import { outsidePane } from '../common/environment.ts';
import { EXIT, UserError } from '../common/errors.ts';
import type { Project } from '../common/project.ts';
import { keeperPid, type ServerPaths } from '../common/server-paths.ts';
import { packageFile } from '../package.ts';
import { lastingNodePath } from '../platform/node-path.ts';
import { dial } from '../protocol/dial.ts';

/**
 * The keeper restarts a host that dies. It is a shell loop because one more Node process would cost 40 MB.
 * A host that was killed is back at once; one that keeps failing by itself gets longer pauses and then none.
 */
const KEEPER = `
"$@"; code=$?
[ $code -le ${EXIT.usage} ] && exit $code
failures=0
while [ $code -ne 0 ] && [ $failures -lt 8 ]; do
  if [ $code -eq 137 ]; then sleep 0.1; else failures=$((failures + 1)); sleep $failures; fi
  began=$(date +%s)
  "$@" --revive; code=$?
  [ $(($(date +%s) - began)) -gt 60 ] && failures=0
done`;

/** Starts the server under its keeper and connects. If another command wins the race, this connects to the winner. */
export async function startServer(project: Project, paths: ServerPaths): Promise<Socket> {
  mkdirSync(paths.state, { recursive: true, mode: 0o700 });
  const logFile = join(paths.state, 'server.log');
  const log = openSync(logFile, 'a', 0o600);
  const logged = fstatSync(log).size;
  const server = [
    lastingNodePath(),
    packageFile('dist/host.cjs'),
    project.root,
    ...(project.configFile ? ['--config', project.configFile] : []),
  ];
  const keeper = spawn('/bin/sh', ['-c', KEEPER, 'kickmux-keeper', ...server], {
    cwd: '/',
    env: withLeanAllocator(outsidePane(process.env)),
    detached: true,
    stdio: ['ignore', log, log],
  });
  keeper.unref();
  closeSync(log);
  for (const giveUpAt = performance.now() + MINUTE; performance.now() < giveUpAt; await sleep(10)) {
    // A host listens at once, and names its keeper only when its supervisor has read the state.
    const socket = keeperPid(paths) && (await dial(paths.socket));
    if (socket) return socket;
    if (!keeper.exitCode) continue;
    // A refusal is one line. More is a crash, whose trace belongs in the log.
    const said = readFileSync(logFile).subarray(logged).toString().trim();
    if (said && !said.includes('\n')) throw new UserError(said, keeper.exitCode);
    break;
  }
  throw new UserError(`the server did not start; see ${logFile}`);
}
