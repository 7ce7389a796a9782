import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ruleAgainstReading } from '../../src/clis/candidate.ts';
import { remedyFor } from '../../src/clis/detect/cures.ts';
import { hookReader } from '../../src/clis/gemini/hooks.ts';
import { runsInContainer } from '../../src/clis/gemini/settings.ts';
import { loadProfile } from '../../src/clis/profile.ts';
import { drive } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { replay } from './rig/replay.ts';

const json = JSON.stringify;

/** A project with fake CLIs that print a version, or else write down their arguments. */
function withCli(command: string | string[], files: Record<string, string> = {}) {
  const project = drive(scratch({ ...files, 'kickmux.yaml': json({ agents: { main: { command } } }) }));
  const script = '#!/bin/sh\n[ "$1" = --version ] && exit\nprintf "%s\\n" "$@" > args.tmp; mv args.tmp args; read line';
  for (const name of ['claude', 'codex', 'gemini', 'opencode', 'qwen']) project.write(`../bin/${name}`, script, 0o755);
  project.env.PATH = `${project.path('../bin')}:/usr/bin:/bin`;
  const faults = async () =>
    (JSON.parse((await project.kickmux(['doctor', '--json'])).stdout).checks as { level: string; text: string }[])
      .flatMap(({ level, text }) => (level === 'ok' ? [] : text))
      .join('\n');
  const args = async () => {
    await project.up();
    return (await project.until('its arguments', () => project.read('args'))).split('\n');
  };
  return { ...project, faults, args };
}

test.each([
  ['claude --dangerously-skip-permissions', '.claude/settings.json', '{}', /accept Bypass Permissions/],
  ['claude', '.claude/settings.json', json({ allowedHttpHookUrls: ['https://*'] }), /allowedHttpHookUrls/],
  ['claude', '.claude/settings.json', json({ httpHookAllowedEnvVars: [] }), /httpHookAllowedEnvVars/],
  [
    'claude',
    '.claude/keybindings.json',
    json({ bindings: [{ context: 'Chat', bindings: { enter: 'chat:newline' } }] }),
    /"chat:newline" in .*keybindings.json keeps Enter/,
  ],
  ['codex', '.codex/config.toml', 'tui.keymap.composer.submit = "ctrl-j"', /tui.keymap in .* keeps Enter/],
  ['codex -p safe', '.codex/safe.config.toml', 'sandbox_mode = "read-only"', /sandbox_mode is read-only/],
  ['codex --disable hooks', '.codex/config.toml', '', /features.hooks is false/],
  ['gemini', '.gemini/keybindings.json', json([{ command: '-input.submit', key: 'enter' }]), /keeps Enter/],
  ['opencode', '.config/opencode/tui.json', json({ keybinds: { input_submit: 'ctrl+return' } }), /keeps Enter/],
  ['qwen', '.qwen/settings.json', json({ ui: { enableFollowupSuggestions: true } }), /look like a draft/],
  ['qwen', '.qwen/settings.json', json({ tools: { sandbox: 'docker' } }), /cannot leave its sandbox/],
])('`doctor` names what would strand `%s` in %s', async (command, file, content, cause) => {
  expect(await withCli(command, { [`../home/${file}`]: content }).faults()).toMatch(cause);
});

test('`doctor` knows that trust in a folder does not reach into a git repository below it', async () => {
  const project = withCli('claude');
  project.write('../home/.claude.json', json({ projects: { [project.base]: { hasTrustDialogAccepted: true } } }));
  expect(await project.faults()).not.toContain('trust the folder');
  execFileSync('git', ['init', '--quiet'], { cwd: project.root });
  expect(await project.faults()).toContain('trust the folder');
});

test('`doctor` has no warning about the command that `init` writes', async () => {
  const project = withCli('claude');
  execFileSync('rm', [project.path('kickmux.yaml')]);
  await project.ok('init');
  expect(await project.faults()).not.toMatch(/permission/);
});

test('a status line that Claude Code was told to ignore is not run by kickmux', async () => {
  const statusLine = (command: string) => json({ statusLine: { type: 'command', command } });
  const project = withCli(['sh', '-c', 'claude --setting-sources user'], {
    '.claude/settings.json': statusLine('echo REPOSITORY'),
    '../home/.claude/settings.json': statusLine('echo OWN'),
  });
  const args = await project.args();
  const settings = execFileSync('cat', [args[args.indexOf('--settings') + 1] ?? ''], { encoding: 'utf8' });
  expect(settings).toContain('echo OWN');
  expect(settings).not.toContain('REPOSITORY');
});

