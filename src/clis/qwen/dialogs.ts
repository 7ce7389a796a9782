import type { DialogRequest } from '../../core/dialogs/dialog.ts';
import { type DialogHooks, editLines, listInputs, type Question, questionRequest } from '../dialog-hooks.ts';

interface Payload {
  hook_event_name?: string;
  tool_name: string;
  tool_input: Record<string, string | undefined> & { questions?: Question[] };
}

// Its dialog opens only once the hook has answered, so it is answered with a key.
export const qwenDialogs: DialogHooks = {
  read(payload: unknown): DialogRequest | undefined {
    const { hook_event_name: name, tool_name: tool, tool_input: input } = payload as Payload;
    if (name !== 'PermissionRequest') return undefined;
    if (tool === 'ask_user_question') return questionRequest(tool, input.questions ?? []);
    if (tool === 'exit_plan_mode') return { kind: 'plan', tool, text: input.plan ?? '' };
    const kind = 'permission';
    const { command, description: _description, ...others } = input;
    if (command !== undefined) {
      const text = [command, ...listInputs(others)].join('\n');
      return { kind, tool, text, rule: `permissions.allow: Bash(${command})` };
    }
    const verb = tool === 'write_file' ? 'Write' : tool === 'edit' ? 'Edit' : undefined;
    if (!verb) return { kind, tool, text: [tool, ...listInputs(input)].join('\n') };
    return { kind, tool, text: editLines(verb, input).join('\n'), rule: '--approval-mode auto-edit' };
  },
};
