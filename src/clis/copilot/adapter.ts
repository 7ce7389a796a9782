import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { EXCHANGE } from '../../common/exchange.ts';
import {
  type Adapter,
  HOOK_COMMAND,
  HOOK_TIMEOUT_SECONDS,
  type Invocation,
  namesIn,
  type Place,
  type Wiring,
  withOptions,
  writeLaunchFile,
} from '../adapter.ts';
import { commandOf, type HookEvent, readHook } from '../hooks.ts';
import { coversKickmux, isOwnCommand } from '../own-command.ts';
import { copilotDialogs } from './dialogs.ts';
import { allSettings, copilotHome } from './settings.ts';
import { readRow } from './transcript.ts';

/** Under Claude Code's names for them, it sends nearly Claude Code's payloads. */
const EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PermissionRequest',
  'PostToolUse',
  'PostToolUseFailure',
  'Stop',
  'ErrorOccurred',
];

function forbidsKickmux(place: Place & { args: string[] }): boolean {
  const rules = allSettings(place).flatMap(({ permissions }) =>
    [permissions?.deny ?? [], permissions?.ask ?? []].flat(),
  );
  let denying = false;
  for (const word of place.args) {
    if (word.startsWith('-')) denying = word.startsWith('--deny-tool');
    if (denying) rules.push(word.replace(/^--deny-tool=?/, ''));
  }
  return coversKickmux(rules);
}

function hookReader(place: Place & { args: string[] }): (body: unknown) => HookEvent {
  const mayAllow = !forbidsKickmux(place);
  return (body: unknown): HookEvent => {
    const payload = Object(body);
    const event = readHook({ ...payload, tool_response: payload.tool_result?.text_result_for_llm });
    // It comes for each try. A failure shows only once the turn has ended with it.
    if (payload.error_context === 'model_call' && event.conversation) {
      return { ...event, turn: { failure: String(payload.error?.message) } };
    }
    // What is added to a failed call reaches the model but not the transcript, so it would have no receipt.
    if (event.name === 'PostToolUseFailure') return { ...event, carriesText: false };
    // Its own allow rules can only name a whole program, and `kickmux down` is not the agent's to run.
    const command =
      payload.hookName === 'permissionRequest' && payload.toolName === 'bash' && commandOf(payload.toolInput);
    return mayAllow && command && isOwnCommand(command) ? { ...event, reply: { behavior: 'allow' } } : event;
  };
}

function writePlugin(launchDir: string): string {
  const folder = join(launchDir, 'copilot-plugin');
  mkdirSync(folder, { recursive: true });
  const handler = { type: 'command', bash: HOOK_COMMAND, timeoutSec: HOOK_TIMEOUT_SECONDS };
  const hooks = Object.fromEntries(EVENTS.map((event) => [event, [handler]]));
  writeLaunchFile(folder, 'hooks.json', JSON.stringify({ version: 1, hooks }));
  writeLaunchFile(folder, 'plugin.json', JSON.stringify({ name: 'kickmux', hooks: 'hooks.json' }));
  return folder;
}

function transcriptPath(id: string, place: Place): string {
  return join(copilotHome(place), 'session-state', id, 'events.jsonl');
}

export const adapter: Adapter = {
  wire({ args, launchDir, root, cwd, handoffFile }: Invocation): Wiring {
    const handoff = resolve(root, handoffFile);
    // Outside its own folder it asks before it reads.
    const outside =
      cwd === root ? [] : [dirname(handoff), ...['messages', 'answers'].map((name) => join(root, EXCHANGE, name))];
    for (const folder of outside) mkdirSync(folder, { recursive: true });
    return {
      args: withOptions(args, [
        `--plugin-dir=${writePlugin(launchDir)}`,
        // A path with a bracket or a comma would make the rule malformed, and that stops the CLI.
        ...(/[(),]/.test(handoff) ? [] : [`--allow-tool=write(${handoff})`]),
        ...outside.map((folder) => `--add-dir=${folder}`),
      ]),
    };
  },

  reports: { tokens: true },
  hookReader,
  hookReply: (_event: HookEvent, text: string) => ({ additionalContext: text }),
  refuseCall: (_event: HookEvent, reason: string) => ({ permissionDecision: 'deny', permissionDecisionReason: reason }),
  dialogs: copilotDialogs,
  resultNoise: /(?<=<shellId: )\d+/g,
  usageIsExact: true,

  findTranscript: (id: string, place: Place) => [transcriptPath(id, place)].find(existsSync),
  pastTranscripts: (place: Place) =>
    namesIn(join(copilotHome(place), 'session-state'))
      .map((id) => transcriptPath(id, place))
      .filter(existsSync),
  rowReader: () => readRow,
};
