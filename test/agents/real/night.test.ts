import { describe, expect, test } from 'vitest';
import { realProject } from '../rig/real-project.ts';
import { ALLOW_SHELL, CHOSEN_CLIS } from '../rig/recipes.ts';

/** Over the default 70% of the point where each CLI compacts, and under that point. */
const NEARLY_FULL = {
  claude: 310_000,
  codex: 140_000,
  gemini: 400_000,
  opencode: 150_000,
  copilot: 130_000,
  qwen: 130_000,
};
const HANDOFFS = 5;
const TASK = 'Carry the parcel home.';

describe.each(CHOSEN_CLIS)('%s', (cli) => {
  test('goes through five context handoffs to done with no key pressed', async () => {
    const project = await realProject(cli, {
      agent: { prompt: TASK, automode: true, done: { check: 'test -f leg-5' } },
      settings: ALLOW_SHELL[cli],
    });
    const { api } = project;
    // Left alone, this model never ends its turn, so each request for a handoff must reach it mid-turn.
    api.otherwise = ({ turns, fresh }) => {
      const heard = turns.map(({ text }) => text).join('\n');
      const leg = Number(/Legs walked: (\d)/.exec(heard)?.[1] ?? 0) + 1;
      // Claude Code widens its window by the size of a conversation's first request.
      const tokens = turns.some(({ fromModel }) => fromModel) ? NEARLY_FULL[cli] : 1000;
      if (leg > HANDOFFS) return fresh.includes(TASK) ? { shell: 'kickmux done "Home."' } : {};
      if (fresh.includes('Write your handoff now')) return { shell: `kickmux handoff "Legs walked: ${leg}"`, tokens };
      return heard.includes('Write your handoff now') ? { tokens } : { shell: `touch leg-${leg}; sleep 0.3`, tokens };
    };
    await project.upWithHooks();
    for (let leg = 1; leg <= HANDOFFS; leg++) await project.event('handoff.resumed', { automode: true }, leg);
    await project.event('agent.done');

    const [, ...successors] = api.conversations().map(([opening]) => opening?.fresh);
    expect(successors).toEqual(
      [1, 2, 3, 4, 5].map((leg) => expect.stringMatching(`# Automode[^]*${TASK}[^]*Legs walked: ${leg}[^]*at once`)),
    );
    expect(api.timesHeard('Write your handoff now')).toBe(HANDOFFS);
    expect(project.events('check.passed')).toHaveLength(1);
    for (const type of ['agent.compacted', 'agent.revived', 'message.unconfirmed'])
      expect(project.events(type)).toEqual([]);
  });

  test.each(['CLI', 'host'])('resumes its conversation and its turn when the %s is killed', async (victim) => {
    const project = await realProject(cli, { agent: { prompt: TASK, automode: true } });
    const { api } = project;
    api.plan.push({ say: 'The parcel is blue.' }, { after: new Promise(() => {}) }, { shell: 'kickmux done "Home."' });
    await project.upWithHooks();
    await project.hears(TASK);
    await project.ok('send', '--wait', 'main', 'Take the long road.');
    await project.hears('Take the long road.');

    const { host, agents } = await project.status();
    process.kill(victim === 'host' ? host.pid : Number(agents[0]?.pid), 'SIGKILL');
    await project.event('agent.done');

    const { turns } = await project.hears('Your turn was interrupted');
    expect(turns).toContainEqual({ fromModel: true, text: 'The parcel is blue.' });
    expect(api.conversations()).toHaveLength(1);
    expect([TASK, 'Take the long road.', 'Your turn was interrupted'].map((text) => api.timesHeard(text))).toEqual([
      1, 1, 1,
    ]);
  });
});

test("Codex's usage limit holds every message until its reset, in the agent's time zone", async () => {
  const project = await realProject('codex', { agent: { prompt: TASK, automode: true, env: { TZ: 'Asia/Kolkata' } } });
  const resetsAt = Math.ceil(Date.now() / 60_000) * 60 + 3 * 3600;
  const error = { type: 'usage_limit_reached', plan_type: 'plus', resets_at: resetsAt };
  project.api.plan.push({ error: { status: 429, body: { error } } });
  await project.upWithHooks();
  await project.state('limited');
  project.nudge('main', 'News.');
  await project.event('message.held', { kind: 'nudge', reason: /usage limit/ });
  expect((await project.status()).agents[0]?.next).toMatchObject([{ what: 'resume', at: (resetsAt + 65) * 1000 }]);
  expect(project.api.requests).toHaveLength(1);
});

test("Gemini CLI's quota dialog gets no key, and is waited out though it names no time", async () => {
  const project = await realProject('gemini', { agent: { prompt: TASK, automode: true } });
  const violations = [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }];
  const details = [{ '@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations }];
  const error = { code: 429, status: 'RESOURCE_EXHAUSTED', message: 'No quota', details };
  project.api.otherwise = () => ({ error: { status: 429, body: { error } } });
  await project.up();
  await project.event('kick.skipped', { reason: /Usage limit reached.*resuming in [45]m/ });
  expect(await project.ok('capture')).toContain('Keep trying');
});

test("Claude Code's subscription limit is left to resume by itself, and kicks go on afterwards", {
  timeout: 300_000,
}, async () => {
  const env = { ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'made-up-token-that-only-the-mock-sees' };
  const project = await realProject('claude', { agent: { prompt: TASK, automode: true, env, kick: { idle: '2s' } } });
  const resetsAt = Math.ceil(Date.now() / 60_000 + 0.3) * 60;
  const limits = { status: 'rejected', reset: `${resetsAt}`, 'representative-claim': 'five_hour' };
  const headers = Object.fromEntries(
    Object.entries(limits).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, value]),
  );
  project.api.otherwise = ({ at, fresh }) => {
    if (at < resetsAt * 1000) return { error: { status: 429, headers } };
    return fresh.includes('Take the next action now') ? { shell: 'kickmux done' } : {};
  };
  await project.up();
  await project.state('limited');
  const refused = project.api.requests.length;
  await project.until('the end', () => project.events('agent.done')[0], 200_000);
  expect(project.api.requests[refused]?.at).toBeGreaterThan(resetsAt * 1000);
  expect(project.api.conversations()).toHaveLength(1);
  expect(project.events('message.queued', { kind: /resume|kick/ })).toMatchObject([{ kind: 'kick' }]);
});
