import { fold, type Keyword, keywordMatches } from './keywords.ts';
import { effectiveArguments, operands, respelt } from './same-commands.ts';
import { parseScript, type ShellCommand } from './shell-script.ts';

const names = (list: string): Set<string> => new Set(list.split(' '));

/** Words that come before the program. */
const PREFIXES = names(
  '! { if then elif else while until do time sudo doas env command builtin exec nohup nice ionice setsid stdbuf timeout xargs',
);
/** Their options that take a value, as in `sudo -u me` and `xargs -I {}`. */
const PREFIX_OPTION = /^-[ugCI]$/;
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
const SHELLS = names('sh bash zsh dash ksh fish su flock');
/** All their arguments are a script. */
const EVALUATORS = names('eval ssh watch trap');
/** Their quoted arguments and their input are statements that they carry out. */
const CLIENTS = names('psql mysql mariadb sqlite3 duckdb redis-cli mongosh mongo clickhouse-client');
const NAMING_OPTION = /^(?:-m|--(?:label|title|message|name))$/;
const MAX_DEPTH = 5;

/** What a command line does, without what it only says: messages, searches, comments and the text of files. */
export interface Deeds {
  /** The words of each command, and again in its other spellings. */
  commands: string[][];
  /** The commands as one text, with the operators between them. */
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
    const piped = command.operator === '|' ? (commands[index + 1]?.words ?? []) : [];
    const inner = depth < MAX_DEPTH ? scriptsIn(command, program, args, shellCall(piped)?.runsInput) : [];
    const reads = READERS.has(program) || (program === 'git' && GIT_READERS.has(operands(args)[0] ?? ''));
    const isStatement = indexOfRun(command.words, CLIENTS) !== -1 || indexOfRun(piped, CLIENTS) !== -1;
    // Otherwise, an argument with a space in it is a message or a title.
    const acted = isStatement
      ? [...args, ...command.input]
      : reads || TALKERS.has(program)
        ? []
        : effectiveArguments(program, args).map((arg) => (/\s/.test(arg) ? '…' : arg));
    const words = [...command.words.slice(0, start), program, ...acted];
    const otherArgs = respelt(program, acted);
    deeds.commands.push(words, ...(otherArgs ? [[program, ...otherArgs]] : []));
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
  const capitals =
    keyword.written
      .match(/(?<=\s)-[a-zA-Z]{1,3}(?!\S)/g)
      ?.join('')
      .match(/[A-Z]/g) ?? [];
  // `git branch -D` is not `git branch -d`.
  const candidates = commands.filter((words) => capitals.every((letter) => shortOptions(words).includes(letter)));
  const isRun = (words: string[]): boolean =>
    words.some((word, at) => programName(word) === program && hasArguments(words.slice(at + 1), wanted));
  // As text, --force would be found in --force-with-lease, and . in .github.
  const mustEnd = /^(--[\w-]+|\.)$/.test(wanted.at(-1) ?? program);
  return candidates.some(isRun) || (!mustEnd && candidates.length > 0 && keywordMatches(keyword, fold(text)));
}

function shortOptions(args: string[]): string {
  return args.filter((arg) => /^-[a-z]+$/i.test(arg)).join('');
}

function hasArguments(written: string[], wanted: string[]): boolean {
  const args = written.map((arg) => arg.toLowerCase());
  const letters = shortOptions(args);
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
function scriptsIn({ words, input }: ShellCommand, program: string, args: string[], feedsShell?: boolean): string[] {
  const printed = program === 'echo' || program === 'printf' ? args.map((arg) => arg.replaceAll('\\n', '\n')) : [];
  if (feedsShell) return [...input, ...printed];
  const runsArguments = program === 'git' && ['submodule', 'rebase'].includes(operands(args)[0] ?? '');
  if (EVALUATORS.has(program) || runsArguments) {
    // In `ssh host grep "some text"`, the text stays with grep.
    const talker = args.findIndex((arg) => READERS.has(arg) || arg === 'echo');
    const own = talker === -1 ? args : [...args.slice(0, talker), args.slice(talker).join(' ')];
    return [...input, ...own.filter((arg) => /\s/.test(arg)).map((arg) => arg.replace(/^--exec=/, ''))];
  }
  const shell = shellCall(words);
  return shell?.runsInput ? input : (shell?.scripts ?? []);
}

/** What the shell in a command runs, if there is one: its `-c`, its input, or a file, which is not known. */
function shellCall(words: string[]): { runsInput: boolean; scripts: string[] } | undefined {
  const at = indexOfRun(words, SHELLS);
  if (at === -1) return undefined;
  const args = words.slice(at + 1).filter((arg) => arg !== '--');
  const option = args.findIndex((arg) => /^-[a-z]*c[a-z]*$/.test(arg));
  if (option !== -1) return { runsInput: false, scripts: args.slice(option + 1, option + 2) };
  const namesFile = args.some((arg) => /^[^-].*[./]/.test(arg));
  return { runsInput: args.includes('-s') || !namesFile, scripts: [] };
}

/** Where a command runs one of these programs, as in `docker exec db psql`. In `--label bash` it runs none. */
function indexOfRun(words: string[], programs: Set<string>): number {
  if (TALKERS.has(programName(words[programIndex(words)] ?? ''))) return -1;
  return words.findIndex((word, at) => programs.has(programName(word)) && !NAMING_OPTION.test(words[at - 1] ?? ''));
}

function programIndex(words: string[]): number {
  const at = words.findIndex(
    (word, index) =>
      !PREFIXES.has(word) &&
      !/^\w+=/.test(word) &&
      !(index > 0 && (/^[-\d]/.test(word) || PREFIX_OPTION.test(words[index - 1] ?? ''))),
  );
  return at === -1 ? words.length : at;
}

function programName(word: string): string {
  return word.slice(word.lastIndexOf('/') + 1).toLowerCase();
}
