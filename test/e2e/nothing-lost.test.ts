import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { standInProject } from '../support/agents.ts';
import { openTerminal } from '../support/terminal.ts';

const FILE = '.kickmux/handoff/main.md';
const SUCCESSOR = { when: 'Handoff from your previous context', steps: [] };
const COMPACTED = { when: 'Your context was compacted', steps: [] };
const inOrder = (...words: string[]) => new RegExp(words.map((each) => RegExp.escape(each)).join('.*'), 's');

test('what the person typed and sent crosses a compaction and two handoffs, word for word and in order', async () => {
  const rules = [SUCCESSOR, COMPACTED, { when: 'Shrink', steps: [{ compact: true }] }];
  const project = standInProject({ main: { refresh: false, rules } });
  await project.up();
  const terminal = openTerminal(project);
  await terminal.sees('❯');
  const words = ['What does this repo do?', 'Close every <sorry>.', 'Never touch Statement.lean', 'Shrink'];
  for (const [turn, typed] of words.slice(0, 2).entries()) {
    terminal.type(typed);
    await terminal.sees(typed);
    terminal.type('\r');
    await project.event('agent.said', {}, turn + 1);
  }
  for (const sent of words.slice(2)) await project.ok('send', '--wait', 'main', sent);
  await project.event('agent.compacted');
  await project.ok('send', 'main', 'Go on');
  expect((await project.hears('Your context was compacted')).text).toMatch(inOrder(...words));

  for (const handoffs of [1, 2]) {
    await project.state('idle');
    project.write(FILE, `NOTES-${handoffs}`);
    expect((await project.hears(`NOTES-${handoffs}`)).text).toMatch(inOrder('# Your task', ...words, 'Go on'));
  }
});

test('a second task for a done agent stays its task, and `send --task` replaces the first', async () => {
  const rules = [SUCCESSOR, { when: 'FIRST', steps: [{ run: 'kickmux done' }] }];
  const project = standInProject({ main: { prompt: 'FIRST', rules } });
  await project.up();
  await project.event('agent.done');
  await project.ok('send', '--wait', 'main', 'SECOND');
  project.write(FILE, 'NOTES-1');
  expect((await project.hears('NOTES-1')).text).toMatch(inOrder('FIRST', 'once you had finished', 'SECOND'));
  await project.ok('send', '--wait', 'main', '--task', 'THIRD');
  project.write(FILE, 'NOTES-2');
  const { text } = await project.hears('NOTES-2');
  expect([text.includes('FIRST'), inOrder('SECOND', 'THIRD').test(text)]).toEqual([false, true]);
  expect((await project.status()).agents[0]?.task).toBe('THIRD');
});

test('`send --all` reaches every agent, and no plain program', async () => {
  const project = standInProject({ one: {}, two: {}, server: { command: 'sleep 600', profile: 'generic' } });
  await project.up();
  const sent = JSON.parse(await project.ok('send', '--all', '--wait', '--json', 'Use', 'tabs'));
  expect(sent).toMatchObject([
    { agent: 'one', delivered: true },
    { agent: 'two', delivered: true },
  ]);
  expect(['one', 'two'].map((agent) => project.timesHeard('Use tabs', agent))).toEqual([1, 1]);
});

test('a handoff with a byte that is not UTF-8 is used; one that is too large is kept, and the agent is told why', async () => {
  const project = standInProject({ main: { prompt: 'TASK', automode: true, kick: { idle: '1s', giveUpAfter: 9 } } });
  await project.up();
  await project.hears('TASK');
  const large = 'LARGE '.repeat(50_000);
  project.write(FILE, large);
  const [, kept = ''] = /over the limit.*kept as (\S+\.md)/.exec((await project.hears('was not accepted')).text) ?? [];
  expect(readFileSync(kept, 'utf8')).toBe(large);
  project.write(FILE, Buffer.concat([Buffer.from('BEFORE '), Buffer.from('é').subarray(0, 1), Buffer.from(' AFTER')]));
  await project.hears('BEFORE \ufffd AFTER');
});

test.each([
  ['gets time to finish', 'until [ -e ../go ]; do sleep 0.1; done', '15m'],
  ['is named to the successor once its time is up', 'sleep 4321', '2s'],
])('a job that was started with nohup %s', async (_, job, deadline) => {
  const steps = [{ run: `nohup sh -c '${job}; touch built' > /dev/null 2>&1 &` }, { run: 'kickmux handoff NOTES' }];
  const project = standInProject({
    main: { prompt: 'TASK', handoff: { deadline }, rules: [SUCCESSOR, { when: 'TASK', steps }] },
  });
  await project.up();
  if (deadline === '2s')
    return expect((await project.hears('NOTES')).text).toMatch(/ended this background work.*sleep 4321/s);
  await project.until('the wait', async () =>
    (await project.status()).agents[0]?.next.some(({ what }) => what === 'restart'),
  );
  project.write('../go', '');
  expect((await project.hears('NOTES')).text).not.toContain('ended this background work');
  expect(project.read('built')).toBe('');
});

test('a run is refused a handoff.file that another run is using', async () => {
  const project = standInProject({ main: { prompt: 'TASK', handoff: { file: 'HANDOFF.md' } } });
  const first = project.start(['run']);
  await project.hears('TASK');
  const second = await project.kickmux(['run']);
  first.child.kill();
  await first.finished;
  expect(second).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is the handoff.file of an agent in another'),
  });
});
