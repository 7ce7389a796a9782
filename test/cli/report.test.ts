import { execFileSync } from 'node:child_process';
import * as fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { unpainted } from '../../src/common/paint.ts';
import { AGENT_STATES } from '../../src/protocol/status.ts';
import type { Report } from '../../src/report/report.ts';
import { Tally } from '../../src/report/tally.ts';
import { reportText } from '../../src/report/text.ts';
import { standInProject } from '../support/agents.ts';
import { eventsFrom, journalOf } from '../support/journal.ts';
import { scratch } from '../support/scratch.ts';
import { openTerminal } from '../support/terminal.ts';

const START = '2026-03-01T22:00:00Z';
const MINUTE = 60_000;
const at = eventsFrom(START);
const state = (minute: number, agent: string, state: string, rest = {}) =>
  at(minute, 'agent.state', agent, { state, ...rest });
const kick = (minute: number, agent: string) => at(minute, 'message.delivered', agent, { kind: 'kick' });

const NIGHT = [
  at(0, 'server.started'),
  at(0, 'agent.started', 'prover'),
  at(0, 'agent.started', 'docs'),
  state(0, 'prover', 'working'),
  state(0, 'docs', 'working'),
  state(60, 'docs', 'idle'),
  kick(70, 'docs'),
  at(80, 'kick.judged', 'docs', { helped: false }),
  state(100, 'prover', 'idle'),
  kick(120, 'prover'),
  state(120, 'prover', 'working'),
  at(120, 'agent.stalled', 'docs', { reason: '3 kicks brought no progress' }),
  at(170, 'agent.usage', 'prover', { cost: 4 }),
  at(175, 'kick.judged', 'prover', { helped: true }),
  at(180, 'handoff.resumed', 'prover', { reason: 'the context is 71% full' }),
  at(180, 'agent.started', 'prover', { cost: 4 }),
  state(180, 'prover', 'working'),
  state(240, 'prover', 'limited'),
  state(360, 'prover', 'working'),
  state(400, 'prover', 'blocked'),
  at(400, 'agent.attention', 'prover', { reason: 'Do you want to proceed?' }),
  state(430, 'prover', 'working'),
  at(500, 'check.failed', 'prover'),
  at(540, 'agent.usage', 'prover', { cost: 9.5 }),
  at(540, 'agent.done', 'prover', { reason: 'checked: no sorry is left' }),
  state(540, 'prover', 'idle'),
  at(600, 'agent.closed', 'prover'),
  at(600, 'agent.closed', 'docs'),
  at(600, 'server.stopped'),
];

type Project = ReturnType<typeof scratch>;

async function report(project: Project, ...args: string[]) {
  const { code, stdout, stderr } = await project.kickmux(['report', ...args], { env: { TZ: 'UTC' } });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
}

const json = async (project: Project, ...args: string[]): Promise<Report> =>
  JSON.parse(await report(project, '--json', ...args));

function commit({ root, env }: Project, minute: number, subject: string) {
  const date = at(minute, '').at;
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
      cwd: root,
      env: { ...env, GIT_COMMITTER_DATE: date, GIT_AUTHOR_DATE: date },
    });
  git('init', '--quiet');
  git('commit', '--quiet', '--allow-empty', '-m', subject);
}