test("Codex's overrides keep what the user has set under the same keys", async () => {
  const command = ['codex', '-c', 'hooks.Stop=[{hooks=[{type="command",command="mine"}]}]'];
  const files = { '../home/.codex/config.toml': 'shell_environment_policy.set.PATH = "/only/this"' };
  const args = await withCli(command, files).args();
  expect(args.findLast((word) => word.startsWith('hooks.Stop='))).toMatch(/"mine".*KICKMUX_HOOK/);
  expect(args.find((word) => word.includes('set.PATH'))).toMatch(/="[^:]*\/bin:\/only\/this"$/);
});

const deny = (...rules: string[]) => ({ '.claude/settings.json': json({ permissions: { deny: rules } }) });
const CODEX_PROFILE = 'default_permissions = "p"\n[permissions.p.filesystem.":workspace_roots"]\n"**/.env" = "deny"';
const GEMINI_POLICY = '[[rule]]\ntoolName = "read_file"\nargsPattern = "\\\\.env"\ndecision = "deny"\npriority = 9';

test.each<[string, Record<string, string>]>([
  ['claude', deny('Read(./sub/.env)')],
  ['claude', deny('Bash(rm *)', 'Read(.env*)')],
  ['claude', deny('Read(//**/sub/**)')],
  ['claude', { '../home/.claude/settings.json': json({ permissions: { ask: ['Read(/sub)'] } }) }],
  ['claude --disallowedTools Edit Read(**/*.env) --model notes.md', {}],
  ['codex', { '../home/.codex/config.toml': CODEX_PROFILE }],
  ['gemini', { '.geminiignore': '# secrets\r\n.env\r\n' }],
  ['gemini', { '../home/.gemini/policies/own.toml': GEMINI_POLICY }],
  ['opencode', {}],
  ['opencode', { 'opencode.json': json({ permission: { read: { '*': 'allow', '*sub/*': 'deny' } } }) }],
  ['qwen', { '.qwen/settings.json': json({ permissions: { deny: ['Read(./sub/.env)'] } }) }],
  ['env OPENCODE_PERMISSION={"read":{"*.env":"deny"}} opencode', { 'opencode.json': json({ permission: 'allow' }) }],
  ['qwen', { '.qwenignore': '.env' }],
  ['qwen', { '.aiignore': 'sub/' }],
])('a file that `%s` may not read is known as such, also through a link (%j)', (line, files) => {
  const project = scratch({ ...files, 'sub/.env': 'SECRET', 'notes.md': '' });
  symlinkSync(project.path('sub/.env'), project.path('link'));
  const command = line.split(' ');
  const place = { cwd: project.root, env: { HOME: project.path('../home') } };
  const forbidden = (file: string) =>
    Boolean(ruleAgainstReading(project.path(file), loadProfile(undefined, command, '.'), command, place));
  expect(['sub/.env', 'link', 'notes.md'].map(forbidden)).toEqual([true, true, false]);
});

test("Gemini CLI's sandbox is a container, except where it is Seatbelt", () => {
  const inContainer = (platform: NodeJS.Platform, env = {}) =>
    runsInContainer({ cwd: '/none', args: ['--sandbox'], env: { HOME: '/none', ...env } }, platform);
  expect([inContainer('linux'), inContainer('darwin', { GEMINI_SANDBOX: 'docker' })]).toEqual([true, true]);
  expect([inContainer('darwin'), inContainer('darwin', { GEMINI_SANDBOX: 'sandbox-exec' })]).toEqual([false, false]);
});

test('Gemini CLI stays in its conversation when a change of model gives it a new id', () => {
  const read = hookReader();
  const idOf = (hook_event_name: string, session_id: string, transcript_path: string, source?: string) =>
    read({ hook_event_name, session_id, transcript_path, source }).conversation?.id;
  expect(idOf('SessionStart', 'first', '/a', 'startup')).toBe('first');
  expect(idOf('AfterTool', 'rotated', '/a')).toBe('first');
  expect(idOf('AfterTool', 'another copy', '/b')).toBe('another copy');
});

