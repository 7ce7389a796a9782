import { dirname, join, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse as parseJsonc } from 'jsonc-parser';
import { EXCHANGE } from '../../common/exchange.ts';
import { packageFile } from '../../package.ts';
import { type Adapter, bypassProxy, type Invocation, type Wiring } from '../adapter.ts';
import { type HookEvent, readHook } from '../hooks.ts';
import { opencodeDialogs } from './dialogs.ts';
import type { Reply } from './reporter.ts';
import { type Grants, OWN_COMMANDS } from './rules.ts';
import { checkoutOf } from './settings.ts';
import { database, findHeard, hasConversation } from './storage.ts';

function grantsFor({ root, cwd, handoffFile }: Invocation): Grants {
  const handoff = resolve(root, handoffFile);
  const folders = [dirname(handoff), ...['messages', 'answers'].map((name) => join(root, EXCHANGE, name))];
  return {
    bash: OWN_COMMANDS,
    edit: [relative(checkoutOf(cwd), handoff)],
    external_directory: cwd === root ? [] : folders.map((folder) => join(folder, '*')),
  };
}

function readPluginCall(body: unknown): HookEvent {
  const { rows, plain, error, retry_at: retryAt } = Object(body);
  const event = readHook(body);
  if (event.name === 'Retry') {
    const failure = `${error}; try again in ${Math.ceil((retryAt - Date.now()) / 1000)} seconds`;
    return { ...event, turn: { failure, scheduled: true } };
  }
  const carriesText = event.carriesText && plain !== false;
  return { ...event, carriesText, rows: event.conversation && Array.isArray(rows) ? rows : undefined };
}

export const adapter: Adapter = {
  // Plugins add up across its layers of config, so the user's own still load.
  wire(launch: Invocation): Wiring {
    const given: { plugin?: unknown[] } = parseJsonc(launch.env.OPENCODE_CONFIG_CONTENT ?? '') ?? {};
    const ours = [pathToFileURL(packageFile('dist/opencode-plugin.js')).href, { grants: grantsFor(launch) }];
    const content = JSON.stringify({ ...given, plugin: [...(given.plugin ?? []), ours] });
    return { args: launch.args, env: { ...bypassProxy(launch), OPENCODE_CONFIG_CONTENT: content } };
  },

  reports: { cost: true, tokens: true },
  hookReader: () => readPluginCall,
  hooksAtStart: true,
  hookReply: (_event: HookEvent, text: string): Reply => ({ text }),
  refuseCall: (_event: HookEvent, refusal: string): Reply => ({ refusal }),
  dialogs: opencodeDialogs,

  // Its conversations lie in a database. While it runs, the plugin tells what is stored there.
  hasConversation,
  findHeard,
  database,
  findTranscript: () => undefined,
  rowReader: () => () => ({}),
};
