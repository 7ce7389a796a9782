import type { DialogRequest } from '../../core/dialogs/dialog.ts';
import { type DialogHooks, listInputs, type Question, questionRequest } from '../dialog-hooks.ts';

interface Payload {
  hook_event_name?: string;
  tool_name?: string;
  tool_input: { questions: Question[] };
  notification_type?: string;
  details: { type: string; title?: string; command?: string; filePath?: string; fileDiff?: string };
}

// No hook of Gemini CLI can allow a call, unless a policy has allowed it first, and that runs it when the hook fails.
export const geminiDialogs: DialogHooks = {
  read(payload: unknown): DialogRequest | undefined {
    const {
      hook_event_name: event,
      tool_name: tool,
      tool_input: input,
      notification_type: notice,
      details,
    } = payload as Payload;
    if (event === 'BeforeTool' && tool === 'ask_user') return questionRequest(tool, input.questions);
    if (notice !== 'ToolPermission' || details.type === 'ask_user') return undefined;
    const { type, title = type, ...others } = details;
    const { command, filePath, fileDiff } = others;
    const kind = 'permission';
    if (command)
      return { kind, tool: 'run_shell_command', text: command, rule: `tools.allowed: run_shell_command(${command})` };
    if (fileDiff) return { kind, tool: type, text: `Edit ${filePath}\n${fileDiff}`, rule: '--approval-mode auto_edit' };
    return { kind, tool: type, text: [title, ...listInputs(others)].join('\n') };
  },
};
