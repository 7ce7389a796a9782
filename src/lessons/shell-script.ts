// Splits a shell script into its commands. It expands and runs nothing. Libraries that split shell words know neither
// here-documents nor `$(...)`, and agents write every commit message with both.

export interface ShellCommand {
  /** Without their quotes, and without redirections. */
  words: string[];
  /** The files that it is redirected to or from, each after its operator. */
  redirections: string[];
  /** Its here-documents and here-strings. */
  input: string[];
  /** What joins it to the next: `|`, `&&`, `;` and so on. */
  operator: string;
}

const MAX_DEPTH = 20;
const OPERATOR = /&&|\|\||\|&?|;;?|&(?!>)|[()\n]/y;
const REDIRECTION = /\d*(?:<<<|<<-?|&>>?|>>|[<>][&|]?)(?!\()/y;
const BLANKS = /(?:[ \t\r]|\\\n)+|#.*/y;
const BARE = /[^ \t\r\n;&|<>()'"\\$`]+/y;
const IN_QUOTES = /[^"\\$`]+/y;
const SINGLE_QUOTED = /'[^']*'?|\$'(?:[^'\\]|\\[\s\S])*'?/y;
const BACKQUOTED = /`[^`]*`?/y;
/** No command is in these, and their `<<`, `#` and spaces are not the shell's. */
const ARITHMETIC = /\$?\(\((?:[^()]|\([^()]*\)){0,500}\)\)/y;
const PARAMETER = /\$\{[^{}$`]*\}/y;
const SUBSTITUTION = /[$<>]\(/y;
/** Stands for what a substitution gives, which is not known. */
const UNKNOWN = '$_';

/** Every command, those inside substitutions included. It never throws: what is left open ends with the text. */
export function parseScript(script: string, depth: number = 0): ShellCommand[] {
  const parser = new ScriptParser(script, depth);
  parser.readCommands(false);
  return parser.commands.filter(({ words, redirections }) => words.length + redirections.length > 0);
}

function unquoted(quoted: string): string {
  const text = quoted.replace(/^\$?'|'$/g, '');
  return quoted.startsWith('$') ? text.replace(/\\([n'\\])/g, (_, sign) => (sign === 'n' ? '\n' : sign)) : text;
}

class ScriptParser {
  readonly commands: ShellCommand[] = [];
  private readonly script: string;
  private depth: number;
  private at = 0;
  /** Here-documents whose text starts on the next line. */
  private awaited: { command: ShellCommand; delimiter: string; expands: boolean }[] = [];

  constructor(script: string, depth: number) {
    this.script = script;
    this.depth = depth;
  }

  readCommands(nested: boolean): void {
    let command = this.startCommand();
    let brackets = 0;
    while (this.at < this.script.length) {
      if (this.take(BLANKS) || (this.script[this.at] === '(' && this.take(ARITHMETIC))) continue;
      const redirection = this.take(REDIRECTION);
      const operator = redirection ? '' : this.take(OPERATOR);
      if (redirection) this.readRedirection(command, redirection);
      else if (!operator) command.words.push(this.readWord() ?? this.script[this.at++] ?? '');
      else {
        brackets += Number(operator === '(') - Number(operator === ')');
        if (nested && brackets < 0) return;
        if (operator === '\n') this.readDocuments();
        if (command.words.length + command.redirections.length === 0) continue;
        command.operator = '()\n'.includes(operator) ? ';' : operator;
        command = this.startCommand();
      }
    }
  }

  /** Text in which only substitutions and backslashes count, up to a double quote if `quoted`. */
  private readExpanding(quoted: boolean): string {
    let text = '';
    while (this.at < this.script.length) {
      const piece = this.take(IN_QUOTES) || this.readSubstitution();
      const character = piece ? '' : this.script[this.at++];
      if (character === '"' && quoted) break;
      const escapes = character === '\\' && '"\\$`'.includes(this.script[this.at] ?? ' ');
      text += piece || (escapes ? this.script[this.at++] : character);
    }
    return text;
  }

  private readWord(): string | undefined {
    const start = this.at;
    let word = '';
    for (let before = -1; before < this.at && this.at < this.script.length;) {
      before = this.at;
      word += this.take(BARE) + unquoted(this.take(SINGLE_QUOTED)) + this.take(PARAMETER) + this.readSubstitution();
      if (this.at > before) continue;
      const character = this.script[this.at] ?? '';
      if (!'"\\$'.includes(character)) break;
      this.at++;
      if (character === '"') word += this.readExpanding(true);
      else word += character === '$' ? '$' : (this.script[this.at++] ?? '').replace('\n', '');
    }
    return this.at > start ? word : undefined;
  }

  private readSubstitution(): string {
    if (this.depth >= MAX_DEPTH) return '';
    if (this.script[this.at] === '$' && this.take(ARITHMETIC)) return UNKNOWN;
    const backquoted = this.take(BACKQUOTED);
    if (!backquoted && !this.take(SUBSTITUTION)) return '';
    this.depth++;
    if (backquoted) this.commands.push(...parseScript(backquoted.replaceAll('`', ''), this.depth));
    else this.readCommands(true);
    this.depth--;
    return UNKNOWN;
  }

  private readRedirection(command: ShellCommand, operator: string): void {
    this.take(BLANKS);
    const start = this.at;
    const target = this.readWord() ?? '';
    if (operator.endsWith('<<<')) command.input.push(target);
    else if (operator.includes('<<'))
      this.awaited.push({ command, delimiter: target, expands: this.at - start === target.length });
    else command.redirections.push(operator, target);
  }

  private readDocuments(): void {
    for (const { command, delimiter, expands } of this.awaited.splice(0)) {
      const closing = new RegExp(`^\\t*${RegExp.escape(delimiter)}(?=\\)|$)`, 'gm');
      closing.lastIndex = this.at;
      const end = closing.exec(this.script);
      const text = this.script.slice(this.at, end?.index);
      this.at = end ? closing.lastIndex : this.script.length;
      command.input.push(text);
      if (!expands) continue;
      const inner = new ScriptParser(text, this.depth + 1);
      inner.readExpanding(false);
      for (const each of inner.commands) this.commands.push(each);
    }
  }

  private startCommand(): ShellCommand {
    const command: ShellCommand = { words: [], redirections: [], input: [], operator: ';' };
    this.commands.push(command);
    return command;
  }

  private take(sticky: RegExp): string {
    sticky.lastIndex = this.at;
    const taken = sticky.exec(this.script)?.[0] ?? '';
    this.at += taken.length;
    return taken;
  }
}
