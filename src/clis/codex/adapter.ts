import { statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import type { TranscriptRow } from '../activity.ts';
import {
  type Adapter,
  HOOK_COMMAND,
  HOOK_TIMEOUT_SECONDS,
  homeOf,
  type Invocation,
  namesIn,
  type Place,
  readSettings,
  transcriptsIn,
  type Wiring,
} from '../adapter.ts';
import { commandOf, refusalReply, textOf } from '../hooks.ts';
import { codexDialogs } from './dialogs.ts';

const EVENTS = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop'];
/** Codex compacts at 90% of the model's window, and reports 95% of the window as its size. */
const COMPACTS_AT = 90 / 95;
const RECENT_DAYS = 2;

interface Config {
  model_auto_compact_token_limit: number;
  sandbox_workspace_write: { writable_roots?: string[] };
  model_provider: string;
  model_providers: Record<string, { env_key?: string }>;
  cli_auth_credentials_store: string;
  approval_policy: string | object;
  projects: Record<string, { trust_level?: string }>;
  features: { hooks?: boolean; shell_snapshot?: boolean };
  hooks: { state?: object };
}

interface Usage {
  total_tokens: number;
  input_tokens: number;
  cached_input_tokens?: number;
  output_tokens: number;
}

interface Row {
  type: string;
  payload: {
    type?: string;
    role?: string;
    name?: string;
    call_id?: string;
    content?: unknown;
    arguments?: string;
    input?: string;
    output?: unknown;
    info?: { last_token_usage: Usage; total_token_usage?: Usage; model_context_window?: number };
  };
}

export function codexHome(place: Place): string {
  return place.env.CODEX_HOME ?? join(homeOf(place), '.codex');
}

export function readConfig(place: Place): Partial<Config> {
  return readSettings<Config>(join(codexHome(place), 'config.toml'), parseToml);
}

/** `sessions/YYYY/MM/DD`, newest first. */
function dayFolders(place: Place): string[] {
  const inside = (folder: string): string[] =>
    namesIn(folder)
      .filter((name) => /^\d+$/.test(name))
      .map((name) => join(folder, name));
  return inside(join(codexHome(place), 'sessions'))
    .flatMap(inside)
    .flatMap(inside)
    .sort()
    .reverse();
}

/** The sandbox covers the agent's own folder. Requests and the handoff may lie outside it. */
function writableRoots(launch: Invocation): string[] {
  const needed = [launch.env.KICKMUX_REQUESTS, dirname(resolve(launch.root, launch.handoffFile))];
  const outside = needed.filter((folder) => folder && !`${folder}/`.startsWith(`${launch.cwd}/`));
  if (outside.length === 0) return [];
  const theirs = readConfig(launch).sandbox_workspace_write?.writable_roots ?? [];
  return [`sandbox_workspace_write.writable_roots=${JSON.stringify([...theirs, ...outside])}`];
}

function readRow({ type, payload }: Row, compactsAt: number): TranscriptRow {
  if (type === 'compacted') return { activities: [{ type: 'compacted' }] };
  if (payload.type === 'token_count' && payload.info) {
    const { last_token_usage: last, total_token_usage: total, model_context_window: window } = payload.info;
    const context = window && last.total_tokens / Math.min(compactsAt, window * COMPACTS_AT);
    // The row is repeated when only the rate limits change, so the running total tells one request from another.
    const id = JSON.stringify([total, last]);
    const request = { id, tokens: last.input_tokens - (last.cached_input_tokens ?? 0) + last.output_tokens };
    return { request, activities: window ? [{ type: 'usage', context }] : [] };
  }
  if (type !== 'response_item') return {};
  if (payload.type === 'message') {
    const text = textOf(payload.content);
    return payload.role === 'assistant' ? { activities: [{ type: 'reply', text }] } : { heard: text };
  }
  const tool = payload.name ?? '';
  const callId = payload.call_id;
  if (payload.output) return { activities: [{ type: 'tool-result', tool, text: textOf(payload.output), callId }] };
  const text = payload.arguments ?? payload.input ?? '';
  return tool ? { activities: [{ type: 'tool-call', tool, text, command: commandOf(payload.arguments), callId }] } : {};
}

export const adapter: Adapter = {
  reports: { tokens: true },
  usageIsExact: true,
  dialogs: codexDialogs,

  wire(launch: Invocation): Wiring {
    const handler = `{type="command",command=${JSON.stringify(HOOK_COMMAND)},timeout=${HOOK_TIMEOUT_SECONDS}}`;
    const overrides = [
      ...EVENTS.map((event) => `hooks.${event}=[{hooks=[${handler}]}]`),
      // Its login shell would drop the folder that holds `kickmux`.
      `shell_environment_policy.set.PATH=${JSON.stringify(launch.env.PATH ?? '')}`,
      // Without its snapshot, the login shell sets PATH last.
      ...(readConfig(launch).features?.shell_snapshot === false ? ['allow_login_shell=false'] : []),
      ...writableRoots(launch),
    ];
    // The shared background server would outlive the pane, and run hooks without this launch's variables.
    const alone = launch.args.includes('--no-daemon') ? [] : ['--no-daemon'];
    return { args: [...alone, ...overrides.flatMap((override) => ['-c', override]), ...launch.args] };
  },

  findTranscript(id: string, place: Place): string | undefined {
    for (const day of dayFolders(place)) {
      const name = namesIn(day).find((each) => each.endsWith(`-${id}.jsonl`));
      if (name) return join(day, name);
    }
    return undefined;
  },

  pastTranscripts: (place) => dayFolders(place).flatMap(transcriptsIn),
  refuseCall: refusalReply,

  recentConversations: (since, place) =>
    dayFolders(place)
      .slice(0, RECENT_DAYS)
      .flatMap(transcriptsIn)
      .filter((file) => (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= since)
      .map((transcript) => ({ id: transcript.slice(0, -'.jsonl'.length).slice(-36), transcript })),

  rowReader(place: Place): (row: Row) => TranscriptRow {
    const compactsAt = readConfig(place).model_auto_compact_token_limit ?? Number.POSITIVE_INFINITY;
    return (row: Row) => readRow(row, compactsAt);
  },
};