test('tells the story of a night, with no server and no colour', async () => {
  const project = scratch(journalOf(NIGHT));
  commit(project, -30, 'Before the night');
  commit(project, 30, 'While both worked');
  commit(project, 300, 'By the person, during the limit');
  commit(project, 470, 'Prove lemma 3');
  expect(await report(project)).toMatchInlineSnapshot(`
    "project  2026-03-01 22:00 to 2026-03-02 08:00 (10h)

    Needs you
      docs  3 kicks brought no progress (since 03-02 00:00)
        kickmux up
        kickmux send docs "what to try next"

            22:00       23:40       01:20       03:00       04:40       06:20
    prover  ████████████░░███████████████~~~~~~~~~~~~~~█████!!!!█████████████───────
               c          K      H                                  c
    docs    ███████░░░░░░░##########################################################
               c    k

    █ working  ░ idle  ! blocked  ~ limited  # stalled  ─ done
    c commit  K kick that helped  k other kick  H handoff

    prover  done (checked: no sorry is left)
      time      working 6h 10m · limited 2h · blocked 30m · idle 20m
      cost      $9.50
      kicks     1 (1 helped)
      handoffs  03-02 01:00  the context is 71% full
      commits   03-01 22:30  dd38e58 While both worked (shared folder)
                03-02 05:50  0e847c2 Prove lemma 3
      also      1 failed done check

    docs  stalled (3 kicks brought no progress)
      time      stalled 8h · working 1h · idle 1h
      kicks     1 (1 did not help)
      commits   03-01 22:30  dd38e58 While both worked (shared folder)
    "
  `);
});

test('gives the checked tree, last words, the failing check, refusals, tokens and tasks', async () => {
  const refusal = { summary: 'npm publish', rule: 'permissions.allow: Bash(npm publish)' };
  const committed = (minute: number, hash: string, more = {}) =>
    at(minute, 'agent.committed', 'main', { hash, subject: 'Parse', files: 2, insertions: 30, deletions: 4, ...more });
  const project = scratch({
    ...journalOf([
      at(0, 'agent.started', 'main', { tokens: 500 }),
      state(0, 'main', 'working'),
      at(1, 'task.landed', undefined, { task: 'parser', title: 'Write the parser', commit: 'c'.repeat(40) }),
      at(2, 'task.parked', undefined, { task: "it's", title: 'Ship it', reason: 'it stalled' }),
      at(3, 'dialog.declined', 'main', refusal),
      at(4, 'dialog.declined', 'main', refusal),
      committed(5, 'a'.repeat(40)),
      committed(6, 'b'.repeat(40), { replaces: 'a'.repeat(40) }),
      at(7, 'check.failed', 'main', { reason: 'it exited with 1', tail: 'FAIL a.test.ts\n1 failed\n' }),
      at(8, 'agent.usage', 'main', { tokens: 2_400_500 }),
      at(9, 'check.passed', 'main', { tree: '0123456789abcdef' }),
      at(9, 'agent.done', 'main', { reason: 'checked: it parses' }),
      at(9, 'agent.said', 'main', { text: 'All done.\n\nI could not publish.' }),
      at(10, 'backlog.finished', undefined, { reason: '1 landed', take: 'git merge kickmux/landed' }),
      at(10, 'agent.closed', 'main'),
      at(10, 'server.stopped'),
    ]),
  });
  expect((await report(project)).replace(/^ +22:00.*c commit\n\n/ms, '')).toMatchInlineSnapshot(`
    "project  2026-03-01 22:00 to 22:10 (10m)

    Needs you
      task it's  parked: it stalled (since 03-01 22:02)
        kickmux task retry 'it'\\''s'
        kickmux task skip 'it'\\''s'
      backlog  1 landed (since 03-01 22:10)
        git merge kickmux/landed

    Tasks
      done      Write the parser (ccccccc)
      parked    Ship it (it stalled)

    main  done (checked: it parses)
      checked   tree 0123456789abcdef
      time      working 10m
      cost      2.4M tokens
      commits   03-01 22:06  bbbbbbb Parse
                2 file changes, +30 -4
      said      All done.
                I could not publish.
      failed    03-01 22:07  it exited with 1
                FAIL a.test.ts
                1 failed
      refused   03-01 22:04  npm publish (2 times)
                to allow it: permissions.allow: Bash(npm publish)
      also      1 failed done check
    "
  `);
  const markdown = await report(project, '--markdown');
  for (const text of ['tree `0123456789abcdef`', '`git merge kickmux/landed`', '`1 failed`', '2.4M tokens'])
    expect(markdown).toContain(text);
});

