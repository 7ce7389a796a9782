import { dirname } from 'node:path';
import { parse as parseShell } from 'shell-quote';
import { shellWord } from '../../common/text.ts';
import type { DialogRequest } from '../../core/dialogs/dialog.ts';
import { type DialogHooks, listInputs, type Question, questionRequest } from '../dialog-hooks.ts';

const PATCHED_FILE = /(?<=^\*\*\* (?:Add|Update|Delete) File: ).*/gm;

interface Payload {
  hook_event_name: string;
  tool_name: string;
  tool_input: { command?: string; questions?: Question[] };
}

/** A rule matches the words of one command, so a command line gets the rule for its first. */
function prefixRule(command: string): string {
  const parts = parseShell(command, (name) => `$${name}`);
  const end = parts.findIndex((part) => typeof part !== 'string');
  const words = JSON.stringify(end < 0 ? parts : parts.slice(0, end));
  return `~/.codex/rules/default.rules: prefix_rule(pattern=${words}, decision="allow")`;
}

function folderRule(files: string[]): string {
  const folders = new Set(files.map((file) => `--add-dir ${shellWord(dirname(file))}`));
  return ['--sandbox workspace-write', ...folders].join(' ');
}

// Any call may lead to a dialog. PermissionRequest would say which, but each new hook makes Codex stop at start-up for
// a review, and while that hook waits Codex shows no dialog for the keyboard to answer.
export const codexDialogs: DialogHooks = {
  read(payload: unknown): DialogRequest | undefined {
    const { hook_event_name: event, tool_name: tool, tool_input: input } = payload as Payload;
    if (event !== 'PreToolUse') return undefined;
    if (tool === 'request_user_input') return questionRequest(tool, input.questions ?? []);
    const { command = [tool, ...listInputs(input)].join('\n') } = input;
    const files = tool === 'apply_patch' ? command.match(PATCHED_FILE) : null;
    const text = files ? `Edit ${files.join(', ')}\n${command}` : command;
    return {
      kind: 'permission',
      tool,
      text,
      rule: tool === 'Bash' ? prefixRule(text) : files ? folderRule(files) : undefined,
    };
  },
};
