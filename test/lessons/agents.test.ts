import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { standInProject } from '../support/agents.ts';
import { lesson } from '../support/lessons.ts';

type Project = ReturnType<typeof standInProject>;

const lessons = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [`lessons/test/${name}.md`, lesson(name, `${name} word`)]));

/** Prints "NAME word" without the command holding those words. */
const printing = (name: string) => ({ run: `printf '%s %s' ${name} word` });

async function turn(project: Project, text: string) {
  await project.ok('send', 'main', text, '--wait');
  await project.hears(text);
  await project.state('idle');
}

test('matches the task, tool calls, tool results and replies, once each, and wakes nobody', async () => {
  const steps = [{ run: 'true call word' }, printing('result'), printing('result'), { say: 'A reply word.' }];
  const files = { ...lessons('task', 'call', 'result', 'reply'), 'knowledge/lessons/result.md': 'LONG STORY' };
  const project = standInProject(
    { main: { prompt: 'The task word.', rules: [{ when: 'The task', steps }] } },
    { files },
  );
  await project.up();
  await project.event('lesson.matched', { lesson: 'reply', title: 'reply' });
  await project.state('idle');
  await turn(project, 'Go on, task word.');

  const heard = project.heard();
  const withRule = (name: string) => heard.filter(({ text }) => text.includes(`RULE-${name}`));
  expect(['task', 'call', 'result', 'reply'].map((name) => withRule(name).length)).toEqual([1, 1, 1, 1]);
  expect(heard.indexOf(withRule('task')[0])).toBeLessThan(heard.indexOf(withRule('call')[0]));
  expect(withRule('result')).toMatchObject([
    { via: 'hook', text: expect.stringContaining(project.path('knowledge/lessons/result.md')) },
  ]);
  expect(project.timesHeard('LONG STORY')).toBe(0);
  // The reply's lesson waited for the second prompt, and made no third.
  expect(heard.filter(({ via }) => via === 'prompt')).toHaveLength(2);
});

test('an agent with no hooks gets lessons with the message, the shipped ones too, for its category', async () => {
  const files = {
    ...lessons('message'),
    'lessons/other.md': lesson('other', { keywords: ['message word'], session_categories: ['docs'] }),
  };
  const project = standInProject({ main: { quirks: ['no-hooks'], category: 'code' } }, { files });
  await project.up();
  await turn(project, 'A message word: no space left on device.');
  const { text } = await project.hears('A message word');
  expect(text).toContain('RULE-message');
  expect(text).toContain('Lesson (full-disk)');
  expect(text).not.toContain('RULE-other');
});

test('goes again after a compaction and a handoff, as it is edited, and the ledger has the outcome', async () => {
  const rules = [
    { when: 'Shrink', times: 1, steps: [{ compact: true }] },
    { when: 'Hand over', times: 1, steps: [{ run: 'echo "Half done." > .kickmux/handoff/main.md' }] },
    { when: 'Wrap up', steps: [{ run: 'kickmux done' }] },
  ];
  const project = standInProject(
    { main: { prompt: 'The task word.', rules, done: { check: 'true' } } },
    { files: lessons('task') },
  );
  await project.up();
  await project.hears('RULE-task');
  await turn(project, 'Shrink now.');
  await project.event('agent.compacted');
  await turn(project, 'Again the task word.');
  expect(project.timesHeard('RULE-task')).toBe(2);

  project.write('lessons/test/task.md', lesson('edited', 'task word'));
  project.write('lessons/test/witness.md', '---\nmatch: [\n---\n');
  await project.event('lesson.error', { reason: /witness\.md:2/ });
  await project.ok('send', 'main', 'Hand over.');
  await project.ok('restart');
  await project.event('handoff.resumed');
  await project.hears('RULE-edited');

  await project.ok('send', 'main', 'Wrap up.');
  await project.event('agent.done');
  await project.down();
  const { sessions } = JSON.parse(await project.ok('lesson', 'stats', '--json'));
  expect(sessions).toMatchObject([
    { agent: 'main', shown: 2, outcome: 'handoff', score: 1 },
    { agent: 'main', shown: 1, outcome: 'passed', score: 1 },
  ]);
});

test('a kick triggers no lesson, a withheld one never arrives, and a stall scores 0', async () => {
  const kick = { idle: '200ms', giveUpAfter: 1, message: 'A kick word.' };
  const project = standInProject(
    { main: { prompt: 'The task word.', automode: true, kick } },
    { files: lessons('task', 'kick'), config: { lessons: { holdout: 1, shipped: false } } },
  );
  await project.up();
  await project.event('agent.stalled');
  expect(project.timesHeard('A kick word')).toBeGreaterThan(0);
  expect(project.timesHeard('RULE-')).toBe(0);
  expect(project.events('lesson.withheld').map((event) => event.lesson)).toEqual(['task']);
  const { sessions } = JSON.parse(await project.ok('lesson', 'stats', '--json'));
  expect(sessions).toMatchObject([{ matched: 1, shown: 0, withheld: 1, outcome: 'stalled', score: 0 }]);
});

