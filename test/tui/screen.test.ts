import { expect, test } from 'vitest';
import { standInProject } from '../support/agents.ts';
import { CLI } from '../support/scratch.ts';
import { cellsOf, openTerminal } from '../support/terminal.ts';

const SHELL = { command: ['env', 'PS1=$ ', 'sh'], profile: 'generic' };

test('at 80x24 the keys launch, switch, kick, refresh, restart and close agents', async () => {
  const rules = [{ when: 'Write your handoff', steps: [{ run: 'kickmux handoff Halfway.' }] }];
  const project = standInProject({ main: { prompt: 'TASK', skills: ['ask'], rules } });
  const terminal = openTerminal(project, [], { cols: 80, rows: 24 });
  await terminal.sees(/1 main +○ idle[\s\S]*● OK[\s\S]*d detach {2}\? help/);
  for (const [key, heard] of [
    ['k', 'Take the next action'],
    ['f', 'A refresh of your skills'],
    ['i', 'time to improve'],
    ['ry', 'Handoff from your previous context'],
  ]) {
    terminal.command(key);
    await project.hears(heard);
  }
  terminal.command('a');
  await terminal.sees('╭ main · claude · automode');
  terminal.command('p');
  await terminal.sees('‖ paused');

  terminal.command('cno-such-program\r');
  await terminal.sees('no such program');
  terminal.type('\x15cat\r');
  await terminal.sees('╭ cat');
  terminal.type('typed 你好');
  await terminal.sees('│typed 你好');
  terminal.command('1');
  await terminal.sees('╭ main');
  terminal.command('n');
  terminal.command('xn');
  terminal.command('?');
  await terminal.sees('restart through a handoff');
  expect((await project.status()).agents).toHaveLength(2);
  terminal.command('xy');
  await terminal.sees('Closed cat.');
  terminal.command('qy');
  expect(await terminal.exited).toBe(0);
});

test('the panels show tabs, held messages, the next refresh and lessons, and fold away when narrow', async () => {
  const rules = [{ when: 'TASK', steps: [{ say: 'No space left on device' }, { hang: true }] }];
  const main = { prompt: 'TASK: no space left on device', skills: ['ask'], tabs: ['bridge'], rules };
  const project = standInProject({ main }, { config: { tabs: { bridge: { external: true } } } });
  const terminal = openTerminal(project);
  await project.hears('TASK');
  await project.ok('tab', 'set', 'bridge', 'busy');
  project.nudge('main', 'News.');
  await terminal.sees(
    /Tabs[\s\S]*bridge +busy[\s\S]*1 held: the agent is[\s\S]*refresh +1h \d+m[\s\S]*\d:\d\d lesson /,
  );
  terminal.resize(90, 20);
  await terminal.loses('Tabs');
  await terminal.sees(/╰ 1 held.*╯\n.*help/);

  terminal.command('l/nudge\r');
  await terminal.sees(/\/nudge.*\n.*nudge \w+ queued: News\./);
  expect(terminal.text()).not.toContain('prompt');
});

test('grid, zoom, clicks, search and copy', async () => {
  const project = standInProject({ left: SHELL, right: SHELL });
  const terminal = openTerminal(project, [], { cols: 100, rows: 18 });
  await terminal.sees('│$');
  terminal.command('g');
  await terminal.sees(/╭ left.*╭ right/);
  terminal.mouse(0, 70, 5);
  terminal.mouse(0, 70, 5, 'm');
  terminal.type('seq 300; echo "I am $KICKMUX_AGENT"\r');
  await terminal.sees('││I am right');
  terminal.mouse(64, 70, 5);
  await terminal.sees('↑ 3/');
  terminal.command('[/123\r');
  await terminal.sees('││123');
  terminal.resize(100, 17);
  await terminal.until(
    'the new footer',
    () => terminal.lines()[16]?.includes('scroll') && terminal.lines()[15]?.includes('╯╰'),
  );
  terminal.resize(100, 18);
  terminal.type('n');
  await terminal.sees('││123');
  terminal.type('y');
  await terminal.sees('Copied 3 characters.');
  expect(terminal.output()).toContain(`\x1b]52;c;${btoa('123')}\x07`);
  terminal.command('z');
  await terminal.loses('│');
  terminal.type('stty size\r');
  await terminal.sees('17 100');
});

