import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { Step } from '../../src/demo/stand-in/script.ts';
import type { InboxItem } from '../../src/protocol/inbox.ts';
import { takeSeat } from '../agents/rig/seat.ts';
import { type StandIn, standInProject } from '../support/agents.ts';

/** An agent whose task sets off these steps. */
function asking(steps: Step[], settings: StandIn = {}, others: Record<string, StandIn> = {}) {
  const rules = [{ when: 'Ship it', times: 1, steps }, ...(settings.rules ?? [])];
  const project = standInProject({ main: { prompt: 'Ship it.', ...settings, rules }, ...others });
  const inbox = async (): Promise<InboxItem[]> => JSON.parse(await project.ok('inbox', '--json'));
  const shows = async (text: string) =>
    (await project.until(`the inbox to show ${text}`, async () =>
      (await inbox()).find((item) => item.answers.length > 0 && item.text.includes(text)),
    )) as InboxItem;
  const made = (file: string) => existsSync(project.path(file));
  const refused = async (...args: string[]) => {
    const { code, stderr } = await project.kickmux(['answer', ...args]);
    expect(code).not.toBe(0);
    return stderr;
  };
  return { ...project, inbox, shows, made, refused };
}

describe.each([
  ['a waiting hook', []],
  ['keys', ['no-hooks']],
])('through %s', (_route, quirks) => {
  test('an answer reaches the request that was shown, and no other', async () => {
    const project = asking([{ dialog: 'touch one' }, { dialog: 'touch two' }, { dialog: 'touch three' }], { quirks });
    await project.up();
    await project.event('dialog.opened');
    expect(await project.refused('main', '--allow')).toContain('has shown no request of main');
    const one = await project.shows('touch one');
    expect(await project.ok('answer', 'main', '--allow')).toContain('Allowed');

    await project.event('dialog.opened', { summary: /two/ });
    expect(project.made('one')).toBe(true);
    expect(await project.refused('main', '--allow')).toContain('closed or changed');
    await project.shows('touch two');
    expect(await project.refused('--id', one.id, '--allow')).toContain('closed or changed');

    // The keyboard still works, and the first answer wins.
    (await takeSeat(project)).press('1');
    await project.event('dialog.opened', { summary: /three/ });
    expect(await project.refused('main', '--allow')).toContain('closed or changed');
    await project.shows('touch three');
    await project.ok('answer', 'main', '--deny', 'use', 'make');
    await project.hears(/denied your request \(.*touch three.*\), and says: use make/);
    expect(['two', 'three'].map(project.made)).toEqual([true, false]);
    expect(project.events('dialog.answered').map(({ answer }) => answer)).toEqual(['allow', 'deny']);
  });

  test('a dialog that nobody answers is declined, until that becomes a loop', async () => {
    const again = { when: 'Nobody is there', steps: [{ dialog: 'touch made' }] };
    const project = asking(again.steps, { quirks, declineAfter: '100ms', rules: [again] });
    await project.up();
    await project.event('dialog.left');
    expect(project.events('dialog.declined')).toHaveLength(3);
    expect(project.timesHeard('Nobody is there')).toBe(3);
    if (quirks.length === 0)
      expect(project.events('dialog.declined')[0]?.rule).toBe('permissions.allow: Bash(touch made)');
    expect((await project.shows('touch made')).declinesAt).toBeUndefined();
    expect(project.made('made')).toBe(false);
  });
});

test('the inbox hides nothing of a command, and a question takes words but no allow', async () => {
  const command = 'echo ok \x1b]0;; rm -rf src \x07 \u202e\necho more';
  const project = asking([{ dialog: command }, { question: 'Which database?', choices: ['SQLite', 'Postgres'] }], {
    automode: true,
  });
  await project.up();
  const { since, declinesAt = 0 } = await project.shows('echo ok');
  expect((declinesAt - since) / 60_000).toBeCloseTo(10, 0);
  expect(await project.ok('inbox')).toContain('│ echo ok \\u{1b}]0;; rm -rf src \\u{7} \\u{202e}\n  │ echo more\n');
  expect(await project.ok('answer', 'main', 'yes')).toContain('Denied');

  await project.shows('2. Postgres');
  expect(await project.refused('main', '--allow')).toContain('takes no allow');
  await project.ok('answer', 'main', '2');
  await project.hears(/^Postgres$/);
});

test('a touched dialog and a trust dialog get no key, and no agent can answer', async () => {
  const tries = 'kickmux inbox > saw.txt; kickmux answer main --allow 2> tried.txt; touch tried';
  const project = asking(
    [{ dialog: 'touch made' }],
    { declineAfter: '100ms', rules: [] },
    {
      fresh: { quirks: ['trust'], declineAfter: '100ms' },
      peer: { peers: ['main'], rules: [{ when: 'try', times: 1, steps: [{ run: tries }] }] },
    },
  );
  project.write('kickmux.yaml', project.read('kickmux.yaml').replace('100ms', '1h'));
  await project.up();
  await project.event('dialog.opened');
  (await takeSeat(project)).press('\x1b[B');
  await project.until('the countdown to end', async () => (await project.status()).agents[0]?.next.length === 0);

  await project.ok('send', 'peer', 'try');
  await project.until('the attempt', () => project.made('tried'));
  expect(project.read('saw.txt')).toContain('touch made');
  expect(project.read('tried.txt')).toContain('for the person');
  expect(await project.refused('main', '--allow')).toContain('has shown no request');

  await project.event('agent.attention', { agent: 'fresh' });
  const trust = (await project.inbox()).find(({ agent }) => agent === 'fresh');
  expect(trust).toMatchObject({ kind: 'attention', answers: [] });
  expect(trust?.text).toMatch(/On its screen:.*trust/is);
  expect(await project.refused('--id', trust?.id ?? '', '--deny')).toContain('takes no deny');
  expect([...project.choices('fresh'), ...project.choices()]).toEqual([]);
});

test('`blocked` stops the kicks, calls the person, and the answer wakes the agent', async () => {
  const project = asking([{ run: 'kickmux blocked "Drop the legacy table?"' }], { automode: true });
  await project.up();
  await project.event('agent.attention', { reason: /legacy table/ });
  await project.state('idle');
  expect((await project.status()).agents[0]).toMatchObject({ mark: 'blocked', next: [] });
  expect(await project.shows('Drop the legacy table?')).toMatchObject({ kind: 'blocked' });
  const { needs } = JSON.parse(await project.ok('report', '--json'));
  const [, id = ''] = /^kickmux answer --id (\S+) main /.exec(needs[0].commands[0]) ?? [];
  await project.ok('answer', '--id', id, 'main', 'Keep it for a month');
  await project.hears('Keep it for a month');
  expect(await project.ok('inbox')).toBe('Nothing waits for you.\n');
});

test('a run with declineAfter goes on past a dialog', async () => {
  const rules = [{ when: 'Nobody is there', steps: [{ run: 'kickmux done' }] }];
  // Longer than a dialog takes to end a run.
  const project = asking([{ dialog: 'touch made' }], { declineAfter: '2500ms', rules });
  await project.ok('run');
  expect(project.made('made')).toBe(false);
});
