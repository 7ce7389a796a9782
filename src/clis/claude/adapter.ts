import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../../common/text.ts';
import type { Activity, TranscriptRow } from '../activity.ts';
import {
  type Adapter,
  addHooks,
  allowRules,
  bypassProxy,
  HOOK_COMMAND,
  HOOK_TIMEOUT_SECONDS,
  type Invocation,
  namesIn,
  type Place,
  takeOption,
  transcriptsIn,
  type Wiring,
  withOptions,
  writeLaunchFile,
} from '../adapter.ts';
import { commandOf, refusalReply, textOf } from '../hooks.ts';
import { claudeDialogs, DIALOG_HOOK_TIMEOUT } from './dialogs.ts';
import { allSettings, configFolder, givenSettings } from './settings.ts';

const HTTP_EVENTS = ['UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'Stop', 'StopFailure'];
/** Used only until the status line reports, since the transcript does not give the window's size. */
const SMALLEST_WINDOW = 200_000;

interface Block {
  type: string;
  text?: string;
  id?: string;
  tool_use_id?: string;
  name?: string;
  input?: unknown;
  content?: unknown;
}

interface Row {
  type: string;
  isSidechain?: boolean;
  attachment: { type: string; content?: unknown; prompt?: unknown };
  message: { id: string; content: string | Block[]; usage?: Record<string, number> };
}

export function hookUrl(port: number | '*'): string {
  return `http://127.0.0.1:${port}/kickmux`;
}

/** A per-launch status line replaces the user's, so ours runs theirs. */
function statusLine(launch: Invocation): object {
  const checkoutMayRun = !allSettings(launch).some((each) => each.disableAllHooksInCheckout);
  const theirs = allSettings(launch, checkoutMayRun).find((each) => each.statusLine?.command);
  const report = `${HOOK_COMMAND} >/dev/null`;
  const command = theirs
    ? `report=$(cat); printf %s "$report" | ${report} 2>&1 & printf '%s\\n' "$report" | eval ${shellWord(theirs.statusLine?.command ?? '')}`
    : report;
  return { ...theirs?.statusLine, type: 'command', command };
}

function requestOf({ id, usage }: Row['message']): TranscriptRow['request'] {
  const { input_tokens = 0, cache_creation_input_tokens = 0, output_tokens = 0 } = usage ?? {};
  return { id, tokens: input_tokens + cache_creation_input_tokens + output_tokens };
}

function readRow({ type, isSidechain, attachment, message }: Row): TranscriptRow {
  if (isSidechain) return { request: requestOf(message) };
  if (type === 'attachment' && ['hook_additional_context', 'queued_command'].includes(attachment.type)) {
    return { heard: textOf([attachment.content, attachment.prompt]) };
  }
  if (type !== 'user' && type !== 'assistant') return {};
  const blocks = typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content;
  const text = blocks.flatMap((block) => block.text ?? []).join('\n');
  const activities = blocks.flatMap((block: Block): Activity[] => {
    if (block.type === 'tool_use')
      return [
        {
          type: 'tool-call',
          tool: block.name ?? '',
          text: textOf(block.input),
          command: commandOf(block.input),
          callId: block.id,
        },
      ];
    return block.type === 'tool_result'
      ? [{ type: 'tool-result', tool: '', text: textOf(block.content), callId: block.tool_use_id }]
      : [];
  });
  if (type === 'user') return { heard: text, activities };
  const { input_tokens = 0, cache_creation_input_tokens = 0, cache_read_input_tokens = 0 } = message.usage ?? {};
  const tokens = input_tokens + cache_creation_input_tokens + cache_read_input_tokens;
  if (tokens) activities.push({ type: 'usage', context: tokens / SMALLEST_WINDOW });
  return { activities: [{ type: 'reply', text }, ...activities], request: requestOf(message) };
}

export const adapter: Adapter = {
  hooksAtStart: true,
  reports: { cost: true, tokens: true },
  // Past this, it gives the model a preview in place of the text.
  replyLimits: { size: 8000 },

  wire(launch: Invocation): Wiring {
    const { rest, value } = takeOption(launch.args, '--settings');
    const given = givenSettings(value, launch.cwd);
    const timeout = HOOK_TIMEOUT_SECONDS;
    // SessionStart is the one event that Claude Code does not send over HTTP.
    const atStart = addHooks(given.hooks, ['SessionStart'], { type: 'command', command: HOOK_COMMAND, timeout });
    const overHttp = {
      type: 'http',
      url: hookUrl(launch.hookPort),
      headers: { Authorization: 'Bearer $KICKMUX_LAUNCH' },
      allowedEnvVars: ['KICKMUX_LAUNCH'],
      timeout,
    };
    const atDialogs = addHooks(atStart, ['PermissionRequest'], { ...overHttp, timeout: DIALOG_HOOK_TIMEOUT });
    const settings = {
      ...given,
      hooks: addHooks(atDialogs, HTTP_EVENTS, overHttp),
      permissions: { ...given.permissions, allow: [...(given.permissions?.allow ?? []), ...allowRules(launch)] },
      statusLine: statusLine(launch),
    };
    const file = writeLaunchFile(launch.launchDir, 'claude-settings.json', JSON.stringify(settings));
    return { args: withOptions(rest, ['--settings', file]), env: bypassProxy(launch) };
  },

  dialogs: claudeDialogs,

  findTranscript(id: string, place: Place): string | undefined {
    const projects = join(configFolder(place), 'projects');
    return namesIn(projects)
      .map((project) => join(projects, project, `${id}.jsonl`))
      .find(existsSync);
  },

  subagentTranscripts(transcript: string): string[] {
    return transcriptsIn(join(transcript.replace(/\.jsonl$/, ''), 'subagents'));
  },

  pastTranscripts(place: Place): string[] {
    const projects = join(configFolder(place), 'projects');
    // A folder is named after its project's path, cut short if that is long.
    const start = place.cwd.replace(/[^a-z\d]/gi, '-').slice(0, 200);
    return namesIn(projects).flatMap((name) => (name.startsWith(start) ? transcriptsIn(join(projects, name)) : []));
  },

  refuseCall: refusalReply,

  rowReader: () => readRow,
};