test.each(['detach', 'SIGTERM', 'SIGKILL'])(
  'after %s the terminal is as it was, and the agent runs on',
  async (how) => {
    const modes = String.raw`printf '\033[?1h\033[?1003h\033[>1u\033[5 qSET'; exec cat`;
    const project = standInProject({ main: { command: ['sh', '-c', modes], profile: 'generic' } });
    const script = `echo before; stty -g; sh -c 'echo $$ >../pid; exec "$@"' - node "${CLI}"; stty -g; echo after; read line`;
    const terminal = openTerminal(project, ['-c', script], { program: 'sh', cols: 160 });
    const atFirst = { ...terminal.xterm.modes };
    await terminal.sees('│SET');
    if (how === 'detach') terminal.command('d');
    else process.kill(Number(project.read('../pid')), how);
    await terminal.sees('before');
    expect(terminal.xterm.modes).toEqual(atFirst);
    if (how !== 'SIGKILL') await terminal.sees(/before\n(\S+)\n.*Detached.*\n\1\nafter/);
    expect((await project.status()).agents[0]?.pid).toBeGreaterThan(0);
  },
);

test('two viewers see one pane, and both come back after the host has died', async () => {
  const project = standInProject({ main: { prompt: 'TASK' } });
  await project.up();
  const [one, two] = [openTerminal(project), openTerminal(project, [], { cols: 90, rows: 20 })];
  await Promise.all([one, two].map((terminal) => terminal.sees('● OK')));
  two.type('from two');
  await one.sees('from two');
  process.kill((await project.status()).host.pid, 'SIGKILL');
  await project.event('agent.revived');
  await one.sees('revived');
  await project.state('idle');
  one.type('from one');
  await two.sees('from one');
});

test('a dialog and the end of the work each ring and notify once', async () => {
  const rules = [{ when: 'TASK', steps: [{ dialog: 'true' }, { run: 'kickmux done Finished' }] }];
  const project = standInProject({ other: SHELL, main: { prompt: 'TASK', rules } });
  const terminal = openTerminal(project);
  await terminal.sees('2 main ◆ needs you');
  await terminal.until('the notice', () => terminal.output().includes('main needs you'));
  terminal.command('2');
  terminal.type('1');
  await terminal.sees('✓ done');
  expect(terminal.output().match(/(?<=\x07\x1b]9;kickmux: )[^\x1b]*/g)).toEqual([
    'main needs you: approve Bash: true',
    'main is done: claimed: Finished',
  ]);
});

test('the frame follows a light theme, and has no colour under NO_COLOR', async () => {
  const project = standInProject({ main: SHELL });
  const colours = (terminal: ReturnType<typeof openTerminal>) =>
    cellsOf(terminal.xterm)
      .join('')
      .match(/(?<=⟨)[f#]\d+/g) ?? [];
  const light = openTerminal(project, [], { colours: { 11: 'rgb:ffff/ffff/ffff' } });
  await light.until('the light accent', () => colours(light).includes('f25'));
  const plain = openTerminal(project, [], { env: { NO_COLOR: '1' } });
  await plain.sees('│$');
  expect(colours(plain)).toEqual([]);
});

test('the prefix and the keys can be rebound', async () => {
  const project = standInProject({ main: SHELL }, { config: { prefix: 'ctrl-a', keys: { detach: 'F2' } } });
  const terminal = openTerminal(project);
  await terminal.sees(/\^A then.*F2 detach/);
  terminal.type('\x01\x1bOQ');
  expect(await terminal.exited).toBe(0);
});

test.each(['SIGTSTP', 'SIGSTOP'])(
  'after %s the shell gets every key, and `fg` brings the screen back',
  async (signal) => {
    const project = standInProject({ main: { command: 'cat', profile: 'generic' } });
    const terminal = openTerminal(project, ['--norc'], { program: 'bash' });
    terminal.type(`sh -c 'echo $$ >../pid; exec "$@"' - node "${CLI}"\r`);
    await terminal.sees('╭ main');
    terminal.type('one');
    await terminal.sees('│one');
    process.kill(Number(project.read('../pid')), signal);
    await terminal.until('the first screen', () => terminal.xterm.buffer.active.type === 'normal');
    terminal.type('echo for the "sh"ell\r');
    await terminal.sees('for the shell');
    terminal.type('fg\r');
    await terminal.sees('│one');
    terminal.type('two');
    await terminal.sees('│onetwo ');
    terminal.type('\x1b\x11d');
    await terminal.sees('Detached');
  },
);
