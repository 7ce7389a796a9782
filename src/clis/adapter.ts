import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { EXCHANGE } from '../common/exchange.ts';
import { readTextFile } from '../common/text-file.ts';
import type { TranscriptRow } from './activity.ts';
import type { DialogHooks } from './dialog-hooks.ts';
import type { HookEvent } from './hooks.ts';

/** The only commands that an agent may run through kickmux without being asked. */
export const AGENT_COMMANDS: readonly string[] = [
  'ask',
  'nudge',
  'handoff',
  'done',
  'blocked',
  'skill learn',
  'lesson propose',
].map((name) => `kickmux ${name}`);
/** The same line for every launch, because Codex remembers a reviewed hook by its hash. */
export const HOOK_COMMAND: string = '"$KICKMUX_HOOK"';
export const HOOK_TIMEOUT_SECONDS: number = 5;

export interface Place {
  cwd: string;
  env: Record<string, string>;
}

/** One start of a CLI, as its adapter needs to know it. */
export interface Invocation extends Place {
  /** The words after the program. */
  args: string[];
  root: string;
  launchDir: string;
  /** The folder that holds the agent's `kickmux`. It is on `env.PATH`. */
  binDir: string;
  handoffFile: string;
  hookPort: number;
}

export interface Wiring {
  args: string[];
  env?: Record<string, string>;
}

/** What a hook's reply can bring to the model whole and unchanged. Other text goes as a file with a pointer. */
export interface ReplyLimits {
  size: number;
  /** `size` counts UTF-8 bytes, and not characters. */
  inBytes?: boolean;
  /** Characters that the CLI would escape or drop. */
  unsafe?: RegExp;
}

export const USUAL_REPLY: ReplyLimits = { size: 8000 };

export interface ConversationDatabase {
  fileOf(place: Place): string;
  /** None if the file is not such a database. */
  conversations(file: string): { id: string; cwd: string; changedAt: number }[];
  rows(file: string, id: string): Iterable<TranscriptRow>;
}

/** The code that a CLI needs beside its profile: how to wire a launch, and how to read its transcript. */
export interface Adapter {
  /** The arguments and extra variables that add kickmux's hooks and allow rules to the user's own set-up. */
  wire(launch: Invocation): Wiring;
  /** The budgets that its usage reports can serve. */
  reports: { cost?: boolean; tokens?: boolean };
  /** Returns the reader of one launch's hook payloads. Default: `readHook`. */
  hookReader?(place: Place & { args: string[] }): (payload: unknown) => HookEvent;
  /** The hook's reply that brings `text` to the model. Default: `contextReply`. */
  hookReply?(event: HookEvent, text: string): object;
  /** The reply to a `tool-call` hook that stops the call and gives the model `reason`. Without it, no lesson guards. */
  refuseCall?(event: HookEvent, reason: string): object;
  /** Default: `USUAL_REPLY`. */
  replyLimits?: ReplyLimits;
  /** What differs in a tool's result from run to run, and would hide that a call is repeated. It must be global. */
  resultNoise?: RegExp;
  /** A hook calls before any prompt, so `doctor --live` can wait for it. */
  hooksAtStart?: boolean;
  /** Copies of the CLI that the agent starts report to the same hooks. */
  hooksAreInherited?: boolean;
  /** The transcript gives the size of the context window, and not only the tokens used. */
  usageIsExact?: boolean;
  dialogs?: DialogHooks;
  findTranscript(id: string, place: Place): string | undefined;
  /** Whether it can be resumed. Default: it has a transcript. */
  hasConversation?(id: string, place: Place): boolean;
  /** Those of `needles` that the model was given, for a CLI that keeps its conversations in no transcript. */
  findHeard?(id: string, needles: string[], place: Place): string[];
  /** The transcripts of a conversation's subagents, whose tokens count too. */
  subagentTranscripts?(transcript: string): string[];
  /** For a CLI that picks its own ids: the conversations written to since a time. */
  recentConversations?(since: number, place: Place): { id: string; transcript: string }[];
  /** For `lesson replay`: what was said in `place.cwd` or below. One whose first rows name another `cwd` is dropped. */
  pastTranscripts?(place: Place): string[];
  /** The same, for a CLI that keeps all its conversations in one file. */
  database?: ConversationDatabase;
  /** Returns the reader for one launch. It may throw on a row of an unknown shape. */
  rowReader(place: Place): (row: never) => TranscriptRow;
}