test('a journal file of a newer version is named and left out', async () => {
  const project = scratch({ ...journalOf(NIGHT), '.kickmux/journal/2026-03-03.000.v2.jsonl': '{}\n' });
  for (const command of ['log', 'report'])
    expect(await project.kickmux([command])).toMatchObject({
      stdout: expect.stringContaining('prover'),
      stderr: expect.stringMatching(/v2\.jsonl: written by a newer kickmux/),
    });
});

test.each([true, false])(
  "commits are recorded as they happen, and the person's are not (worktree: %s)",
  async (worktree) => {
    const steps = [{ run: 'printf "1\\n2\\n" > a.txt && git add a.txt && git commit -qm Mine' }];
    const files = { '../home/.gitconfig': '[user]\nname=t\nemail=t@example.com' };
    const project = standInProject({ main: { prompt: 'TASK', worktree, rules: [{ when: 'TASK', steps }] } }, { files });
    commit(project, 0, 'Start');
    await project.up();
    await project.event('agent.committed');
    await project.state('idle');
    const git = (...words: string[]) => execFileSync('git', words, { cwd: project.root, env: project.env });
    git('commit', '--quiet', '--allow-empty', '-m', 'By the person');
    if (worktree) git('merge', '--quiet', '--no-edit', 'kickmux/main');
    await project.ok('down');
    expect((await json(project)).agents).toMatchObject([
      { commits: [{ subject: 'Mine', shared: false }], diffstat: { files: 1, insertions: 2, deletions: 0 } },
    ]);
  },
);

