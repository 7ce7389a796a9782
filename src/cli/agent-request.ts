import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { SECOND } from '../common/duration.ts';
import { EXIT, errorMessage, UserError } from '../common/errors.ts';
import { placeFile } from '../common/exchange.ts';
import { randomId } from '../common/ids.ts';
import type { AgentReply, AgentRequest, RequestFile } from '../protocol/requests.ts';
import { print, projectOf } from './helpers.ts';

const REPLY_WAIT = 20 * SECOND;

/** Makes a request as the pane's agent or, outside a pane, as the person. Prints the reply and sets the exit code. */
export async function sendRequest(command: Command, request: AgentRequest, agent?: string): Promise<void> {
  const { KICKMUX_REQUESTS: folder, KICKMUX_LAUNCH: launch } = process.env;
  const reply =
    folder && launch
      ? await askByFile(folder, { version: 1, launch, request })
      : await askBySocket(command, request, agent);
  if (reply.exitCode !== EXIT.ok) throw new UserError(reply.text, reply.exitCode);
  print(reply.text);
}

async function askByFile(folder: string, content: RequestFile): Promise<AgentReply> {
  // The time comes first, so that requests left for a restarting server are taken in order.
  const base = join(folder, `${Date.now()}-${randomId()}`);
  try {
    // A project that was moved must not appear again, empty, in its old place.
    const root = process.env.KICKMUX_DIR;
    if (root && !existsSync(root)) throw new Error(`${root} was moved or deleted`);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    placeFile(`${base}.request`, JSON.stringify(content));
  } catch (error) {
    throw new UserError(`cannot leave a request in ${folder}: ${errorMessage(error)}`);
  }
  const replyFile = `${base}.reply`;
  // Polled, because sandboxes may refuse file watchers as well as sockets.
  for (const giveUpAt = performance.now() + REPLY_WAIT; !existsSync(replyFile); await sleep(5)) {
    if (performance.now() > giveUpAt)
      return {
        text: 'No reply yet. The request is saved and will be taken up; do not repeat it.',
        exitCode: EXIT.timedOut,
      };
  }
  const reply: AgentReply = JSON.parse(readFileSync(replyFile, 'utf8'));
  rmSync(replyFile, { force: true });
  return reply;
}

async function askBySocket(command: Command, request: AgentRequest, agent: string | undefined): Promise<AgentReply> {
  const { callServer, ensureServer, findServer } = await import('./connect.ts');
  const project = projectOf(command);
  if (request.type === 'ask') ((await findServer(project)) ?? (await ensureServer(project))).destroy();
  return callServer(project, 'request', { agent, request });
}
