import type { DialogRequest, Ruling } from '../../core/dialogs/dialog.ts';
import { answerTo, type DialogHooks, editLines, listInputs, type Question, questionRequest } from '../dialog-hooks.ts';

/** In seconds. The hook waits beside the dialog, for as long as the person may be away. */
export const DIALOG_HOOK_TIMEOUT: number = 7 * 24 * 60 * 60;

interface Payload {
  hook_event_name: string;
  tool_name: string;
  tool_input: Record<string, string> & { questions?: Question[] };
}

function describeCall(tool: string, input: Payload['tool_input']): { lines: string[]; rule: string } {
  if (tool === 'Bash') {
    const { command = '', description: _description, ...others } = input;
    return { lines: [command, ...listInputs(others)], rule: `Bash(${command})` };
  }
  if (tool === 'Write' || tool === 'Edit') return { lines: editLines(tool, input), rule: `Edit(/${input.file_path})` };
  const host = tool === 'WebFetch' && URL.parse(input.url ?? '')?.hostname;
  const target = host ? `(domain:${host})` : tool === 'Read' ? `(/${input.file_path})` : '';
  return { lines: [`${tool} ${input.url ?? input.file_path ?? ''}`.trim(), ...listInputs(input)], rule: tool + target };
}

function decision({ tool_name: tool, tool_input: input }: Payload, ruling: Ruling): object {
  if (ruling.type === 'deny') return { behavior: 'deny', message: ruling.message };
  // It ignores a bare allow for a plan.
  if (ruling.type === 'allow') return { behavior: 'allow', updatedInput: tool === 'ExitPlanMode' ? input : undefined };
  const { questions = [] } = input;
  const answers = questions.map(({ question }) => [question, answerTo(questions, ruling.text)]);
  return { behavior: 'allow', updatedInput: { ...input, answers: Object.fromEntries(answers) } };
}

export const claudeDialogs: DialogHooks = {
  read(payload: unknown): DialogRequest | undefined {
    const { hook_event_name: event, tool_name: tool, tool_input: input } = payload as Payload;
    if (event !== 'PermissionRequest') return undefined;
    if (tool === 'AskUserQuestion') return questionRequest(tool, input.questions ?? []);
    if (tool === 'ExitPlanMode') {
      const { plan = '', planFilePath: _file, ...others } = input;
      return { kind: 'plan', tool, text: [plan, ...listInputs(others)].join('\n') };
    }
    const { lines, rule } = describeCall(tool, input);
    return { kind: 'permission', tool, text: lines.join('\n'), rule: `permissions.allow: ${rule}` };
  },

  reply: (payload: unknown, ruling: Ruling): object => ({
    hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: decision(payload as Payload, ruling) },
  }),
};
