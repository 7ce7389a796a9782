import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { backlogProject, does } from '../backlog/support.ts';
import { standInProject } from '../support/agents.ts';
import { openTerminal } from '../support/terminal.ts';

const CAT = { command: 'cat', profile: 'generic' };
const ASKS = { prompt: 'Deploy the site', rules: [{ when: 'Deploy', steps: [{ dialog: 'make deploy' }] }] };

test('the overview puts first who needs you, and the finder goes to any agent', async () => {
  const project = standInProject({ frontend: CAT, 'api-server': CAT, shipper: ASKS });
  const terminal = openTerminal(project, [], { cols: 80, rows: 24 });
  await terminal.sees('shipper ◆');
  terminal.command('o');
  await terminal.sees(
    /Overview · 1 needs you.*\n.*\n│ › shipper +◆ needs you.*\n.*Deploy the site.*\n.*make deploy[\s\S]*frontend/,
  );
  terminal.type('\r');
  await terminal.sees('╭ shipper');
  terminal.command('/zzz');
  await terminal.sees('No agent matches');
  terminal.type('\x15apsv\r');
  await terminal.sees('╭ api-server');
});

test('`ls` lists every project with what needs you, and the screen switches between them', async () => {
  const [here, there] = [standInProject({ main: CAT }), standInProject({ main: CAT, shipper: ASKS })];
  there.env.KICKMUX_RUNTIME_DIR = here.base;
  expect(await here.ok('ls')).toBe('nothing is running\n');
  await Promise.all([here.up(), there.up()]);
  await there.event('agent.attention');
  expect((await here.ok('ls')).split('\n')).toEqual([
    expect.stringMatching(`^${there.root}  2 agents`),
    expect.stringMatching(/^ {2}needs you {2}shipper: .*make deploy/),
    `${here.root}  1 agent`,
    '',
  ]);

  const terminal = openTerminal(here);
  await terminal.sees('╭ main');
  terminal.type('typed here');
  await terminal.sees('│typed here');
  terminal.command('P');
  await terminal.sees(/◆ shipper: [\s\S]*\(here\)/);
  terminal.type('\r');
  await terminal.sees('╭ shipper');
  terminal.command('1');
  terminal.type('typed there');
  await terminal.sees('│typed there');
  expect((await here.ok('capture', 'main')).trim()).toBe('typed here');
  await here.down();
  terminal.command('d');
  await terminal.sees('Detached');
});

test('the task board shows the backlog, the work of a landed task, and skips and retries', async () => {
  const rules = [does('First', 'echo landed-line >first.txt'), { when: 'Second', steps: [{ hang: true as const }] }];
  const tasks = [
    { id: 'A', title: 'First' },
    { id: 'B', title: 'Second' },
    { id: 'C', title: 'Third', dependsOn: ['B'] },
  ];
  const project = backlogProject({ 'prd.json': JSON.stringify(tasks) }, { file: 'prd.json', worker: { rules } });
  await project.up();
  const terminal = openTerminal(project, [], { cols: 80, rows: 24, env: { GIT_PAGER: 'cat' } });
  await terminal.sees('help');
  terminal.command('t');
  await terminal.sees(/running +B +Second.*\n.*waiting +C +Third.*\n.*done +A +First/);
  terminal.type('Gv');
  await terminal.sees(/\+landed-line[\s\S]*Press Enter/);
  terminal.type('\r');
  await terminal.sees('Tasks');
  terminal.type('ksy');
  await terminal.sees(/› ■ skipped +C/);
  terminal.type('r');
  await terminal.sees(/› ◌ waiting +C/);
  expect(terminal.output()).not.toContain('is done');
});

test("a parked task's question is found, read in full and answered without leaving the screen", async () => {
  const question = `${'The shop sells to three countries. '.repeat(3)}Which rate applies?`;
  const rules = [
    does('Use 20%', 'echo 20 >rate.txt'),
    { when: 'Tax', steps: [{ run: `kickmux blocked '${question}'` }] },
  ];
  const project = backlogProject(
    { 'prd.json': '[{"id": "A", "title": "Tax"}]' },
    { file: 'prd.json', worker: { rules } },
  );
  await project.up();
  const terminal = openTerminal(project, [], { cols: 80, rows: 24 });
  await terminal.sees(/inbox 1[\s\S]*No task is under way/);
  terminal.command('o');
  await terminal.sees('1 in the inbox');
  terminal.type('q');
  terminal.command('w');
  await terminal.sees('parked task');
  terminal.type('\r');
  await terminal.sees('go to the task board');
  terminal.type('t');
  await terminal.sees(/Tasks[\s\S]*applies\?/);
  terminal.type('aUse 20%\r');
  await terminal.sees(/done +A/);
});

test('the inbox allows only a request that has been read to its end, and sends a written reply', async () => {
  const long = `${'true\n'.repeat(40)}touch allowed`;
  const steps = [{ dialog: long }, { question: 'Which spelling?', choices: ['British', 'American'] }];
  const project = standInProject({ other: CAT, main: { prompt: 'TASK', rules: [{ when: 'TASK', times: 1, steps }] } });
  const terminal = openTerminal(project, [], { cols: 80, rows: 24 });
  await project.event('dialog.opened');
  await terminal.sees('inbox 1');
  terminal.command('m');
  await terminal.sees(/main +permission/);
  terminal.type('\r');
  await terminal.sees('Read to the end');
  terminal.type('yG');
  await terminal.sees(/touch allowed[\s\S]*y allow/);
  expect(existsSync(project.path('allowed'))).toBe(false);
  terminal.type('y');
  await terminal.sees(/main +question/);
  expect(existsSync(project.path('allowed'))).toBe(true);
  terminal.type('\r');
  await terminal.sees('r reply');
  terminal.type('rBritish\r');
  await terminal.sees('Nothing waits for you');
  await project.event('dialog.answered', { dialog: 'question', answer: 'reply', reason: 'British', by: 'screen' });
});
