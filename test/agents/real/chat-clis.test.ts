import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { occurrences } from '../../support/project.ts';
import { realProject } from '../rig/real-project.ts';
import { CHAT_CLIS } from '../rig/recipes.ts';

// These CLIs are slow to start, so each test takes one launch through several things.

const DENY_NUDGE = {
  opencode: { permission: { bash: { '*': 'ask', 'kickmux nudge *': 'deny' } } },
  copilot: { flags: ['--deny-tool', 'shell(kickmux)'] },
  qwen: { permissions: { deny: ['Bash(kickmux nudge *)'] } },
};
const SUBAGENT = {
  opencode: { name: 'task', input: { subagent_type: 'general' } },
  copilot: { name: 'task', input: { agent_type: 'general-purpose', name: 'helper' } },
  qwen: { name: 'agent', input: { subagent_type: 'general-purpose', run_in_background: false } },
};
const ALLOW_SUBAGENT = {
  opencode: {},
  copilot: {},
  qwen: { permissions: { allow: ['Agent'] } },
};
/** What 60,000 tokens are of the point where each compacts a window of 200,000. */
const CONTEXT_PERCENT = { opencode: 31, copilot: 38, qwen: 36 };

describe.each(CHAT_CLIS)('%s', (cli) => {
  // After a kill, OpenCode and Qwen Code can take a minute to recover, which CI cannot spare.
  const unlessSlow = test.runIf(cli === 'copilot' || process.env.KICKMUX_TEST_ALL);

  unlessSlow('takes a message in mid-turn, counts its tokens, shows an error, and resumes after a kill', async () => {
    const project = await realProject(cli, {
      agent: { prompt: 'Begin.', budget: { tokens: '1M' } },
      settings: ALLOW_SUBAGENT[cli],
    });
    const { api } = project;
    const agent = async () => (await project.status()).agents[0];
    const { name, input } = SUBAGENT[cli];
    api.plan.push(
      { tool: { name, input: { ...input, description: 'Help', prompt: 'Help me out.' } } },
      { shell: 'echo helping', after: project.event('message.queued', { kind: 'nudge' }) },
      { say: 'Helped.' },
      { say: 'The parcel is blue.', tokens: 60_000 },
    );
    expect((await project.kickmux(['doctor'])).code).toBe(0);
    await project.up();
    await project.hears('Help me out.');
    project.nudge('main', 'The tide has turned.');
    expect(await project.hears('The tide has turned.')).toBe(api.requests[3]);
    expect(await project.event('message.delivered', { kind: 'nudge' })).toMatchObject({ route: 'hook' });
    await expect.poll(agent).toMatchObject({ state: 'idle', contextPercent: CONTEXT_PERCENT[cli], tokens: 63_004 });
    if (cli === 'opencode') expect((await agent())?.cost).toBeCloseTo(0.189, 2);

    api.plan.push({ error: { status: 400, body: { error: { message: 'No such road' } } } });
    await project.ok('send', '--wait', 'main', 'Take the long road.');
    await expect.poll(agent).toMatchObject({ state: 'error', reason: expect.stringContaining('No such road') });

    process.kill(Number((await agent())?.pid), 'SIGKILL');
    await project.event('agent.started', {}, 2);
    await project.ok('send', 'main', 'Go on.');
    expect((await project.hears('Go on.')).turns).toContainEqual({ fromModel: true, text: 'The parcel is blue.' });
    await project.event('message.delivered', { kind: 'send' }, 2);
    // The last request holds the whole history. The mock cannot always tell that it continues an earlier one.
    const heard = api.requests.at(-1)?.turns.map(({ text }) => text) ?? [];
    expect(['Begin.', 'The tide has turned.', 'Go on.'].map((text) => occurrences(heard, text))).toEqual([1, 1, 1]);
  });

  test("a deny rule of the user's also holds for kickmux's commands", async () => {
    const project = await realProject(cli, {
      agent: { prompt: 'Begin.', peers: ['main'] },
      settings: DENY_NUDGE[cli],
    });
    project.api.plan.push({ shell: 'kickmux nudge main "Mind the gap."' });
    await project.up();
    const { fresh } = await project.until('the result', () => project.api.requests[1]);
    expect(fresh).toMatch(/denied|prevents/i);
    expect(project.events('message.queued', { kind: /^(?!prompt)/ })).toEqual([]);
  });
});

test('OpenCode asks before a redirection that its own rules would let ride on a kickmux command', async () => {
  const project = await realProject('opencode', { agent: { prompt: 'Begin.' } });
  project.api.plan.push({ shell: 'kickmux nudge && kickmux nudge > written' });
  await project.up();
  await project.state('blocked');
  expect(existsSync(project.path('written'))).toBe(false);
});

test('OpenCode is left to wait out a usage limit by itself', async () => {
  const project = await realProject('opencode', { agent: { prompt: 'Begin.', automode: true, kick: { idle: '1s' } } });
  const body = { error: { message: 'Usage limit reached' } };
  project.api.plan.push({ error: { status: 429, headers: { 'retry-after': '7200' }, body } });
  await project.up();
  await project.state('limited');
  project.nudge('main', 'News.');
  await project.event('message.held', { kind: 'nudge', reason: /usage limit/ });
  expect(project.api.requests).toHaveLength(1);
});