test('`backfill --agent` hands its list to the agent', async () => {
  const project = standInProject({ main: {} }, { files: lessons('bare') });
  await project.up();
  expect(await project.ok('lesson', 'backfill', '--agent')).toContain('Asked main to write 1');
  await project.hears('lessons/test/bare.md -> knowledge/lessons/bare.md');
});

test('a shipped guard stops an automode agent once, with its work intact, and leaves other agents alone', async () => {
  const reset = { run: 'git reset --hard; echo ran >> "$KICKMUX_AGENT.runs"' };
  const agent = { prompt: 'Wait.', rules: [{ when: 'Reset', steps: [reset] }] };
  const project = standInProject({ main: { ...agent, automode: true }, attended: agent });
  await project.up();
  await turn(project, 'Reset now.');
  await project.event('lesson.guarded', { agent: 'main', lesson: 'uncommitted-work' });
  expect(existsSync(project.path('main.runs'))).toBe(false);
  await turn(project, 'Reset again.');
  await project.ok('send', 'attended', 'Reset now.');
  await project.until('both to run it', () =>
    ['main', 'attended'].every((name) => existsSync(project.path(`${name}.runs`))),
  );
  expect(project.timesHeard('List what is uncommitted')).toBe(1);
  expect(project.events('lesson.guarded')).toHaveLength(1);
});

test('a failure becomes a draft in the same turn, and fires in the next night only once it is accepted', async () => {
  const propose = (keyword: string) => ({
    run: `kickmux lesson propose stale-client -k '${keyword}' --rule 'Generate the client first.' >> .kickmux/replies 2>&1`,
  });
  const rules = [
    {
      when: 'propose one lesson',
      steps: [propose('never printed'), propose('client is stale'), propose('error: the')],
    },
    {
      when: 'Build',
      steps: [propose('client is stale'), { run: 'kickmux done' }, { run: 'touch client; kickmux done' }],
    },
    { when: 'Only check', steps: [{ run: 'rm -f client; kickmux done' }] },
  ];
  const check = 'test -e client || { echo error: the client is $(echo stale); exit 1; }';
  const project = standInProject({ main: { rules, done: { check } } });
  await project.up();
  await turn(project, 'Build it.');
  await project.until('four replies', () => project.events('lesson.refused').length === 3);
  expect(readFileSync(project.path('.kickmux/replies'), 'utf8')).toMatch(
    /only after.*\n.*evidence filter.*\nKept as draft.*\n.*already has its draft/,
  );
  expect(project.heard().filter(({ text }) => text.includes('propose one lesson'))).toMatchObject([{ via: 'hook' }]);
  expect(await project.ok('inbox')).toContain('Generate the client first.');
  await project.state('idle');
  await turn(project, 'They say that the client is stale.');
  expect(project.events('lesson.matched')).toEqual([]);

  expect(await project.ok('lesson', 'review', '--accept')).toContain('lessons/learned/stale-client.md');
  expect(await project.ok('inbox')).not.toContain('Generate the client first.');
  await project.down();
  await project.ok('up', '--fresh');
  await turn(project, 'Only check.');
  await project.hears('Lesson (stale-client)');
});

test.each([
  ['passes', 'lesson.proposed'],
  ['fails', 'lesson.refused'],
] as const)('with a slow check the draft is asked for in the same turn, and waits until it %s', async (end, event) => {
  const propose = "kickmux lesson propose stale -k 'client is stale' --rule 'Generate it first.' > ../reply";
  const rules = [
    { when: 'propose one lesson', steps: [{ run: propose }] },
    { when: 'Build', times: 1, steps: [{ run: 'kickmux done' }, { run: 'touch client; kickmux done' }] },
  ];
  const slowly = 'until [ -s ../end ]; do sleep 0.05; done; grep -q passes ../end';
  const check = `test -e client || { echo the client is $(echo stale); exit 1; }; ${slowly}`;
  const project = standInProject({ main: { rules, done: { check } } });
  await project.up();
  await project.ok('send', 'main', 'Build it.');
  const reply = project.path('../reply');
  await project.until('the draft', () => existsSync(reply) && readFileSync(reply, 'utf8').includes('Kept as draft'));
  expect(await project.ok('lesson', 'review')).toContain('No draft');

  project.write('../end', end);
  await project.event(event);
  expect((await project.ok('inbox')).includes('Generate it first.')).toBe(end === 'passes');
  expect(project.heard().filter(({ text }) => text.includes('propose one lesson'))).toMatchObject([{ via: 'hook' }]);
});
