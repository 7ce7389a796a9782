import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Activity, TranscriptRow } from '../activity.ts';
import {
  type Adapter,
  addHooks,
  allowRules,
  HOOK_COMMAND,
  HOOK_TIMEOUT_SECONDS,
  type Invocation,
  namesIn,
  type Place,
  readSettings,
  transcriptsIn,
  type Wiring,
  writeLaunchFile,
} from '../adapter.ts';
import { commandOf, type HookEvent, readHook, refusalReply, textOf } from '../hooks.ts';
import { coversKickmux, isOwnCommand } from '../own-command.ts';
import { nearestTrustLevel } from '../preflight.ts';
import { qwenDialogs } from './dialogs.ts';
import {
  defaultsFile,
  projectsFolder,
  type Settings,
  setting,
  settingsFiles,
  trustLevel,
  trustRules,
} from './settings.ts';

const EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PermissionRequest',
  'PostToolUse',
  'PostToolUseFailure',
  'Stop',
  'StopFailure',
];
/** Its suggestions look like a draft, and the other two open dialogs. Each would hold every message. */
const UNATTENDED = { enableFollowupSuggestions: false, enableWelcomeBack: false, enableUserFeedback: false };
/** What it assumes of a model that it does not know. */
const USUAL_WINDOW = 200_000;
const COMPACTS_AT = 0.85;
/** It compacts early enough to leave this much for the summary and a margin. */
const RESERVE = 33_000;

interface Part {
  text?: string;
  thought?: boolean;
  functionCall?: { id?: string; name: string; args: unknown };
  functionResponse?: { id?: string; name: string; response: unknown };
}

interface Row {
  uuid: string;
  type: string;
  subtype?: string;
  message?: { parts: Part[] };
  usageMetadata?: { totalTokenCount: number; cachedContentTokenCount?: number };
  contextWindowSize?: number;
}

function compactionPoint(window: number, chosen: Settings['context'] = {}): number {
  const { autoCompactThreshold = COMPACTS_AT, autoCompactTokenLimit = window } = chosen;
  return Math.min(window * autoCompactThreshold, window > RESERVE ? window - RESERVE : window, autoCompactTokenLimit);
}

function toolSteps({ functionCall: call, functionResponse: result }: Part): Activity[] {
  if (result) return [{ type: 'tool-result', tool: result.name, text: textOf(result.response), callId: result.id }];
  if (!call) return [];
  return [
    { type: 'tool-call', tool: call.name, text: textOf(call.args), command: commandOf(call.args), callId: call.id },
  ];
}

function readRow(row: Row, context: Settings['context'] | undefined): TranscriptRow {
  const { type, usageMetadata: usage, contextWindowSize: window = USUAL_WINDOW } = row;
  if (row.subtype === 'chat_compression') return { activities: [{ type: 'compacted' }] };
  const parts = row.message?.parts ?? [];
  const activities = parts.flatMap(toolSteps);
  if (type === 'user' || type === 'tool_result') return { heard: textOf(parts), activities };
  if (type !== 'assistant') return {};
  activities.unshift({
    type: 'reply',
    text: parts.flatMap((part) => (part.thought ? [] : (part.text ?? []))).join(''),
  });
  if (!usage) return { activities };
  activities.push({ type: 'usage', context: usage.totalTokenCount / compactionPoint(window, context) });
  return {
    activities,
    request: { id: row.uuid, tokens: usage.totalTokenCount - (usage.cachedContentTokenCount ?? 0) },
  };
}

const ALLOW = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };

function hookReader(place: Place): (body: unknown) => HookEvent {
  // Its deny rules are applied before the hook.
  const asked = settingsFiles(place).flatMap((file) => readSettings<Settings>(file).permissions?.ask ?? []);
  const mayAllow = !coversKickmux(asked);
  return (body: unknown): HookEvent => {
    const { crons, background_tasks: tasks, source, ...others } = Object(body);
    const running = Array.isArray(tasks) ? tasks.filter((task) => task?.status === 'running') : undefined;
    // A branch is a new id for the same history.
    const start = source === 'branch' ? 'resume' : source;
    const event = readHook({ ...others, source: start, session_crons: crons, background_tasks: running });
    const asks = event.name === 'PermissionRequest' && others.tool_name === 'run_shell_command';
    return asks && mayAllow && isOwnCommand(commandOf(others.tool_input) ?? '') ? { ...event, reply: ALLOW } : event;
  };
}

/** Its trust goes by path alone, and a worktree lies outside the project that the person has trusted. */
function trustOfOwner(launch: Invocation): Record<string, string> {
  const rules = trustRules(launch);
  if (nearestTrustLevel(rules, launch.cwd) || !trustLevel(launch)?.startsWith('TRUST')) return {};
  const widened = JSON.stringify({ ...rules, [launch.cwd]: 'TRUST_FOLDER' });
  return { QWEN_CODE_TRUSTED_FOLDERS_PATH: writeLaunchFile(launch.launchDir, 'qwen-trust.json', widened) };
}

export const adapter: Adapter = {
  // Hooks and allow rules add up across layers, so the weakest one will do, and every deny rule still wins.
  wire(launch: Invocation): Wiring {
    const given = readSettings<Settings>(defaultsFile(launch));
    const handler = { type: 'command', name: 'kickmux', command: HOOK_COMMAND, timeout: HOOK_TIMEOUT_SECONDS };
    // Its rules for commands would let a redirection through and stop at a here-document, so the hook decides those.
    const forFiles = allowRules(launch).filter((rule) => !rule.startsWith('Bash('));
    const settings = {
      ...given,
      ui: { ...UNATTENDED, ...given.ui },
      hooks: addHooks(given.hooks, EVENTS, handler),
      permissions: { ...given.permissions, allow: [...(given.permissions?.allow ?? []), ...forFiles] },
    };
    const file = writeLaunchFile(launch.launchDir, 'qwen-defaults.json', JSON.stringify(settings));
    return { args: launch.args, env: { QWEN_CODE_SYSTEM_DEFAULTS_PATH: file, ...trustOfOwner(launch) } };
  },

  reports: { tokens: true },
  hookReader,
  hooksAtStart: true,
  refuseCall: refusalReply,
  replyLimits: { size: 8000, unsafe: /[<>]/ },
  dialogs: qwenDialogs,
  resultNoise: /^Process Group PGID: .*\n?/gm,
  hooksAreInherited: true,
  usageIsExact: true,

  findTranscript(id: string, place: Place): string | undefined {
    const projects = projectsFolder(place);
    return namesIn(projects)
      .map((project) => join(projects, project, 'chats', `${id}.jsonl`))
      .find(existsSync);
  },

  subagentTranscripts: (transcript: string) =>
    transcriptsIn(join(dirname(transcript), '../subagents', basename(transcript, '.jsonl'))),

  pastTranscripts(place: Place): string[] {
    const projects = projectsFolder(place);
    return namesIn(projects)
      .filter((project) => project.startsWith(place.cwd.replace(/[^a-zA-Z0-9]/g, '-')))
      .flatMap((project) => transcriptsIn(join(projects, project, 'chats')));
  },

  rowReader(place: Place): (row: Row) => TranscriptRow {
    const context = setting(place, (settings) => settings.context);
    return (row: Row) => readRow(row, context);
  },
};
