import { describe, expect, test } from 'vitest';
import { realProject } from '../rig/real-project.ts';
import { CHAT_CLIS } from '../rig/recipes.ts';

const EXHAUSTED = 'You have exhausted your capacity on this model. Your quota will reset after 3h2m5s.';

test('Gemini CLI makes no request between a spent quota and its reset', async () => {
  const project = await realProject('gemini', { agent: { prompt: 'Begin.', automode: true, kick: { idle: '1s' } } });
  project.api.otherwise = () => ({ error: { status: 429, body: { error: { code: 429, message: EXHAUSTED } } } });
  await project.up();
  await project.event('kick.skipped', { reason: /resuming in 3h/ });
  expect((await project.status()).agents[0]?.state).toBe('limited');
  expect(project.api.requests).toHaveLength(1);
});

const refusal = (status: number, message: string, code?: string) => ({
  error: { status, body: { type: 'error', error: { type: 'invalid_request_error', message, code } } },
});
const TOO_LONG = {
  claude: refusal(400, 'prompt is too long: 250000 tokens > 200000 maximum'),
  codex: refusal(400, 'Your input exceeds the context window of this model.', 'context_length_exceeded'),
};

test.each(['claude', 'codex'] as const)('%s gets a new context when the API refuses its old one', async (cli) => {
  const project = await realProject(cli, { agent: { prompt: 'Begin.', automode: true, kick: { idle: '1h' } } });
  const { api } = project;
  api.otherwise = ({ conversation }) => (conversation === api.requests[0]?.conversation ? TOO_LONG[cli] : {});
  api.on(/Handoff from/, [{ shell: 'kickmux done' }]);
  await project.upWithHooks();
  await project.event('agent.done');
  expect(project.events('agent.state', { state: 'limited' })).toEqual([]);
});

test('after a 401, Claude Code is tried again and the person is called', async () => {
  const agent = { prompt: 'Begin.', automode: true, kick: { idle: '1s' } };
  const project = await realProject('claude', { agent, env: { CLAUDE_CODE_MAX_RETRIES: '0' } });
  project.api.otherwise = () => refusal(401, 'invalid x-api-key');
  await project.up();
  await project.event('agent.attention', { cause: 'error' });
  project.api.plan.push({ shell: 'kickmux done' }, {});
  await project.event('agent.done');
});

describe.runIf(process.env.KICKMUX_TEST_ALL)('the other three', () => {
  const agent = { prompt: 'Begin.', automode: true, kick: { idle: '5s' } };
  const inTwoDays = new Date(Date.now() + 48.5 * 3_600_000).toISOString().slice(5, 19).replace('T', ' ');
  const longWait = { status: 429, headers: { 'retry-after': '9000' } };

  test.each([
    [
      'qwen',
      'a spent quota',
      refusal(429, `Your quota has been exhausted. The quota will reset at ${inTwoDays} UTC.`, 'insufficient_quota'),
      48,
    ],
    ['qwen', 'a long Retry-After', { error: longWait }, 2],
    [
      'copilot',
      'a weekly limit',
      { error: { ...refusal(429, 'No.', 'user_weekly_rate_limited').error, ...longWait } },
      0,
    ],
  ] as const)('%s is left alone after %s', async (cli, _, reply, hours) => {
    const project = await realProject(cli, { agent });
    project.api.otherwise = () => reply;
    await project.up();
    await project.event('kick.skipped');
    project.nudge('main', 'News.');
    await project.event('message.held', { kind: 'nudge', reason: /usage limit/ });
    const { state, next } = (await project.status()).agents[0] ?? {};
    expect([state, Math.floor((Number(next?.[0]?.at) - Date.now()) / 3_600_000)]).toEqual(['limited', hours]);
    expect(project.api.requests).toHaveLength(1);
  });

  test.each(CHAT_CLIS)(
    '%s calls the person for spent credit, and then gets a new context when it must',
    async (cli) => {
      const project = await realProject(cli, { agent });
      const { api } = project;
      api.otherwise = () => refusal(402, 'You have no quota');
      await project.up();
      await project.event('agent.attention', { cause: 'error', reason: /^\D*(402 )?You have no quota/ });
      api.otherwise = ({ turns }) => (turns.some(({ text }) => text.includes('Handoff from')) ? {} : TOO_LONG.codex);
      api.on(/Handoff from/, [{ shell: 'kickmux done' }]);
      await project.event('agent.done');
      expect(api.requests.length).toBeLessThan(12);
    },
  );
});
