import type { DialogRequest } from '../../core/dialogs/dialog.ts';
import { type DialogHooks, listInputs } from '../dialog-hooks.ts';

interface Payload {
  hook_event_name?: string;
  tool_name?: string;
  tool_input: { summary: string };
  hookName?: string;
  toolName: string;
  toolInput: { command?: string; file_path?: string; diff?: string };
}

// The hook comes before its own rules are applied, and its dialog opens only afterwards, so it is answered with a key.
export const copilotDialogs: DialogHooks = {
  read(payload: unknown): DialogRequest | undefined {
    const { hook_event_name: event, tool_name: called = '', tool_input: given } = payload as Payload;
    if (event === 'PreToolUse' && /^exit_?plan_?mode$/i.test(called))
      return { kind: 'plan', tool: called, text: given.summary };
    const { hookName, toolName: tool, toolInput: input } = payload as Payload;
    if (hookName !== 'permissionRequest') return undefined;
    const kind = 'permission';
    const { command, file_path: file, diff } = input;
    if (command) return { kind, tool, text: command, rule: `--allow-tool='shell(${command.split(/\s/, 1)[0]})'` };
    if (diff) return { kind, tool, text: `Edit ${file}\n${diff.trim()}`, rule: '--allow-tool=write' };
    return { kind, tool, text: [tool, ...listInputs(input)].join('\n') };
  },
};
