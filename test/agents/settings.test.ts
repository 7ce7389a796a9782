import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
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
  for (const name of ['claude', 'codex', 'gemini']) project.write(`../bin/${name}`, script, 0o755);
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

test.each([
  ['Context limit reached · /compact or /clear to continue', 'new-context'],
  ["■ Codex ran out of room in the model's context window.", 'new-context'],
  ['✕ [API Error: The input token count (1200401) exceeds the\n  maximum number of tokens', 'new-context'],
  ['API Error: 400 `tool_use` ids were found without `tool_result` blocks', 'new-context'],
  ["You've hit your weekly limit · resets 3pm", 'wait'],
  ['429 Your quota will reset after 3h2m5s.', 'wait'],
  ['Credit balance too low', 'person'],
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
