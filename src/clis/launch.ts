import { existsSync, mkdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { outsidePane } from '../common/environment.ts';
import { shellWord } from '../common/text.ts';
import { packageFile } from '../package.ts';
import { lastingNodePath } from '../platform/node-path.ts';
import type { Conversation } from './activity.ts';
import { type Adapter, type Place, takeOption, withOptions, writeLaunchFile } from './adapter.ts';
import { readCommand } from './command.ts';
import type { HookRegistry } from './hooks.ts';
import type { Profile } from './profile.ts';
import { cliOf } from './registry.ts';
import type { TerminalSource } from './terminal-mirror.ts';

export interface SessionOptions extends Place {
  profile: Profile;
  command: string[];
  ready?: string;
  agent: string;
  scrollback: number;
  /** Secret. It marks the process tree and is the hooks' token. */
  launchId: string;
  /** A private folder for this agent's per-launch files. */
  launchDir: string;
  binDir: string;
  root: string;
  handoffFile: string;
  host: HookRegistry & TerminalSource;
  /** Resumed if the CLI can and the conversation exists; otherwise the launch starts fresh. */
  resume?: Conversation;
  /** Start with an empty context even if the command says `--continue` or the like. */
  fresh?: boolean;
}

export interface LaunchPlan {
  command: string[];
  env: Record<string, string>;
  /** As the CLI sees it, with what its own command sets. */
  place: Place & { args: string[] };
  /** Known before the start where kickmux chose or resumed it. */
  conversation: Conversation | undefined;
  resumed: boolean;
}

export function adapterOf(profile: Profile): Adapter | undefined {
  return cliOf(profile)?.adapter;
}

/** The user's command with kickmux's hooks, allow rules and choice of conversation added. */
export function planLaunch(options: SessionOptions): LaunchPlan {
  const { profile, resume, fresh } = options;
  const adapter = adapterOf(profile);
  const { start, resume: resumeWords, chosenBy } = profile.conversation;
  const command = readCommand(options.command, options.env);
  const given = command.args;
  const place = { cwd: options.cwd, env: { ...options.env, ...command.variables } };
  const unchosen = chosenBy.reduce((args, name) => takeOption(args, name).rest, given);

  const resumed = Boolean(resumeWords && resume && (!adapter || canResume(resume, adapter, place)));
  const userChooses = unchosen.length < given.length && !resume && !fresh;
  const words = resumed ? resumeWords : userChooses ? undefined : start;
  const conversation = resumed ? resume : words && { id: crypto.randomUUID() };
  const choice = (words ?? []).map((word) => word.replaceAll('{id}', conversation?.id ?? ''));

  const args = userChooses ? given : unchosen;
  const own = adapter && writeOwnPrograms(options);
  const invocation = { ...options, ...own, args, hookPort: options.host.port };
  const wired = adapter?.wire({ ...invocation, env: { ...invocation.env, ...command.variables } }) ?? { args };
  const isSubcommand = !choice[0]?.startsWith('-');
  const finalArgs = isSubcommand ? [...choice, ...wired.args] : withOptions(wired.args, choice);
  return {
    command: command.withArgs(finalArgs, invocation.binDir),
    env: { ...invocation.env, ...wired.env },
    place: { ...place, args: given, env: { ...place.env, ...wired.env } },
    conversation,
    resumed,
  };
}

function canResume(conversation: Conversation, adapter: Adapter, place: Place): boolean {
  return adapter.hasConversation?.(conversation.id, place) ?? transcriptOf(conversation, adapter, place) !== undefined;
}

export function transcriptOf({ id, transcript }: Conversation, adapter: Adapter, place: Place): string | undefined {
  return transcript && existsSync(transcript) ? transcript : adapter.findTranscript(id, place);
}

/** The hook and the agent's `kickmux`. They carry the pane's variables, which a CLI's environment policy may drop. */
function writeOwnPrograms({ launchDir, binDir, env, host }: SessionOptions): Pick<SessionOptions, 'binDir' | 'env'> {
  const own = join(launchDir, 'bin');
  mkdirSync(own, { recursive: true, mode: 0o700 });
  const paneEnv = { ...env, KICKMUX_HOOK: join(launchDir, 'hook'), KICKMUX_HOOK_PORT: `${host.port}` };
  const general = outsidePane(paneEnv);
  const restore = Object.entries(paneEnv)
    .filter(([name]) => !Object.hasOwn(general, name))
    .map(([name, value]) => `${name}=${shellWord(value)}`);
  const write = (file: string, command: string): string =>
    writeLaunchFile(
      launchDir,
      file,
      `#!/bin/sh\n[ -n "$KICKMUX_LAUNCH" ] || export ${restore.join(' ')}\n${command}\n`,
      0o700,
    );
  const relay = [lastingNodePath(), packageFile('dist/hook.cjs')].map(shellWord).join(' ');
  // The agent's own Node options could slow or break the relay.
  write('hook', `unset NODE_OPTIONS NODE_EXTRA_CA_CERTS\nexec ${relay}`);
  write('bin/kickmux', `exec ${shellWord(join(binDir, 'kickmux'))} "$@"`);
  return { binDir: own, env: { ...paneEnv, PATH: [own, env.PATH].filter(Boolean).join(delimiter) } };
}
