import { fold, type Keyword, keywordMatches } from './keywords.ts';
import { parseScript, type ShellCommand } from './shell-script.ts';

const names = (list: string): Set<string> => new Set(list.split(' '));

/** Words that come before the program. */
const PREFIXES = names(
  '! { if then elif else while until do time sudo doas env command builtin exec nohup nice ionice setsid stdbuf timeout xargs',
);
/** They print what files hold. */
const READERS = names('cat head tail less more bat nl sed awk grep egrep fgrep rg ag ack jq diff strings');
const GIT_READERS = names('show diff log grep blame');
/** They run none of their arguments. */
const TALKERS = new Set([
  ...READERS,
  ...names('echo printf man which type whatis help tldr alias true : test [ [[ kickmux'),
]);
/** They add nothing of their own to what a reader prints. */
const QUIET = names('cd pwd ls find wc sort uniq cut tr echo printf true for done fi }');
const SHELLS = names('sh bash zsh dash ksh fish su');
/** All their arguments are a script. */
const EVALUATORS = names('eval ssh watch');
/** Their quoted arguments and their input are statements that they carry out. */
const CLIENTS = names('psql mysql mariadb sqlite3 duckdb redis-cli mongosh mongo clickhouse-client');
const MAX_DEPTH = 5;

/** What a command line does, without what it only says: messages, searches, comments and the text of files. */
export interface Deeds {
  /** The words of each command. */
  commands: string[][];
  /** The same as one text, with the operators between them. */
  text: string;
  /** The here-documents that are not run. */
  written: string;
  /** All that it prints comes from files other than logs. */
  onlyReads: boolean;
}

export function deedsOf(script: string, depth: number = 0): Deeds {
  const deeds: Deeds = { commands: [], text: '', written: '', onlyReads: false };
  const kinds = new Set<'reads' | 'quiet' | 'acts'>();
  const commands = parseScript(script);
  for (const [index, command] of commands.entries()) {
    const start = programIndex(command.words);
    const [first = '', ...args] = command.words.slice(start);
    const program = programName(first);
    const piped = command.operator === '|' ? programName(commands[index + 1]?.words.at(-1) ?? '') : '';
    const inner = depth < MAX_DEPTH ? scriptsIn(command, program, args, SHELLS.has(piped)) : [];
    const reads = READERS.has(program) || (program === 'git' && GIT_READERS.has(operands(args)[0] ?? ''));
    const isStatement = [piped, ...command.words].some((word) => CLIENTS.has(programName(word)));
    const saysOnly = reads || TALKERS.has(program) || isRehearsal(program, args);
    // Otherwise, an argument with a space in it is a message or a title.
    const acted = isStatement
      ? [...args, ...command.input]
      : saysOnly
        ? []
        : args.map((arg) => (/\s/.test(arg) ? '…' : arg));
    const words = [...command.words.slice(0, start), program, ...acted];
    deeds.commands.push(words);
    deeds.text += `${[...words, ...command.redirections, command.operator].join(' ')}\n`;
    if (!isStatement && inner.length === 0) deeds.written += command.input.join('');
    if (inner.length === 0)
      kinds.add(
        reads && !args.some((arg) => /\.(log|out)$/.test(arg)) ? 'reads' : QUIET.has(program) ? 'quiet' : 'acts',
      );
    for (const nested of inner.map((each) => deedsOf(each, depth + 1))) {
      deeds.commands = deeds.commands.concat(nested.commands);
      deeds.text += nested.text;
      deeds.written += nested.written;
      kinds.add(nested.onlyReads ? 'reads' : 'acts');
    }
  }
  deeds.onlyReads = kinds.has('reads') && !kinds.has('acts');
  return deeds;
}

/** Whether a command does what a keyword says: the same program and operands, and its options in any order. */
export function doesKeyword({ commands, text }: Deeds, keyword: Keyword): boolean {
  const [program = '', ...wanted] = keyword.parts.join('*').split(' ');
  const isRun = (words: string[]): boolean =>
    words.some((word, at) => programName(word) === program && hasArguments(words.slice(at + 1), wanted));
  // As text, --force would be found in --force-with-lease, and . in .github.
  const mustEnd = /^(--[\w-]+|\.)$/.test(wanted.at(-1) ?? program);
  return commands.some(isRun) || (!mustEnd && keywordMatches(keyword, fold(text)));
}

function hasArguments(written: string[], wanted: string[]): boolean {
  const args = written.map((arg) => arg.toLowerCase());
  const letters = args.filter((arg) => /^-[a-z]+$/.test(arg)).join('');
  const hasOption = (option: string): boolean =>
    args.some((arg) => arg === option || arg.startsWith(`${option}=`)) ||
    (/^-[a-z]{1,3}$/.test(option) && [...option].every((letter) => letters.includes(letter)));
  const missing = wanted.filter((word) => !word.startsWith('-'));
  const paths = args.indexOf('--');
  for (const [at, arg] of args.entries()) {
    if (arg === missing[0]) missing.shift();
    // Between the subcommand and its paths stand revisions, as in `git checkout HEAD -- .`
    else if (at > 0 && at < paths && wanted.includes('--') && missing.length === 1) continue;
    // What follows an option may be its value, as in `git -C app reset`.
    else if (!arg.startsWith('-') && !args[at - 1]?.startsWith('-')) break;
  }
  return missing.length === 0 && wanted.every((word) => !word.startsWith('-') || hasOption(word));
}

/** The scripts that a command hands to a shell. */
function scriptsIn({ words, input }: ShellCommand, program: string, args: string[], feedsShell: boolean): string[] {
  if (feedsShell) return [...input, ...(program === 'echo' || program === 'printf' ? args : [])];
  if (EVALUATORS.has(program)) return [...input, ...args.filter((arg) => /\s/.test(arg))];
  if (program === 'git' && args.includes('foreach')) return args.slice(args.indexOf('foreach') + 1);
  const shell = TALKERS.has(program) ? -1 : words.findIndex((word) => SHELLS.has(programName(word)));
  if (shell === -1) return [];
  const option = words.findIndex((word, at) => at > shell && /^-[a-z]*c[a-z]*$/.test(word));
  return option === -1 ? input : words.slice(option + 1, option + 2);
}

function isRehearsal(program: string, args: string[]): boolean {
  const isDryClean = program === 'git' && args.includes('clean') && args.some((arg) => /^-[a-z]*n/i.test(arg));
  return isDryClean || args.includes('--dry-run') || args.includes('--help');
}

function programIndex(words: string[]): number {
  const at = words.findIndex(
    (word, index) => !PREFIXES.has(word) && !/^\w+=/.test(word) && !(index > 0 && /^[-\d]/.test(word)),
  );
  return at === -1 ? words.length : at;
}

function programName(word: string): string {
  return word.slice(word.lastIndexOf('/') + 1).toLowerCase();
}

function operands(args: string[]): string[] {
  return args.filter((arg, at) => !arg.startsWith('-') && !/^-c$/i.test(args[at - 1] ?? ''));
}
