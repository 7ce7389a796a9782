import { existsSync } from 'node:fs';
import { shellWord } from '../common/text.ts';
import { packageFile } from '../package.ts';
import type { Size } from '../protocol/screen.ts';
import type { Conversation } from './activity.ts';
import { type Adapter, type Place, takeOption, withOptions, writeLaunchFile } from './adapter.ts';
import { claude } from './claude/adapter.ts';
import { codex } from './codex/adapter.ts';
import { gemini } from './gemini/adapter.ts';
import type { HookRegistry } from './hooks.ts';
import { type Profile, programIndex } from './profile.ts';

export interface SessionOptions extends Place {
  profile: Profile;
  command: string[];
  ready?: string;
  size: Size;
  scrollback: number;
  /** Secret. It marks the process tree and is the hooks' token. */
  launchId: string;
  /** A private folder for this agent's per-launch files. */
  launchDir: string;
  binDir: string;
  root: string;
  handoffFile: string;
  hooks: HookRegistry;
  /** Resumed if the CLI can and the conversation exists; otherwise the launch starts fresh. */
  resume?: Conversation;
  /** Start with an empty context even if the command says `--continue` or the like. */
  fresh?: boolean;
}

export interface LaunchPlan {
  command: string[];
  env: Record<string, string>;
  /** Known before the start where kickmux chose or resumed it. */
  conversation: Conversation | undefined;
  resumed: boolean;
}

export function adapterOf(profile: Profile): Adapter | undefined {
  return profile.adapter && { claude, codex, gemini }[profile.adapter];
}

/** The user's command with kickmux's hooks, allow rules and choice of conversation added. */
export function planLaunch(options: SessionOptions): LaunchPlan {
  const { profile, command, resume, fresh } = options;
  const adapter = adapterOf(profile);
  const { start, resume: resumeWords, chosenBy } = profile.conversation;
  const program = command.slice(0, programIndex(command) + 1);
  const given = command.slice(program.length);
  const unchosen = chosenBy.reduce((args, name) => takeOption(args, name).rest, given);

  const resumed = Boolean(resumeWords && resume && (!adapter || transcriptOf(resume, adapter, options)));
  const userChooses = unchosen.length < given.length && !resume && !fresh;
  const words = resumed ? resumeWords : userChooses ? undefined : start;
  const conversation = resumed ? resume : words && { id: crypto.randomUUID() };
  const choice = (words ?? []).map((word) => word.replaceAll('{id}', conversation?.id ?? ''));

  const args = userChooses ? given : unchosen;
  const hookEnv = adapter && {
    KICKMUX_HOOK: writeRelay(options.launchDir),
    KICKMUX_HOOK_PORT: `${options.hooks.port}`,
  };
  const wired = adapter?.wire({ ...options, args, hookPort: options.hooks.port }) ?? { args };
  const isSubcommand = !choice[0]?.startsWith('-');
  return {
    command: [...program, ...(isSubcommand ? [...choice, ...wired.args] : withOptions(wired.args, choice))],
    env: { ...options.env, ...hookEnv, ...wired.env },
    conversation,
    resumed,
  };
}

export function transcriptOf({ id, transcript }: Conversation, adapter: Adapter, place: Place): string | undefined {
  return transcript && existsSync(transcript) ? transcript : adapter.findTranscript(id, place);
}

function writeRelay(launchDir: string): string {
  const relay = [process.execPath, packageFile('dist/hook.cjs')].map(shellWord).join(' ');
  // The agent's own Node options could slow or break the relay.
  return writeLaunchFile(
    launchDir,
    'hook',
    `#!/bin/sh\nunset NODE_OPTIONS NODE_EXTRA_CA_CERTS\nexec ${relay}\n`,
    0o700,
  );
}
