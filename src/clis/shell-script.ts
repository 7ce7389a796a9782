export interface ScriptWord {
  /** Without its quotes, and with plain variables filled in. A substituted command stays as it was written. */
  value: string;
  source: string;
  start: number;
  end: number;
}

const SUBSTITUTION = String.raw`\$\([^()]*\)|\x60[^\x60]*\x60`;
const QUOTED = String.raw`'[^']*'|"(?:\\.|${SUBSTITUTION}|(?!${SUBSTITUTION})[^"\\])*"`;
const WORD = String.raw`(?:${QUOTED}|${SUBSTITUTION}|\\.|[^\s;&|()<>'"\\])+`;
const TOKEN = new RegExp(String.raw`\\\n|(?<end>#[^\n]*|\d*[<>]+&?|[;&|()\n])|${WORD}`, 'gs');
const PART = new RegExp(String.raw`${QUOTED}|\\.|[^'"\\]+`, 'gs');
const KEYWORD = /^(if|then|else|elif|while|until|do|\{|!)$/;

/** The words of each simple command in a shell script, up to its first redirection. Nothing is run. */
export function simpleCommands(script: string, env: NodeJS.ProcessEnv): ScriptWord[][] {
  const commands: ScriptWord[][] = [[]];
  let redirected = false;
  for (const { 0: source, index: start, groups } of script.matchAll(TOKEN)) {
    const words = commands.at(-1) ?? [];
    if (groups?.end) {
      redirected = /^\d*[<>]/.test(source);
      commands.push([]);
    } else if (!redirected && source !== '\\\n' && (words.length > 0 || !KEYWORD.test(source))) {
      words.push({ value: unquote(source, env), source, start, end: start + source.length });
    }
  }
  return commands.filter((words) => words.length > 0);
}

function unquote(source: string, env: NodeJS.ProcessEnv): string {
  const fill = (text: string): string =>
    text.replace(/\\([$"\\`])|\$\{(\w+)\}|\$(\w+)/g, (whole, escaped, braced, bare) => {
      return escaped ?? env[braced ?? bare] ?? whole;
    });
  return source.replace(/(?<=^|^\w+=)~(?=\/|$)/, '$HOME').replace(PART, (part) => {
    if (part.startsWith("'")) return part.slice(1, -1);
    if (part.startsWith('\\')) return part.slice(1);
    return fill(part.startsWith('"') ? part.slice(1, -1) : part);
  });
}
