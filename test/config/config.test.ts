import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { DAY, formatDuration, parseDuration } from '../../src/common/duration.ts';
import { UsageError } from '../../src/common/errors.ts';
import { loadConfig } from '../../src/config/load.ts';
import { scratch } from '../support/scratch.ts';

const CLEAN = `agents:
  prover:
    command: claude --permission-mode acceptEdits
    automode: true
    skills: [automode]
    kick: { idle: 90m, giveUpAfter: 5 }
    handoff: { context: 60% }
    refresh: false
`;

const load = (text: string | Buffer) => loadConfig(scratch({ 'kickmux.yaml': text }).path('kickmux.yaml'));

test('only the command is required', () => {
  expect(load('agents: { a: { command: claude } }').agents.a).toMatchObject({
    kick: { idle: 90_000, tabsIdle: 1_200_000, giveUpAfter: 3 },
    refresh: { every: 5_400_000 },
    handoff: { context: 0.7, fresh: 600_000 },
    budget: { time: 43_200_000, wakeups: 200, asks: 100 },
    worktree: false,
  });
});

test('a value that looks like a number reaches the agent as it was written', () => {
  const { agents } = load('agents: { a: { command: [x, 007], env: { PYTHON: 3.10 }, budget: { cost: 7.50 } } }');
  expect(agents.a).toMatchObject({ command: ['x', '007'], env: { PYTHON: '3.10' }, budget: { cost: 7.5 } });
});

test.each<[string, (text: string) => string]>([
  ['a BOM and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ['other letter case', (text) => text.replace('automode: true', 'Automode: Yes').replace('agents', 'AGENTS')],
  ['other spellings of keys', (text) => text.replace('giveUpAfter', 'give_up_after')],
  ['other spellings of values', (text) => text.replace('90m', '90 min').replace('60%', '0.6').replace('false', 'off')],
  ['no-break spaces in a command', (text) => text.replace('claude --', 'claude\u00a0--')],
  ['one item for a list', (text) => text.replace('[automode]', 'automode')],
  ['an empty section', (text) => `---\n${text}    budget:\ntabs:\n`],
])('%s reads as the clean file does', (_, change) => {
  expect(load(change(CLEAN))).toEqual(load(CLEAN));
});

test.each([
  ['automode:', 'automod:', '4: agents.prover.automod: unknown key; did you mean "automode"?'],
  ['90m', '90', '6: agents.prover.kick.idle: must be a duration like 90s, 20m or 6h (at most 365d), not "90"'],
  ['60%', '60', '7: agents.prover.handoff.context: must be a share like 70% or 0.7, not "60"'],
  ['refresh: false', 'tabs: [gpt]', '8: agents.prover.tabs: no tab is named "gpt"'],
  ['[automode]', '[automod]', '5: agents.prover.skills: no skill is named "automod"; did you mean "automode"?'],
  ['acceptEdits', 'plan | tee', '3: agents.prover.command: uses shell syntax (|)'],
  ['refresh: false', 'refresh: { cron: often }', '8: agents.prover.refresh.cron: must be a cron expression'],
  ['refresh: false', 'profile: codex\n    budget: { cost: 5 }', '9: agents.prover.budget.cost: codex reports no cost'],
  [
    'refresh: false',
    'profile: generic\n    budget: { tokens: 5M }',
    '9: agents.prover.budget.tokens: generic reports no tokens',
  ],
  [
    'handoff: { context: 60% }',
    'handoff: { file: H.md }\n  other:\n    command: x\n    handoff: { file: ./H.md }',
    "10: agents.other.handoff.file: is prover's too",
  ],
  ['    automode', '\tautomode', '4: Tabs are not allowed'],
])('"%s" written as "%s" gets one line that says what and where', async (right, wrong, message) => {
  const project = scratch({ 'kickmux.yaml': CLEAN.replace(right, wrong) });
  const { code, stderr } = await project.kickmux(['up']);
  expect(stderr).toContain(`kickmux: ${project.path('kickmux.yaml')}:${message}`);
  expect([code, stderr.split('\n').length]).toEqual([2, 2]);
});

test('an alias bomb, deep nesting, a binary file, a pipe and a link loop are refused under a small heap', async () => {
  const levels = Array.from({ length: 12 }, (_, n) => `l${n + 1}: &l${n + 1} [${`*l${n}, `.repeat(9)}]`);
  const project = scratch({
    bomb: ['l0: &l0 x', ...levels].join('\n'),
    deep: '['.repeat(500_000),
    binary: Buffer.from([0xff, 0xfe, 0, 1]),
    huge: '#'.repeat(2 * 1024 * 1024),
  });
  execFileSync('mkfifo', [project.path('pipe')]);
  symlinkSync('loop', project.path('loop'));
  const causes = {
    bomb: 'alias',
    deep: 'over the limit',
    binary: 'not UTF-8',
    huge: 'over the limit',
    pipe: 'not a regular file',
    loop: 'no such',
  };
  for (const [file, cause] of Object.entries(causes)) {
    const result = await project.kickmux(['--config', file, 'run'], {
      env: { NODE_OPTIONS: '--max-old-space-size=96' },
    });
    expect(result).toMatchObject({ code: 2, stderr: expect.stringMatching(`^kickmux: \\S+${file}.*${cause}.*\n$`) });
  }
});

test('any value in any place gives a config or a usage error', () => {
  const project = scratch();
  const key = fc.constantFrom(...'command cwd env kick refresh handoff done budget tabs worktree prompt'.split(' '));
  const holds = (name: string, value: unknown) => {
    project.write('kickmux.yaml', stringify({ agents: { a: { command: 'x', [name]: value } } }));
    try {
      expect(loadConfig(project.path('kickmux.yaml')).agents.a?.command.length).toBeGreaterThan(0);
    } catch (error) {
      expect(error).toBeInstanceOf(UsageError);
    }
  };
  fc.assert(fc.property(key, fc.jsonValue({ maxDepth: 2 }), holds), { seed: 1, numRuns: 300 });
});

test('a duration that kickmux prints reads back within a tenth', () => {
  const holds = (span: number) => Math.abs(Number(parseDuration(formatDuration(span))) - span) <= span / 10 + 500;
  fc.assert(fc.property(fc.integer({ min: 0, max: 365 * DAY }), holds), { seed: 1 });
});
