import { expect, test } from 'vitest';
import { standInProject } from '../support/agents.ts';
import { scratch } from '../support/scratch.ts';
import { openTerminal } from '../support/terminal.ts';

test('a shell that the person opens has their rights, and follows them to another project', async () => {
  const project = standInProject();
  const terminal = openTerminal(project, [], { env: { SHELL: '/bin/bash' }, cols: 100 });
  await terminal.sees('main  ○ idle');
  terminal.command('!');
  await terminal.sees('bash  ○ idle');
  terminal.type('kickmux send main Hello; kickmux reload; echo "code $?"\r');
  await terminal.sees('code 0');
  await project.event('message.delivered', { kind: 'send' });
  terminal.type(`kickmux; cd ${scratch().root}; kickmux status\r`);
  await terminal.sees(/already one of its panes[\s\S]*nothing is running in/);
});

test('no agent can read it or type into it, by any route', async () => {
  const tries = ['send sh', 'nudge sh'].map((words) => `kickmux ${words} 'touch ../typed'`);
  const files = "mkdir -p .kickmux/nudges/sh; echo 'touch ../typed' | tee .kickmux/nudges/sh/a >.kickmux/handoff/sh.md";
  const run = `(${files}; for try in "${[...tries, 'kickmux kick sh', 'kickmux restart sh', 'kickmux capture sh'].join('" "')}"; do eval "$try"; echo "code $?"; done) >../tried 2>&1`;
  const main = { peers: ['sh'], rules: [{ when: 'TRY', steps: [{ run }, { say: 'Tried.' }] }] };
  const project = standInProject({ main, sh: { command: 'sh', profile: undefined } });
  await project.up();
  await project.state('idle', 'sh');
  await project.ok('send', 'main', 'TRY');
  await project.until('the tries', async () => (await project.status()).agents[0]?.lastWords === 'Tried.');
  expect(project.read('../tried').match(/own shell.*\ncode [12]/g)).toHaveLength(5);
  expect((await project.kickmux(['automode', 'on', 'sh'])).stderr).toContain('own shell');
  await project.ok('send', '--all', 'To every agent.');
  await project.hears('To every agent.');
  await project.ok('send', '--wait', 'sh', 'echo from the "per"son');
  await project.until('the echo', async () => (await project.ok('capture', 'sh')).includes('from the person'));
  expect(project.events('message.queued', { agent: 'sh' })).toHaveLength(1);
  expect(project.events('agent.started', { agent: 'sh' })).toHaveLength(1);
});
