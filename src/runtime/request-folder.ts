import { existsSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { watch } from 'chokidar';
import * as z from 'zod';
import { MINUTE } from '../common/duration.ts';
import { EXIT, errorMessage, UserError } from '../common/errors.ts';
import { exchangeFolder, placeFile } from '../common/exchange.ts';
import { readTextFile } from '../common/text-file.ts';
import { type AgentReply, MAX_MESSAGE_BYTES, type RequestFile } from '../protocol/requests.ts';
import { serveRequest } from './agent/requests.ts';
import type { Services } from './services.ts';

const SUFFIX = '.request';
/** JSON may spell one byte with six. */
const MAX_REQUEST_BYTES = 8 * MAX_MESSAGE_BYTES;
const UNCLAIMED_REPLY_LIFE = MINUTE;

const text = z.string();
const requestFile: z.ZodType<RequestFile> = z.object({
  version: z.literal(1),
  launch: text,
  request: z.discriminatedUnion('type', [
    z.object({ type: z.literal('ask'), question: text, tab: text.optional(), file: text.optional() }),
    z.object({ type: z.literal('nudge'), to: text, text }),
    z.object({ type: z.literal('handoff'), text: text.optional() }),
    z.object({ type: z.literal('blocked'), question: text.max(MAX_MESSAGE_BYTES) }),
    z.object({ type: z.literal('done'), summary: text.optional() }),
    z.object({ type: z.literal('propose'), name: text.optional(), text }),
    z.object({
      type: z.literal('learn'),
      tactic: z.object({ skill: text.optional(), title: text, body: text, why: text, apply: text, evidence: text }),
    }),
  ]),
});

export interface RequestWatch {
  takeAll(): void;
  close(): Promise<void>;
}

export function requestFolderOf(root: string, run: string | undefined): string {
  return exchangeFolder(root, 'requests', run ?? 'server');
}

export async function replyTo(serve: () => Promise<string>): Promise<AgentReply> {
  try {
    return { text: await serve(), exitCode: EXIT.ok };
  } catch (error) {
    return { text: errorMessage(error), exitCode: error instanceof UserError ? error.exitCode : EXIT.failure };
  }
}

/** Serves the requests that agents leave as files, starting with those that were left while no server ran. */
export function watchRequests(services: Services): RequestWatch {
  let problem: string | undefined;
  const takeAll = (): void => {
    try {
      const folder = requestFolderOf(services.root, services.run);
      for (const name of readdirSync(folder).sort()) if (name.endsWith(SUFFIX)) take(services, join(folder, name));
      problem = undefined;
    } catch (error) {
      const reason = `requests: ${errorMessage(error)}`;
      if (reason !== problem) services.journal.record('server.error', { reason });
      problem = reason;
    }
  };
  takeAll();
  const watcher = watch(services.requestFolder, {
    depth: 0,
    ignoreInitial: true,
    followSymlinks: false,
    atomic: false,
  });
  // `raw` comes at once, while `add` waits for a rescan. A folder made again at once would fail the `git clean` that took it.
  watcher
    .on('raw', () => existsSync(services.requestFolder) && takeAll())
    .on('add', takeAll)
    .on('ready', takeAll);
  watcher.on('error', (error) =>
    services.journal.record('server.error', { reason: `requests: ${errorMessage(error)}` }),
  );
  return { takeAll, close: () => watcher.close() };
}

function take(services: Services, file: string): void {
  const reply = replyTo(async () => {
    const parsed = requestFile.safeParse(
      JSON.parse(readTextFile(file, { maxBytes: MAX_REQUEST_BYTES, refuseLinks: true })),
    );
    if (!parsed.success) throw new UserError('the request is not one that this kickmux knows');
    const { launch, request } = parsed.data;
    const agent = [...services.agents.values()].find(({ state }) => state.launchId === launch);
    if (!agent) throw new UserError('this process belongs to no running agent');
    return serveRequest(services, request, {
      agent: agent.state.name,
      fromPane: true,
      id: `request:${basename(file)}`,
    });
  });
  // A request has been saved by the time it first waits, so a crash from here on loses nothing.
  rmSync(file, { force: true, recursive: true });
  const replyFile = `${file.slice(0, -SUFFIX.length)}.reply`;
  reply
    .then((content) => {
      placeFile(replyFile, JSON.stringify(content));
      setTimeout(() => rmSync(replyFile, { force: true, recursive: true }), UNCLAIMED_REPLY_LIFE).unref();
    })
    .catch((error) => services.journal.record('server.error', { reason: `requests: ${errorMessage(error)}` }));
}