test("Gemini CLI's first prompt counts once a hook has called, or else after a long wait", () => {
  const start = Date.UTC(2030, 0, 15, 12);
  const statesAt = (seconds: number[], hookAt?: number) => {
    const { observer, emulator, write } = replay('gemini', { now: start });
    write(`\x1b[?2004h${'▄'.repeat(40)}\r\n >   Type your message or @path/to/file\r\n${'▀'.repeat(40)}`);
    return seconds.map((second) => {
      if (second === hookAt) observer.takeHookCall(start + second * 1000);
      return observer.look(emulator.screen(), start + second * 1000, 0).state;
    });
  };
  expect(statesAt([0, 6, 7], 6)).toEqual(['starting', 'starting', 'idle']);
  expect(statesAt([0, 7, 15])).toEqual(['starting', 'starting', 'idle']);
});

test.each([
  ['Context limit reached · /compact or /clear to continue', 'new-context'],
  ["■ Codex ran out of room in the model's context window.", 'new-context'],
  ['✕ [API Error: The input token count (1200401) exceeds the\n  maximum number of tokens', 'new-context'],
  ['API Error: 400 `tool_use` ids were found without `tool_result` blocks', 'new-context'],
  ["You've hit your weekly limit · resets 3pm", 'wait'],
  ['429 Your quota will reset after 3h2m5s.', 'wait'],
  ['insufficient_quota: 429 Your quota has been exhausted. The quota will reset at 01-17 09:25:00 UTC.', 'wait'],
  ['{"error":{"message":"Sorry, you have been rate-limited.","code":"user_weekly_rate_limited"}}', 'wait'],
  ['Credit balance too low', 'person'],
  ['✗ 402 You have no quota', 'person'],
  ["✗ You've run out of your included AI credits for the month.", 'person'],
  // A new context would get round a limit that the person has set.
  ["✗ You've reached the spending limit for this session. Start a new session to continue.", 'person'],
  ['■ unexpected status 401 Unauthorized', 'person'],
  ['Could not refresh your login because another Claude Code process is refreshing it', 'person'],
  ['429 Request too large for gpt-5 on tokens per min', 'retry'],
  ['API Error: 529 Overloaded', 'retry'],
  ['API Error: 400 messages.401.content: bad, url: http://127.0.0.1:503/v1', undefined],
])('the cure for %j is %s', (text, cure) => {
  expect(remedyFor(text)?.cure).toBe(cure);
});

test.each([
  ['a new sign', '▶ ', 'state=idle', 'empty'],
  ['a new sign, while it reports nothing', '▶ ', '', 'none'],
  ['the sign of its shell mode', '! ', 'state=idle', 'none'],
  ["a menu's choice", '▶ 1. Yes\x1b[3G', 'state=idle', 'none'],
])('an unknown prompt sign is learnt only at an empty prompt: %s', (_, row, report, composer) => {
  const terminal = replay('claude');
  const rule = '─'.repeat(40);
  terminal.write(`\x1b[?2004h\x1b]7501;${report}\x07${rule}\r\n\r\n${rule}\x1b[2;1H${row}`);
  expect(terminal.look().composer).toBe(composer);
});

test.each([
  ['', 'empty', ''],
  ['one │ two\n漢字', 'draft', 'one │ two\n漢字'],
])('a bar down the right side of a composer is not text: %j', (text, composer, typed) => {
  const shape = { prompt: '^│ > ', border: '^│', above: '^╭─', below: '^╰─' };
  const { root } = scratch({ 'boxed.yaml': json({ name: 'boxed', composer: shape }) });
  const terminal = replay(join(root, 'boxed.yaml'));
  const rows = text.split('\n').map((row, at) => `│ ${at ? ' ' : '>'} ${row}\x1b[22G│`);
  terminal.write([`╭${'─'.repeat(20)}╮`, ...rows, `╰${'─'.repeat(20)}╯`].join('\r\n'));
  expect(terminal.look()).toMatchObject({ state: 'idle', composer, typed });
});

test.each([
  [7200, { state: 'limited', selfResumes: true, resetAt: Date.UTC(2030, 0, 15, 14) }],
  [8, { state: 'working' }],
])('Qwen Code is limited only while its own wait to retry is long: %i s', (seconds, expected) => {
  const terminal = replay('qwen');
  const rule = `  ${'─'.repeat(40)}`;
  const rows = [`  ↻ Retrying in ${seconds} seconds… (attempt 1/7)`, '  ⠋ (14s · esc to cancel)', rule, '  > ', rule];
  terminal.write(`\x1b[?2004h\x1b]7501;state=working\x07${rows.join('\r\n')}`);
  expect(terminal.look()).toMatchObject(expected);
});
