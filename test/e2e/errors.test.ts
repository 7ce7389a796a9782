import { expect, test } from 'vitest';
import { agentConfig } from '../../src/config/schema.ts';
import { type AttentionState, attention } from '../../src/core/rules/attention.ts';
import type { RuleFacts } from '../../src/core/rules/rule.ts';
import { standInProject } from '../support/agents.ts';

const NIGHT = { prompt: 'TASK', automode: true, kick: { idle: '1s' } };
const DONE = [{ run: 'kickmux done' }];

test('a context that is too long is replaced at once, and is not taken for a usage limit', async () => {
  const rules = [
    { when: 'TASK', times: 1, steps: [{ error: 'Context limit reached · /compact or /clear to continue' }] },
    { when: 'TASK', steps: DONE },
  ];
  const project = standInProject({ main: { ...NIGHT, kick: { idle: '1h' }, rules } });
  await project.up();
  await project.event('agent.done');
  expect(project.events('handoff.resumed')).toMatchObject([{ reason: expect.stringContaining('Context limit') }]);
  expect(project.events('agent.state', { state: 'limited' })).toEqual([]);
});

test('an error that is not known is tried again twice, and then in a new context', async () => {
  const rules = [
    { when: '', times: 3, steps: [{ error: 'API Error: 400 something odd' }] },
    { when: 'TASK', steps: DONE },
  ];
  const project = standInProject({ main: { ...NIGHT, rules } });
  await project.up();
  await project.event('agent.done');
  expect(project.events('message.delivered').map(({ kind }) => kind)).toEqual([
    'prompt',
    'resume',
    'resume',
    'handoff',
  ]);
  expect(project.events('agent.attention')).toEqual([]);
});

const LOGGED_OUT = [{ error: 'Invalid API key · Please run /login' }];

test('a failed login calls the person once, and is tried again until it is mended', async () => {
  const rules = [
    { when: '', times: 2, steps: LOGGED_OUT },
    { when: '', steps: DONE },
  ];
  const project = standInProject({ main: { ...NIGHT, rules } });
  await project.up();
  await project.event('agent.done');
  expect(project.events('agent.attention')).toMatchObject([
    { cause: 'error', reason: expect.stringContaining('Invalid API key') },
  ]);
});

test("after a failed login or spent credit, the person's `send`, `kick` and `restart` are not held", async () => {
  const rules = [
    { when: 'Write your handoff', steps: [{ run: 'kickmux handoff Mended.' }] },
    { when: '', times: 1, steps: [{ error: 'Credit balance too low' }] },
    { when: '', times: 2, steps: LOGGED_OUT },
  ];
  const project = standInProject({ main: { ...NIGHT, kick: { idle: '1h' }, rules } });
  await project.up();
  for (const [nth, command] of [['send', 'main', 'Again.'], ['kick'], ['restart']].entries()) {
    await project.event('agent.state', { state: /error|limited/ }, nth + 1);
    await project.ok(...command);
  }
  await project.hears('Mended.');
});

test('a screen that is not recognised calls the person with the cause and the screen, and gets no keys', async () => {
  const command = ['sh', '-c', 'echo "Pick a colour"; read answer; touch typed'];
  const project = standInProject({ main: { command, profile: 'generic', kick: { draft: '1s' } } });
  await project.up();
  await project.ok('send', 'main', 'Hello.');
  expect(await project.event('agent.attention')).toMatchObject({ cause: 'unreadable', screen: 'Pick a colour' });
  expect(() => project.read('typed')).toThrow();
});

test("`ask --file` sends no file that the CLI's own rules keep from the agent", async () => {
  const steps = [{ run: 'kickmux ask --file .env Why 2> refusal; kickmux ask --file notes.md Why' }];
  const files = {
    '.claude/settings.json': JSON.stringify({ permissions: { deny: ['Read(./.env)'] } }),
    '.env': 'SECRET',
    'notes.md': 'PLAIN',
  };
  const project = standInProject(
    { main: { prompt: 'TASK', tabs: ['echo'], rules: [{ when: 'TASK', times: 1, steps }] } },
    { files, config: { tabs: { echo: { command: 'cat' } } } },
  );
  await project.up();
  await project.event('tab.answered');
  expect(project.read('refusal')).toContain('Read(./.env)');
  expect(project.events('tab.asked')).toHaveLength(1);
});

test('the two minutes for such a screen run from the start, through `starting` and `unknown`', () => {
  const decide = (state: string, since: number, memory: AttentionState, now: number) => {
    const facts = { state, since, config: agentConfig({ command: ['program'] }), waking: ['send'], mark: null };
    return attention.decide(facts as RuleFacts, memory, now);
  };
  const { state: memory = attention.initial } = decide('starting', 1000, attention.initial, 1000);
  expect(decide('unknown', 31_000, memory, 120_000)).toMatchObject({ deadline: 121_000 });
  expect(decide('unknown', 31_000, memory, 121_000).actions).toMatchObject([{ details: { cause: 'unreadable' } }]);
});
