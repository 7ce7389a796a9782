import { AGENT_COMMANDS } from './adapter.ts';

/** A word in which the shell expands nothing. */
const WORD = String.raw`(?:[\w./:,@%+-]|'[^']*'|"[^"$\x60\\]*")+`;
const PLAIN = new RegExp(
  String.raw`^(?:${AGENT_COMMANDS.join('|')})(?: +${WORD})*(?: +<< ?'(\w+)'\n(?:(?!\1\n).*\n)*\1)?$`,
);
const COVERS_KICKMUX = /\bkickmux\b|(^|,)\s*(shell|bash|run_shell_command)(\([*:]*\))?\s*(,|$)/i;

/**
 * Whether a command line is one of the agent's own commands and nothing more, with at most a quoted here-document.
 * It serves CLIs whose own allow rules cannot tell. With `--file` it is more, since the CLI may forbid that file.
 */
export function isOwnCommand(command: string): boolean {
  return PLAIN.test(command.trim()) && !/^.*\s--file/.test(command.trim().replace(/['"]/g, ''));
}

/** A hook's allow can beat the user's rules to deny or to ask, so none is given if one of them may mean kickmux. */
export function coversKickmux(rules: string[]): boolean {
  return rules.some((rule) => COVERS_KICKMUX.test(rule));
}
