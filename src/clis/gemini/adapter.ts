import { basename, dirname, join, relative, resolve } from 'node:path';
import { RE2JS } from 're2js';
import { stringify as toToml } from 'smol-toml';
import { EXCHANGE, exchangeFolder } from '../../common/exchange.ts';
import { worktreeOwner } from '../../common/project-state.ts';
import { shellWord } from '../../common/text.ts';
import type { Activity, TranscriptRow } from '../activity.ts';
import {
  type Adapter,
  AGENT_COMMANDS,
  addHooks,
  HOOK_TIMEOUT_SECONDS,
  hasOption,
  type Invocation,
  namesIn,
  type Place,
  readSettings,
  transcriptsIn,
  type Wiring,
  withOptions,
  writeLaunchFile,
} from '../adapter.ts';
import { commandOf, refusalReply, textOf } from '../hooks.ts';
import { geminiDialogs } from './dialogs.ts';
import { EXTENSION_NAME, homeWithHooks } from './home.ts';
import { hookReader } from './hooks.ts';
import { geminiHome, policyPaths, runsInContainer, settingsOf, trustFile, trustIn } from './settings.ts';

const EVENTS = ['SessionStart', 'BeforeAgent', 'BeforeTool', 'Notification', 'AfterTool', 'AfterAgent'];
/** The folders of the files that messages point to. */
const READABLE = ['messages', 'answers', 'handoff'];
const WINDOW = 1_048_576;
const COMPACTS_AT = 0.5;
/** What Gemini CLI makes the model say after the summary that replaces the history. */
const AFTER_SUMMARY = 'Got it. Thanks for the additional context!';
/** One of the agent's commands with a quoted here-document, as JSON spells it. Gemini CLI counts that as a redirection. */
const WITH_HERE_DOCUMENT = String.raw`(?:${AGENT_COMMANDS.join('|')})[\w ./-]* <<'EOF'`;

interface Row {
  id: string;
  type?: string;
  content: string | { text?: string; functionResponse?: { id?: string; name: string; response: unknown } }[];
  tokens?: { total: number; cached?: number };
  toolCalls?: { id?: string; name: string; args: unknown; status: string }[];
}

/** It refuses to read what git ignores, as git does all of `.kickmux`. Returns the file's path from the agent's folder. */
function unignoreFile({ launchDir, cwd }: Invocation): string {
  const patterns = [
    `!/${EXCHANGE}/`,
    ...READABLE.flatMap((name) => [`!/${EXCHANGE}/${name}/`, `!/${EXCHANGE}/${name}/**`]),
  ];
  return relative(cwd, writeLaunchFile(launchDir, 'gemini-unignore', patterns.join('\n')));
}

/** It reads nothing outside its own folder either. It would ask about an untrusted one, and split a path at a comma. */
function folderOptions(launch: Invocation): string[] {
  const { cwd, root } = launch;
  if (cwd === root || root.includes(',') || trustIn({ ...launch, cwd: root }) !== 'given') return [];
  return READABLE.map((name) => `--include-directories=${exchangeFolder(root, name)}`);
}

function wireHooks(launch: Invocation): Required<Wiring> {
  const { args, launchDir } = launch;
  // Neither the links nor the hook's program would exist inside its container.
  if (runsInContainer(launch)) return { args: [], env: {} };
  // By its path, since Gemini CLI may redact the variable that names it.
  const command = shellWord(launch.env.KICKMUX_HOOK ?? '');
  const handler = { name: 'kickmux', type: 'command', command, timeout: HOOK_TIMEOUT_SECONDS * 1000 };
  const home = homeWithHooks(
    dirname(geminiHome(launch)),
    launchDir,
    addHooks(undefined, EVENTS, handler),
    unignoreFile(launch),
  );
  return {
    args: hasOption(args, '--extensions', '-e') ? ['--extensions', EXTENSION_NAME] : [],
    env: { GEMINI_CLI_HOME: home, GEMINI_CLI_TRUSTED_FOLDERS_PATH: trustFile(launch) },
  };
}

/** Its trust goes by path alone, and a worktree lies outside the project that the person has trusted. */
function trustOfOwner(launch: Invocation): Record<string, string> {
  const cwd = worktreeOwner(launch.cwd);
  const inherits = cwd && trustIn(launch) === 'unasked' && trustIn({ ...launch, cwd }) === 'given';
  return inherits ? { GEMINI_CLI_TRUST_WORKSPACE: 'true' } : {};
}

