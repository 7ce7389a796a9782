import { expect, test } from 'vitest';
import { occurrences } from '../../support/project.ts';
import { realProject } from '../rig/real-project.ts';

const TASK = 'Count the lighthouses.';
const KICK = 'Get back to the lighthouses.';
const NUDGE = 'One more was built on Tuesday.';
const DIGEST = 'A refresh of your skills';
const HANDOFF = 'Eleven counted so far.';
const AUTOMODE = '# Automode';
const ORDER = 'Read the handoff above and continue at once';

/** An agent that stops early, and so meets each mechanism in turn. */
async function driftingAgent() {
  // A time of day comes once, however slow the machine is.
  const soon = new Date(Date.now() + 25_000);
  const project = await realProject('claude', {
    files: { 'skills/counting/SKILL.md': '# Counting\n\n**Never count one twice.**\n' },
    agent: {
      prompt: TASK,
      automode: true,
      skills: ['counting'],
      kick: { idle: '2s', message: KICK },
      refresh: { cron: `${soon.getSeconds()} ${soon.getMinutes()} * * * *` },
    },
  });
  project.api.otherwise = ({ fresh }) => {
    if (fresh.includes(ORDER)) return { shell: 'kickmux done "Twelve."' };
    if (fresh.includes(KICK)) {
      project.nudge('main', NUDGE);
      return { after: project.event('message.queued', { kind: 'nudge' }) };
    }
    if (fresh.includes(NUDGE)) return { after: project.event('message.queued', { kind: 'refresh' }) };
    if (!fresh.includes(DIGEST)) return {};
    return { write: { path: project.path('.kickmux/handoff/main.md'), content: `automode: yes\n\n${HANDOFF}\n` } };
  };
  return project;
}

function expectEachOnce({ api }: Awaited<ReturnType<typeof driftingAgent>>) {
  const conversations = api.conversations().map((requests) => requests.map(({ fresh }) => fresh).join('\n'));
  expect(conversations).toHaveLength(2);
  const expectInOrder = (heard = '', texts: string[]) => {
    expect(texts.map((text) => occurrences([heard], text))).toEqual(texts.map(() => 1));
    expect(texts.toSorted((one, other) => heard.indexOf(one) - heard.indexOf(other))).toEqual(texts);
  };
  expectInOrder(conversations[0], [AUTOMODE, TASK, KICK, NUDGE, DIGEST]);
  expectInOrder(conversations[1], [AUTOMODE, TASK, HANDOFF, ORDER]);
  expect([KICK, NUDGE, DIGEST, ORDER].map((text) => api.timesHeard(text))).toEqual([1, 1, 1, 1]);
  expect(api.requests.find(({ fresh }) => fresh.includes(DIGEST))?.fresh).toContain('Never count one twice.');
}

test('in a pane, Claude Code gets its task, a kick, a nudge, a digest and a handoff, each once', async () => {
  const project = await driftingAgent();
  await project.up();
  await project.event('agent.done');
  await project.down();
  expectEachOnce(project);
});

test('the same holds under `kickmux run`, which then exits 0', async () => {
  const project = await driftingAgent();
  const events = await project.ok('run', '--json', '--timeout', '3m');
  expect(events).toContain('"type":"agent.done"');
  expectEachOnce(project);
});