export function homeOf({ env }: Place): string {
  return env.HOME ?? homedir();
}

export function transcriptsIn(folder: string): string[] {
  return namesIn(folder).flatMap((name) => (name.endsWith('.jsonl') ? join(folder, name) : []));
}

export function namesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder) : [];
}

/** A CLI's own settings. What is missing or broken is the CLI's to report, and reads as empty. */
export function readSettings<Settings>(file: string, parse: (text: string) => unknown = parseJsonc): Partial<Settings> {
  try {
    return parse(readTextFile(file, { maxBytes: 4 * 1024 * 1024 })) ?? {};
  } catch {
    return {};
  }
}

export function writeLaunchFile(launchDir: string, name: string, text: string, mode: number = 0o600): string {
  const file = join(launchDir, name);
  writeFileSync(file, text, { mode });
  return file;
}

export type HookTable = Record<string, object[]>;

/** `existing` with one more handler for each event. */
export function addHooks(existing: HookTable | undefined, events: string[], handler: object): HookTable {
  const added = events.map((event) => [event, [...(existing?.[event] ?? []), { hooks: [handler] }]]);
  return { ...existing, ...Object.fromEntries(added) };
}

/** Adds options to a command line, before a `--` that ends them. */
export function withOptions(args: string[], options: string[]): string[] {
  const end = args.indexOf('--');
  return args.toSpliced(end < 0 ? args.length : end, 0, ...options);
}

/** Takes an option out of a command line, as `--name value`, `--name=value` or a bare `--name`. */
export function takeOption(args: string[], name: string): { rest: string[]; value?: string } {
  const at = args.findIndex((word) => word === name || word.startsWith(`${name}=`));
  if (at < 0) return { rest: args };
  if (args[at] !== name) return { rest: args.toSpliced(at, 1), value: args[at]?.slice(name.length + 1) };
  const value = args[at + 1]?.startsWith('-') ? undefined : args[at + 1];
  return { rest: args.toSpliced(at, value === undefined ? 1 : 2), value };
}

/** Every value of an option that may be given several times. */
export function optionValues(args: string[], ...names: string[]): string[] {
  return args.flatMap((word, at) => {
    const name = names.find((each) => word === each || word.startsWith(`${each}=`));
    if (name === undefined) return [];
    return word === name ? (args[at + 1] ?? []) : word.slice(name.length + 1);
  });
}

export function hasOption(args: string[], ...names: string[]): boolean {
  return args.some((word) => names.includes(word.split('=', 1)[0] ?? ''));
}

/** What the agent may do unasked, in the rule syntax that Claude Code and Qwen Code share. */
export function allowRules({ handoffFile, root, cwd }: Invocation): string[] {
  const literal = (path: string): string => `/${path.replace(/[\\*?[\]]/g, '\\$&')}`;
  // Inside its own folder the CLI reads without asking.
  const readable = cwd === root ? [] : ['messages', 'answers', 'handoff'];
  return [
    ...AGENT_COMMANDS.flatMap((command) => [`Bash(${command})`, `Bash(${command} *)`]),
    `Edit(${literal(resolve(root, handoffFile))})`,
    ...readable.map((folder) => `Read(${literal(join(root, EXCHANGE, folder))}/**)`),
  ];
}

/** Hook calls carry the launch's token and must not leave the machine. */
export function bypassProxy({ env }: Place): Record<string, string> {
  if (!Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name))) return {};
  const direct = [env.no_proxy ?? env.NO_PROXY, '127.0.0.1'].filter(Boolean).join(',');
  return direct.startsWith('*,') ? {} : { NO_PROXY: direct, no_proxy: direct };
}
