import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { realProject } from '../rig/real-project.ts';
import { ALLOW_SHELL } from '../rig/recipes.ts';

/** Each of the mock's replies costs 1,001 tokens. A subagent's count too, and a branch's history only once. */
const countsEveryRequest = ({ status, api }: Awaited<ReturnType<typeof realProject>>) =>
  expect.poll(async () => (await status()).agents[0]?.tokens).toBe(api.requests.length * 1001);

test('in Gemini CLI a message reaches the main agent once and as written, and never its subagent', async () => {
  const project = await realProject('gemini', { settings: ALLOW_SHELL.gemini, agent: { prompt: 'Begin.' } });
  const sent = Promise.withResolvers();
  project.api.plan.push(
    { tool: { name: 'invoke_agent', input: { agent_name: 'generalist', prompt: 'SUBTASK' } } },
    { shell: 'echo by-subagent', after: sent.promise },
  );
  await project.up();
  await project.hears('SUBTASK');
  await project.ok('send', 'main', 'Plain words.');
  await project.ok('send', 'main', "Use Vec<u8> and <<'END'.");
  sent.resolve(undefined);
  await project.hears("Use Vec<u8> and <<'END'.");
  expect((await project.hears('Plain words.')).fresh).toContain("Subagent 'generalist' finished");
  expect(project.api.timesHeard('Plain words.')).toBe(1);
  expect(project.api.timesHeard('Use Vec')).toBe(1);
  await countsEveryRequest(project);
});

test('Codex takes a long Chinese message whole in mid-turn, and is `waiting` while its subagent works', async () => {
  const project = await realProject('codex', { agent: { prompt: 'Begin.' } });
  const [sent, subagent] = [Promise.withResolvers(), Promise.withResolvers()];
  const lines = Array.from({ length: 200 }, (_, line) => `${line}${'证明这个引理'.repeat(4)}`).join('\n');
  const spawn = { name: 'spawn_agent', namespace: 'multi_agent_v1', input: { message: 'SUBTASK' } };
  project.api.plan.push({ tool: spawn, after: sent.promise });
  project.api.otherwise = ({ fresh }) => (fresh.includes('SUBTASK') ? { after: subagent.promise } : {});
  await project.upWithHooks();
  await project.hears('Begin.');
  await project.ok('send', 'main', lines);
  sent.resolve(undefined);
  await project.hears(lines);
  await project.event('message.delivered', { kind: 'send', route: 'hook' });
  await project.state('waiting');
  subagent.resolve(undefined);
  await project.state('idle');
  await countsEveryRequest(project);
});

test('a branch of a Claude Code conversation goes on with what it holds', async () => {
  const project = await realProject('claude', { agent: { prompt: 'Begin.' } });
  await project.up();
  await project.hears('Begin.');
  await project.ok('send', '--wait', '--as-command', 'main', '/branch');
  await project.until('the branch', async () => (await project.ok('capture')).includes('Branched session'));
  await project.ok('send', '--wait', 'main', 'Go on.');
  expect((await project.hears('Go on.')).fresh).not.toContain('under kickmux');
  expect(project.events('message.queued', { kind: 'prompt' })).toHaveLength(1);
  await countsEveryRequest(project);
});

const IN_WORKTREE = process.env.KICKMUX_TEST_SWEEP ? [false, true] : [false];

test.each(IN_WORKTREE)('Gemini CLI can read the file that a pointer names (in a worktree: %s)', async (worktree) => {
  const project = await realProject('gemini', { agent: { prompt: 'Begin.', worktree } });
  const commit = '-c user.name=test -c user.email=test@example.com commit --quiet --allow-empty -m start';
  execFileSync('git', commit.split(' '), { cwd: project.root, env: project.env });
  const sent = Promise.withResolvers();
  project.api.plan.push({ tool: { name: 'list_directory', input: { dir_path: '.' } }, after: sent.promise });
  project.api.otherwise = ({ fresh }) => {
    const file_path = /Read all of (\S+)/.exec(fresh)?.[1];
    return file_path ? { tool: { name: 'read_file', input: { file_path } } } : {};
  };
  await project.up();
  await project.hears('Begin.');
  await project.ok('send', 'main', `${'Ten words that make this message too long for a reply.\n'.repeat(200)}THE END`);
  sent.resolve(undefined);
  await project.hears('THE END');
});