test('colours the timeline on a terminal, and fits its width', async () => {
  const terminal = openTerminal(scratch(journalOf(NIGHT)), ['report'], { cols: 60, rows: 40 });
  expect(await terminal.exited).toBe(0);
  expect(terminal.output()).toMatch(/\x1b\[32m█+.*\x1b\[34m~+.*\x1b\[33m!+/);
  expect(terminal.lines().find((line) => /^prover +█/.test(line))).toMatch(/^prover {2}\S{52}$/);
});

test('--since counts only the time and cost after it, from the state that held before', async () => {
  const { agents, from } = await json(scratch(journalOf(NIGHT)), 'prover', '--since', '2026-03-02 03:00');
  expect(from).toBe(Date.parse('2026-03-02T03:00Z'));
  expect(agents).toMatchObject([{ name: 'prover', cost: 5.5, kicks: [], time: { limited: 60 * MINUTE } }]);
});

test('by default covers the day up to the last event, however long ago', async () => {
  const earlier = [at(-3000, 'agent.started', 'old'), state(-3000, 'old', 'working'), at(-2900, 'agent.closed', 'old')];
  const project = scratch(journalOf([...earlier, ...NIGHT]));
  expect((await json(project)).agents.map(({ name }) => name)).toEqual(['prover', 'docs']);
  expect((await json(project, '--since', '2026-01-01')).agents).toHaveLength(3);
  expect(await report(scratch())).toBe('No agent ran in this period.\n');
});

test('a server that vanished is named, and the time after it is not counted as work', async () => {
  const events = [...NIGHT.slice(0, 5), at(50, 'agent.usage', 'prover', { cost: 1 })];
  const [prover] = (await json(scratch(journalOf(events)))).agents;
  expect(prover).toMatchObject({ outcome: { word: 'lost' }, time: { working: 50 * MINUTE } });
  expect(prover?.needsPerson?.reason).toMatch(/killed/);
});

test('overlapping runs stay apart, and only the latest can need the person', async () => {
  const run = (id: string, start: number) =>
    [
      at(start, 'server.started'),
      at(start, 'agent.started', 'main'),
      state(start, 'main', 'blocked'),
      at(start + 1, 'agent.attention', 'main', { reason: `dialog of ${id}` }),
      at(start + 20, 'agent.closed', 'main'),
      at(start + 20, 'server.stopped'),
    ].map((event) => ({ ...event, run: id }));
  const project = scratch(journalOf([...run('aaa', 0), ...run('bbb', 10)].sort((a, b) => a.at.localeCompare(b.at))));
  expect((await json(project)).agents).toMatchObject([
    { run: 'aaa', time: { blocked: 20 * MINUTE }, needsPerson: null },
    { run: 'bbb', time: { blocked: 20 * MINUTE }, needsPerson: { reason: 'dialog of bbb' } },
  ]);
  expect((await json(project, '--run', 'aaa')).agents).toMatchObject([{ needsPerson: { reason: 'dialog of aaa' } }]);
});

test("agents' text stays text in the terminal and in Markdown, and keys are hidden", async () => {
  const text = '`` <img src=x> [a](http://example.com) @someone | **b** \x1b]0;title\x07\x1b[31m`\n# heading';
  const name = '```|<b>';
  const project = scratch(
    journalOf([
      at(0, 'agent.started', name),
      state(0, name, 'working'),
      at(5, 'handoff.resumed', name, { reason: text }),
      at(6, 'server.error', undefined, { reason: text }),
      at(9, 'agent.stalled', name, { reason: text }),
    ]),
  );
  commit(project, 2, '<script> sk-abcdefghijklmnopqrstuv');
  expect(await report(project)).not.toMatch(/[\x07\x1b]|^# heading|sk-abc/m);
  const html = new MarkdownIt({ html: true, linkify: true }).render(await report(project, '--markdown'));
  expect(html).toContain('&lt;img src=x&gt; [a](http://example.com) @someone | **b** `</code>');
  expect(html).toContain('<td><code>```|&lt;b&gt;</code></td>');
  expect(html).toContain('&lt;script&gt; [redacted]');
  expect(html.replace(/<code>.*?<\/code>/gs, '')).not.toMatch(/img|example|someone|script|<b>|heading/);
});

test('a running server says what needs the person now', async () => {
  const project = standInProject({
    main: { prompt: 'Go', automode: true, kick: { idle: '200ms', giveUpAfter: 1 } },
  });
  await project.up();
  await project.event('agent.attention');
  expect((await json(project)).agents).toMatchObject([
    {
      outcome: { word: 'stalled' },
      needsPerson: { reason: expect.stringContaining('no progress') },
      kicks: [{ helped: false }],
    },
  ]);
  await project.ok('automode', 'off');
  expect((await json(project)).agents).toMatchObject([{ outcome: { word: 'idle' }, needsPerson: null }]);
  await project.down();
  expect((await json(project)).agents).toMatchObject([{ outcome: { word: 'stopped' }, needsPerson: null }]);
});

test('any journal, even with a clock that jumps back, gives ordered spans and a chart that fits', () => {
  const types = ['state', 'state', 'started', 'closed', 'done', 'stalled', 'reopened', 'attention', 'usage'];
  const event = fc
    .tuple(
      fc.integer({ min: -50, max: 600 }),
      fc.constantFrom(...types.map((type) => `agent.${type}`), 'server.started', 'kick.judged', 'handoff.resumed'),
      fc.constantFrom('a', 'b'),
      fc.record({ state: fc.constantFrom(...AGENT_STATES, 7), cost: fc.oneof(fc.nat(), fc.string()) }),
    )
    .map((parts) => at(...parts));
  const holds = fc.property(fc.array(event, { maxLength: 60, size: 'max' }), (events) => {
    const tally = new Tally(Date.parse(START));
    for (const each of events) tally.add(each);
    const built = tally.finish('/project', Date.parse(START) + 700 * MINUTE);
    for (const { timeline, time, cost } of built.agents) {
      const edges = [Date.parse(START), ...timeline.flatMap(({ from, to }) => [from, to])];
      expect(edges).toEqual(edges.toSorted((a, b) => a - b));
      const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);
      expect(sum(Object.values(time))).toBe(sum(timeline.map(({ from, to }) => to - from)));
      expect(cost ?? 0).toBeGreaterThanOrEqual(0);
    }
    expect(reportText(built, 110, unpainted)).not.toMatch(/NaN|undefined|^.{111}/m);
  });
  fc.assert(holds, { seed: 1, numRuns: 200 });
});