/** `--policy` replaces the user's policies, so they are named again beside ours. */
function policyOptions(launch: Invocation): string[] {
  const handoff = resolve(launch.root, launch.handoffFile);
  const spellings = [handoff, relative(launch.cwd, handoff)].map((path) => RE2JS.quote(JSON.stringify(path)));
  // Not in YOLO mode, where these narrower rules would make it ask.
  const allow = { decision: 'allow', priority: 0, modes: ['default', 'autoEdit'] };
  const shell = { ...allow, toolName: 'run_shell_command' };
  const rule = [
    { ...shell, commandPrefix: AGENT_COMMANDS },
    { ...shell, commandRegex: String.raw`${WITH_HERE_DOCUMENT}\\n`, allowRedirection: true, priority: 1 },
    // A command that follows the here-document must not inherit the right to redirect.
    { ...shell, commandRegex: String.raw`${WITH_HERE_DOCUMENT}[\s\S]*\\nEOF\\n[^"]`, priority: 2 },
    { toolName: ['write_file', 'replace'], argsPattern: `\\x00"file_path":(?:${spellings.join('|')})`, ...allow },
  ];
  const ours = writeLaunchFile(launch.launchDir, 'gemini-policy.toml', toToml({ rule }));
  const given = hasOption(launch.args, '--policy');
  const theirs = given ? [] : policyPaths(launch);
  return [...theirs, ours].flatMap((path) => ['--policy', path]);
}

function readRow({ id, type, content, tokens, toolCalls }: Row, limit: number, told: Set<string>): TranscriptRow {
  if (type === 'user' && typeof content !== 'string') {
    const activities = content.flatMap(({ functionResponse: result }): Activity[] =>
      result ? [{ type: 'tool-result', tool: result.name, text: textOf(result.response), callId: result.id }] : [],
    );
    return { heard: textOf(content), activities };
  }
  if (type !== 'gemini') return {};
  if (typeof content !== 'string')
    return content[0]?.text === AFTER_SUMMARY ? { activities: [{ type: 'compacted' }] } : {};
  // A reply's row is written again each time one of its tool calls moves on.
  const calls = (toolCalls ?? []).filter(({ id, status }) =>
    id ? !told.has(id) && told.add(id) : status === 'scheduled',
  );
  const activities: Activity[] = calls.map(({ id, name, args }) => ({
    type: 'tool-call',
    tool: name,
    text: textOf(args),
    command: commandOf(args),
    callId: id,
  }));
  if (tokens) activities.push({ type: 'usage', context: tokens.total / limit });
  const request = tokens && { id, tokens: tokens.total - (tokens.cached ?? 0) };
  return { request, activities: [{ type: 'reply', text: content }, ...activities] };
}

export const adapter: Adapter = {
  wire(launch: Invocation): Wiring {
    const { args, env } = wireHooks(launch);
    // With one of these set it reads no keys, even on a terminal.
    const interactive = ['CI', 'GITHUB_ACTIONS'].filter((name) => launch.env[name]).map((name) => [name, 'false']);
    return {
      args: withOptions(launch.args, [...args, ...policyOptions(launch), ...folderOptions(launch)]),
      env: { ...env, ...trustOfOwner(launch), ...Object.fromEntries(interactive) },
    };
  },

  reports: { tokens: true },
  hookReader,
  // It would write `<` as `&lt;`.
  replyLimits: { size: 8000, unsafe: /[<>]/ },
  resultNoise: /^Process Group PGID: .*\n?/gm,
  hooksAtStart: true,
  hooksAreInherited: true,
  usageIsExact: true,
  dialogs: geminiDialogs,

  findTranscript(id: string, place: Place): string | undefined {
    const projects = join(geminiHome(place), 'tmp');
    return namesIn(projects)
      .map((project) => join(projects, project, 'chats'))
      .flatMap((chats) => namesIn(chats).map((name) => join(chats, name)))
      .find((file) => file.endsWith(`-${id.slice(0, 8)}.jsonl`));
  },

  subagentTranscripts(transcript: string): string[] {
    // They lie in a folder that has the whole id for its name, of which the file's name has the start.
    const [chats, start] = [dirname(transcript), basename(transcript, '.jsonl').slice(-8)];
    return namesIn(chats).flatMap((name) => (name.startsWith(start) ? transcriptsIn(join(chats, name)) : []));
  },

  pastTranscripts(place: Place): string[] {
    const projects = join(geminiHome(place), 'tmp');
    return namesIn(projects).flatMap((name) => {
      const { root } = readSettings<{ root: string }>(join(projects, name, '.project_root'), (text) => ({
        root: text.trim(),
      }));
      return `${root}/`.startsWith(`${place.cwd}/`) ? transcriptsIn(join(projects, name, 'chats')) : [];
    });
  },

  refuseCall: refusalReply,

  rowReader(place: Place): (row: Row) => TranscriptRow {
    const limit = WINDOW * (settingsOf(place).model?.compressionThreshold ?? COMPACTS_AT);
    const told = new Set<string>();
    return (row: Row) => readRow(row, limit, told);
  },
};
