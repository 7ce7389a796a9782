import { expect, test } from 'vitest';
import { realProject } from '../rig/real-project.ts';
import { ALLOW_SHELL } from '../rig/recipes.ts';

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
  // Each of the mock's replies costs 1,001 tokens, and the subagent's count too.
  await expect.poll(async () => (await project.status()).agents[0]?.tokens).toBe(project.api.requests.length * 1001);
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
});
