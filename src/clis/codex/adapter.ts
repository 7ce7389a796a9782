import { statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { TranscriptRow } from '../activity.ts';
import {
  type Adapter,
  addHooks,
  HOOK_COMMAND,
  HOOK_TIMEOUT_SECONDS,
  type Invocation,
  namesIn,
  type Place,
  transcriptsIn,
  type Wiring,
  withOptions,
} from '../adapter.ts';
import { commandOf, refusalReply, textOf } from '../hooks.ts';
import { type CodexConfig, codexHome, givenConfig, readConfig, writesByProfile } from './config.ts';
import { codexDialogs } from './dialogs.ts';
import { hookReader } from './hooks.ts';

/** Their replies carry text, which Codex would cut in the middle past about 10,000 bytes. */
const CARRYING_EVENTS = ['UserPromptSubmit', 'PostToolUse'];
export const EVENTS: string[] = [...CARRYING_EVENTS, 'SessionStart', 'PreToolUse', 'Stop', 'SubagentStop'];
/** Codex compacts at 90% of the model's window, and reports 95% of the window as its size. */
const COMPACTS_AT = 90 / 95;
const RECENT_DAYS = 2;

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
    turn_id?: string;
    name?: string;
    call_id?: string;
    content?: unknown;
    arguments?: string;
    input?: string;
    output?: unknown;
    info?: { last_token_usage: Usage; total_token_usage?: Usage; model_context_window?: number };
  };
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
function writableRoots(launch: Invocation, config: Partial<CodexConfig>): string[] {
  const needed = [launch.env.KICKMUX_REQUESTS ?? [], dirname(resolve(launch.root, launch.handoffFile))].flat();
  const outside = needed.filter((folder) => !`${folder}/`.startsWith(`${launch.cwd}/`));
  if (writesByProfile(config)) return outside.flatMap((folder) => ['--add-dir', folder]);
  const theirs = config.sandbox_workspace_write?.writable_roots ?? [];
  return outside.length > 0 ? setting('sandbox_workspace_write.writable_roots', [...theirs, ...outside]) : [];
}

function hookSettings(args: string[]): string[] {
  const handler = { type: 'command', command: HOOK_COMMAND, timeout: HOOK_TIMEOUT_SECONDS };
  const given = givenConfig(args).hooks;
  return EVENTS.flatMap((event) => {
    const ours = CARRYING_EVENTS.includes(event) ? { ...handler, additionalContextLimit: 0 } : handler;
    return setting(`hooks.${event}`, addHooks(given, [event], ours)[event]);
  });
}

function setting(key: string, value: unknown): string[] {
  return ['-c', `${key}=${inlineToml(value)}`];
}

function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml)}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, part]) => `${JSON.stringify(key)}=${inlineToml(part)}`)}}`;
}

function readRow({ type, payload }: Row, compactsAt: number): TranscriptRow {
  if (type === 'compacted') return { activities: [{ type: 'compacted' }] };
  if (payload.type === 'token_count' && payload.info) {
    const { last_token_usage: last, total_token_usage: total, model_context_window: window } = payload.info;
    const context = window && last.total_tokens / Math.min(compactsAt, window * COMPACTS_AT);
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
    const config = readConfig(launch);
    const theirPath = config.shell_environment_policy?.set?.PATH;
    const path = theirPath === undefined ? (launch.env.PATH ?? '') : `${launch.binDir}:${theirPath}`;
    // These come last and so prevail. Each holds what the user has set under the same key.
    const options = [
      // The shared background server would outlive the pane, and run hooks without this launch's variables.
      ...(launch.args.includes('--no-daemon') ? [] : ['--no-daemon']),
      ...hookSettings(launch.args),
      // Its login shell would drop the folder that holds `kickmux`.
      ...setting('shell_environment_policy.set.PATH', path),
      // Without its snapshot, the login shell sets PATH last.
      ...(config.features?.shell_snapshot === false ? setting('allow_login_shell', false) : []),
      // Its offer to update is a dialog, at which a restart in the night would stop.
      ...setting('check_for_update_on_startup', false),
      ...writableRoots(launch, config),
    ];
    return { args: withOptions(launch.args, options) };
  },

  hookReader,
  resultNoise: /^(Chunk ID|Wall time): .*\n?/gm,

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
    let turn: string | undefined;
    let lastTotals: string | undefined;
    return (row: Row) => {
      turn = row.payload.turn_id ?? turn;
      const { request, ...read } = readRow(row, compactsAt);
      // The totals are written again when only the rate limits change, and another thread's may be the same.
      if (!request || request.id === lastTotals) return read;
      lastTotals = request.id;
      return { ...read, request: { ...request, id: `${turn} ${request.id}` } };
    };
  },
};
