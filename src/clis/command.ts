import { basename } from 'node:path';
import { shellWord } from '../common/text.ts';
import { knownClis } from './registry.ts';
import { simpleCommands } from './shell-script.ts';

/** These run the next word that is no option, whatever program that is. */
const PLAIN_LAUNCHERS = /^(npx|bunx|pnpx|node|env|nice|nohup|exec|command|time|caffeinate)$/;
/** These take words of their own first, so only a known CLI is found behind them. */
const OTHER_LAUNCHERS =
  /^(mise|rtx|asdf|direnv|nix|devbox|flox|pixi|conda|micromamba|uv|poetry|npm|pnpm|yarn|bun|volta|fnm|dotenvx?|op|doppler|infisical|aws-vault|timeout|stdbuf|ionice|taskset|systemd-inhibit)$/;
/** Behind these the CLI runs somewhere else, where kickmux's files and hook port do not exist. */
const ELSEWHERE = /^(ssh|mosh|docker|podman|nerdctl|kubectl|devcontainer)$/;
const SHELLS = /^(sh|bash|dash|zsh|ksh|fish)$/;
const ASSIGNMENT = /^(\w+)=(.*)$/s;

/** An agent's command, seen from the CLI that stands somewhere in it. */
export interface CliCommand {
  /** The known CLI that it names. */
  cli: string | undefined;
  /** The CLI's own arguments. */
  args: string[];
  /** What the command itself sets for the CLI, as in `env A=1 program`. */
  variables: Record<string, string>;
  /** The whole command with other arguments for the CLI. A shell script gets `binDir` back on its PATH. */
  withArgs(args: string[], binDir?: string): string[];
  /** The same, but without the other commands of a shell script. */
  aloneWithArgs(args: string[]): string[];
}

/** Finds the CLI behind launchers and inside `sh -c`. Where none is known, the first program stands for it. */
export function readCommand(command: string[], env: NodeJS.ProcessEnv = process.env): CliCommand {
  const inScript = readScript(command, env);
  if (inScript) return inScript;
  const at = cliIndex(command) ?? programIndex(command);
  // These two keep the options that come before a `--` for themselves.
  const separated = /^(npm (exec|x)|nix run)$/.test(`${basename(command[0] ?? '')} ${command[1]}`);
  const needsDashes = separated && !command.slice(0, at).includes('--');
  const start = [...command.slice(0, at + 1), ...(needsDashes ? ['--'] : [])];
  const withArgs = (args: string[]): string[] => [...start, ...args];
  return {
    cli: cliNamed(command[at]),
    args: command.slice(needsDashes && command[at + 1] === '--' ? at + 2 : at + 1),
    variables: variablesIn(start),
    withArgs,
    aloneWithArgs: withArgs,
  };
}

/** The known CLI that a word names, as in `@openai/codex@latest` or `nixpkgs#codex`. */
export function cliNamed(word: string = ''): string | undefined {
  const name = basename(word).replace(/^.*#|@.*$|\.(js|exe)$/g, '');
  if (ASSIGNMENT.test(word)) return undefined;
  return knownClis().find(({ program, aliases }) => program === name || aliases?.includes(name))?.program;
}

function programIndex(words: string[]): number {
  return Math.max(
    0,
    words.findIndex((word) => !PLAIN_LAUNCHERS.test(basename(word)) && !/^(-|\w+=|\d+$)/.test(word)),
  );
}

function cliIndex(words: string[]): number | undefined {
  const first = programIndex(words);
  const program = basename(words[first] ?? '');
  const isPackage = (at: number): boolean => /^(-p|--package)$/.test(words[at - 1] ?? '');
  if (cliNamed(words[first]) && !isPackage(first)) return first;
  if (ELSEWHERE.test(program)) return undefined;
  const named = [...words.keys()].filter((at) => cliNamed(words[at]) && !isPackage(at));
  const launches = first > 0 && words[first - 1]?.startsWith('-') ? true : OTHER_LAUNCHERS.test(program);
  return named.find((at) => /^(--|-c|--command)$/.test(words[at - 1] ?? '')) ?? (launches ? named[0] : undefined);
}

function variablesIn(words: string[]): Record<string, string> {
  return Object.fromEntries(words.map((word) => ASSIGNMENT.exec(word)?.slice(1)).filter((pair) => pair !== undefined));
}

function readScript(command: string[], env: NodeJS.ProcessEnv): CliCommand | undefined {
  const shell = command.findIndex((word) => SHELLS.test(basename(word)));
  const before = command.slice(0, Math.max(0, shell));
  if (shell < 0 || before.some((word) => cliNamed(word) || ELSEWHERE.test(basename(word)))) return undefined;
  const scriptAt = command.findIndex((word, at) => at > shell && /^-[a-z]*c[a-z]*$/.test(word)) + 1;
  const script = scriptAt > 0 ? (command[scriptAt] ?? '') : '';
  const steps = simpleCommands(script, env).map((words) => ({ words, at: cliIndex(words.map(({ value }) => value)) }));
  // An earlier call, such as one that updates the CLI, only prepares for the last.
  const { words = [], at = 0 } = steps.findLast((step) => step.at !== undefined) ?? {};
  const [first, program, last] = [words[0], words[at], words.at(-1)];
  if (!first || !program || !last) return undefined;

  const given = words.slice(at + 1);
  // The user's words go back as they were written, so that the shell still expands them.
  const spell = (arg: string): string => given.find(({ value }) => value === arg)?.source ?? shellWord(arg);
  const call = (args: string[]): string => [script.slice(first.start, program.end), ...args.map(spell)].join(' ');
  const earlier = steps.flatMap((step) => step.words).filter(({ start }) => start < program.start);
  return {
    cli: cliNamed(program.value),
    args: given.map(({ value }) => value),
    variables: variablesIn([...before, ...earlier.map(({ value }) => value)]),
    withArgs(args: string[], binDir?: string): string[] {
      // A login shell sets PATH anew.
      const path = binDir ? `PATH=${shellWord(binDir)}:"$PATH" ` : '';
      return command.with(scriptAt, `${script.slice(0, first.start)}${path}${call(args)}${script.slice(last.end)}`);
    },
    aloneWithArgs: (args) => command.with(scriptAt, call(args)),
  };
}
