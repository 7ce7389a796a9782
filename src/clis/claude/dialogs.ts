import type { DialogRequest, Ruling } from '../../core/dialogs/dialog.ts';
import { type DialogHooks, listInputs, markLines } from '../dialog-hooks.ts';

/** In seconds. The hook waits beside the dialog, for as long as the person may be away. */
export const DIALOG_HOOK_TIMEOUT: number = 7 * 24 * 60 * 60;

interface Question {
  question: string;
  options?: { label: string; description?: string }[];
}

interface Payload {
  hook_event_name: string;
  tool_name: string;
  tool_input: Record<string, string> & { questions?: Question[] };
}

function describeQuestion({ question, options = [] }: Question): string {
  const choices = options.map(
    ({ label, description }, at) => `  ${at + 1}. ${label}${description ? `: ${description}` : ''}`,
  );
  return [question, ...choices].join('\n');
}

function describeCall(tool: string, input: Payload['tool_input']): { lines: string[]; rule: string } {
  if (tool === 'Bash') {
    const { command = '', description: _description, ...others } = input;
    return { lines: [command, ...listInputs(others)], rule: `Bash(${command})` };
  }
  if (tool === 'Write' || tool === 'Edit') {
    const { file_path: path, content, old_string: before, new_string: after = content ?? '', ...others } = input;
    const removed = before ? [markLines('-', before)] : [];
    return {
      lines: [`${tool} ${path}`, ...listInputs(others), ...removed, markLines('+', after)],
      rule: `Edit(/${path})`,
    };
  }
  const host = tool === 'WebFetch' && URL.parse(input.url ?? '')?.hostname;
  const target = host ? `(domain:${host})` : tool === 'Read' ? `(/${input.file_path})` : '';
  return { lines: [`${tool} ${input.url ?? input.file_path ?? ''}`.trim(), ...listInputs(input)], rule: tool + target };
}

function decision({ tool_name: tool, tool_input: input }: Payload, ruling: Ruling): object {
  if (ruling.type === 'deny') return { behavior: 'deny', message: ruling.message };
  // It ignores a bare allow for a plan.
  if (ruling.type === 'allow') return { behavior: 'allow', updatedInput: tool === 'ExitPlanMode' ? input : undefined };
  const answers = input.questions?.map(({ question, options }, _at, all) => [
    question,
    (all.length === 1 && /^\d+$/.test(ruling.text) && options?.[Number(ruling.text) - 1]?.label) || ruling.text,
  ]);
  return { behavior: 'allow', updatedInput: { ...input, answers: Object.fromEntries(answers ?? []) } };
}

export const claudeDialogs: DialogHooks = {
  read(payload: unknown): DialogRequest | undefined {
    const { hook_event_name: event, tool_name: tool, tool_input: input } = payload as Payload;
    if (event !== 'PermissionRequest') return undefined;
    if (tool === 'AskUserQuestion')
      return { kind: 'question', tool, text: (input.questions ?? []).map(describeQuestion).join('\n') };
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
