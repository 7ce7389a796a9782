import { expect, test } from 'vitest';
import { parseResetTime } from '../../src/clis/detect/reset-time.ts';
import { standInProject } from '../support/agents.ts';
import { replay } from './rig/replay.ts';
import { takeSeat } from './rig/seat.ts';

const BANNER = "You've hit your limit · resets 3pm (Europe/Berlin)";

test.each([[[]], [['no-status']], [['no-status', 'no-hooks']]])(
  'background work is `waiting`: it is not kicked as idle, and it takes messages (%j)',
  async (quirks) => {
    const rules = [{ when: 'TASK', times: 1, steps: [{ background: 'sleep 600' }] }];
    const project = standInProject({ main: { quirks, rules, prompt: 'TASK', automode: true, kick: { idle: '1s' } } });
    await project.up();
    await project.state('waiting');
    await project.event('kick.scheduled', { reason: /after 30m.*background work/ });
    await project.ok('send', '--wait', 'main', 'News.');
    expect(project.events('message.queued', { kind: 'kick' })).toEqual([]);
  },
);

test.each([[[]], [['no-status']]])('Esc ends the turn though no hook says so (%j)', async (quirks) => {
  const project = standInProject({
    main: { quirks, prompt: 'TASK', rules: [{ when: 'TASK', steps: [{ hang: true }] }] },
  });
  await project.up();
  await project.hears('TASK');
  await project.state('working');
  (await takeSeat(project)).press('\x1b');
  await project.state('idle');
  expect(await project.ok('status')).toMatch(/signal +(osc-7501|screen): at its prompt/);
});

test('a file or a reply that quotes a limit banner or a dialog is neither', async () => {
  const steps = [{ run: 'cat notes' }, { say: `${BANNER}\nDo you want to proceed?` }];
  const project = standInProject(
    { main: { prompt: 'TASK', rules: [{ when: 'TASK', steps }] } },
    { files: { notes: BANNER } },
  );
  await project.up();
  await project.until('the reply', async () => (await project.ok('capture')).includes('Do you want'));
  await project.state('idle');
  await project.ok('send', '--wait', 'main', 'Go on.');
  expect(project.events('agent.state', { state: /limited|blocked|error/ })).toEqual([]);
});

test('under a real limit nothing is sent until the reset, and then one resume, though the banner stays', async () => {
  const steps = [{ limit: "You've hit your limit · try again in 4 seconds" }];
  const rules = [
    { when: 'TASK', times: 1, steps },
    { when: 'limit has reset|News', steps: [{ run: 'kickmux done' }] },
  ];
  const project = standInProject({ main: { rules, prompt: 'TASK', automode: true, kick: { idle: '1s' } } });
  await project.up();
  const limited = await project.event('agent.state', { state: 'limited' });
  await project.event('agent.done');
  const resumes = project.events('message.delivered', { kind: /resume|kick/ });
  expect(resumes).toMatchObject([{ kind: 'resume' }]);
  expect(Date.parse(resumes[0]?.at) - Date.parse(limited.at)).toBeGreaterThan(4000);
});

test.each([
  [BANNER, 'UTC', '2030-01-15T14:00Z'],
  ['Claude usage limit reached. Your limit will reset at 9am (America/New_York).', 'UTC', '2030-01-15T14:00Z'],
  ["You've hit your limit · resets 11am", 'Asia/Kolkata', '2030-01-16T05:30Z'],
  ["You've hit your weekly limit · resets Jan 18, 2:30pm (Australia/Adelaide)", 'UTC', '2030-01-18T04:00Z'],
  ['You’ve hit your usage limit. Try again at Jan 16th, 2030 3:45 PM.', 'Asia/Tokyo', '2030-01-16T06:45Z'],
  ['Try again in 2 hours 5 minutes.', 'Asia/Tokyo', '2030-01-15T14:05Z'],
  ['Your quota will reset after 1h30m.', 'UTC', '2030-01-15T13:30Z'],
  ['The quota will reset at 01-17 09:25:00 UTC. Please retry after the reset time', 'Asia/Tokyo', '2030-01-17T09:25Z'],
  ['↻ Retrying in 7200 seconds… (attempt 1/7)', 'UTC', '2030-01-15T14:00Z'],
  ['Claude AI usage limit reached|1894716000', 'UTC', '2030-01-15T14:00Z'],
  ['Credit balance too low', 'UTC', undefined],
])('reads the reset time of "%s" in %s', (banner, zone, expected) => {
  expect(parseResetTime(banner, Date.UTC(2030, 0, 15, 12), zone)).toBe(expected && Date.parse(expected));
});

test('a reset time on the far side of a change to summer time is read in the new time', () => {
  expect(parseResetTime('resets 9am (Europe/Berlin)', Date.UTC(2030, 2, 30, 20))).toBe(Date.UTC(2030, 2, 31, 7));
});

test('a profile file teaches kickmux a new program, and a wrong one is named with its line', async () => {
  const profile =
    "\uFEFFName: repl\r\nready: '^repl> '\r\nsigns:\r\n  - { state: Blocked, in: overlay, match: 'Sure\\?' }\r\n";
  const program = 'while printf "repl> "; read line; do printf "Sure? "; read answer; done';
  const project = standInProject(
    { main: { command: ['sh', '-c', program], profile: 'repl.yaml' } },
    { files: { 'repl.yaml': profile } },
  );
  await project.up();
  await project.ok('send', '--wait', 'main', 'go');
  await project.state('blocked');
  project.write('repl.yaml', profile.replace('overlay', 'nowhere'));
  expect((await project.kickmux(['reload'])).stderr).toMatch(/repl\.yaml:4: signs\.0\.in: must be one of title/);
});

test.each([
  ['codex', `\r\n›${' '.repeat(70)}\x1b[2m↑\x1b[m\r\n  half a\r\n\r\n  thought`, 'draft'],
  ['codex', '\r\n› \x1b[2mAsk Codex to do anything\x1b[m\x1b[3G', 'empty'],
  ['gemini', '\r\n > \r\n\r\n   half a thought\r\n\r\n workspace\r\n /work', 'draft'],
  ['gemini', '\r\n >   Type your message or @path/to/file\r\n\r\n workspace\r\n /work', 'empty'],
])('with no rules around it, the composer of %s drawn as %j is %s', (cli, drawing, composer) => {
  const terminal = replay(cli);
  terminal.write(`\x1b[?2004h${drawing}`);
  expect(terminal.look().composer).toBe(composer);
});

const LIMIT_MENU = `  ⎿  ${BANNER}\n\n❯ /rate-limit-options\n────────\n What do you want to do?\n\n ❯ 1. Upgrade your plan\n   2. Stop and wait for limit to reset\n\n Enter to confirm`;

test.each([
  ['its menu', LIMIT_MENU, { limitDialog: true, resetAt: Date.UTC(2030, 0, 15, 14) }],
  [
    'a dialog that quotes it',
    `${LIMIT_MENU}\n Do you want to create limit.md?\n ❯ 1. Yes`,
    { limitDialog: undefined, resetAt: undefined },
  ],
])('a limit is read from %s only if it is real', (_, screen, expected) => {
  const terminal = replay('claude');
  terminal.write(`\x1b[?2004h${screen.replaceAll('\n', '\r\n')}`);
  expect(terminal.look()).toMatchObject({ state: 'blocked', ...expected });
});
