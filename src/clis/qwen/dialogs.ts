import type { DialogRequest } from '../../core/dialogs/dialog.ts';
import { type DialogHooks, listInputs, markLines } from '../dialog-hooks.ts';

interface Payload {
  hook_event_name?: string;
  tool_name: string;
  tool_input: { command?: string; file_path?: string; content?: string; description?: string };
}

// Its dialog opens only once the hook has answered, so it is answered with a key.
export const qwenDialogs: DialogHooks = {
  read(payload: unknown): DialogRequest | undefined {
    const { hook_event_name: name, tool_name: tool, tool_input: input } = payload as Payload;
    if (name !== 'PermissionRequest' || tool === 'ask_user_question') return undefined;
    const kind = 'permission';
    const { command, description: _description, ...others } = input;
    if (command !== undefined) {
      const text = [command, ...listInputs(others)].join('\n');
      return { kind, tool, text, rule: `permissions.allow: Bash(${command})` };
    }
    const rule = input.file_path === undefined ? undefined : '--approval-mode auto-edit';
    if (tool !== 'write_file') return { kind, tool, text: [tool, ...listInputs(input)].join('\n'), rule };
    return { kind, tool, text: `Write ${input.file_path}\n${markLines('+', input.content ?? '')}`, rule };
  },
};
