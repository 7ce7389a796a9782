import { expect, test } from 'vitest';
import { Emulator } from '../../src/host/xterm/emulator.ts';
import { takeSeat } from '../agents/rig/seat.ts';
import { standInProject } from '../support/agents.ts';
import { CLI } from '../support/scratch.ts';
import { openTerminal } from '../support/terminal.ts';
import { paneWithoutPty } from '../support/viewing.ts';

const program = (source: string) => ({ command: [process.execPath, '-e', source], profile: 'generic' });

test.each([
  ['combining marks', `a${'\u0301'.repeat(4000)}`],
  ['joined emoji', '👩\u200d'.repeat(2000)],
])('a cell of endless %s stays small, however often it is repeated', (_, cell) => {
  const emulator = new Emulator({ cols: 80, rows: 24 }, 1000);
  emulator.write(`${cell}\x1b[65535b`);
  expect(emulator.text(true).length).toBeLessThan(40_000);
});

test('output that comes a byte at a time loses no character', () => {
  const emulator = new Emulator({ cols: 80, rows: 24 }, 0);
  for (const byte of Buffer.from('a — 漢 … 😀')) emulator.write(Uint8Array.of(byte));
  expect(emulator.text(false)).toBe('a — 漢 … 😀');
});

test('a view that is smaller than its terminal follows the cursor, and shows the footer', async () => {
  const pane = paneWithoutPty({ cols: 60, rows: 16 });
  const small = await pane.view({ cols: 20, rows: 3 });
  await pane.view({ cols: 60, rows: 16 });
  const shown = () => small.cells().map((row) => row.trimEnd());
  pane.emulator.write('\x1b[11Hfooter\x1b[10H> ');
  await expect.poll(shown).toEqual(['', '>', 'footer']);
  pane.emulator.write('a line that goes past the edge');
  await expect.poll(shown).toEqual(['', 'ast the edge', '']);
  expect([small.cursor(), small.borders()]).toEqual([{ x: 12, y: 1 }, '#'.repeat(12)]);
});

test('a pane whose every byte is costly holds up no other, and loses no output', async () => {
  // Each pair of bytes resets the whole terminal. The flood ends only once the other pane has answered.
  const costly = `
    const fs = require('fs');
    while (!fs.existsSync('stop')) fs.writeSync(1, '\\x1bc'.repeat(2000));
    fs.writeSync(1, '\\x1bc'.repeat(1000) + 'THE END');`;
  const project = standInProject({ costly: program(costly), main: { command: ['cat'], profile: 'generic' } });
  await project.up();
  const seat = await takeSeat(project);
  for (let key = 0; key < 200; key++) {
    seat.press('x');
    await seat.screen();
  }
  await project.until('the echo', async () => (await seat.screen()).replaceAll('\n', '') === 'x'.repeat(200));
  project.write('stop', '');
  await project.event('agent.exited', { agent: 'costly', code: 0 });
  expect(await project.ok('capture', 'costly')).toBe('THE END\n');
});

test.each(['\x1a', '\x1b[122;5u'])('a program that suspends itself at Ctrl+Z (%j) goes on', async (key) => {
  const suspends = `
    process.stdin.setRawMode(true).once('data', () => {
      process.once('SIGCONT', () => console.log('BACK'));
      process.kill(0, 'SIGTSTP');
    });
    console.log('READY');`;
  const project = standInProject({ main: program(suspends) });
  await project.up();
  const seat = await takeSeat(project);
  await project.until('the program', async () => (await seat.screen()).includes('READY'));
  seat.press(key);
  await project.until('it to go on', async () => (await seat.screen()).includes('BACK'));
});

test.each(['SIGSTOP', 'SIGKILL'])('keys typed right after the viewer gets %s all reach the shell', async (signal) => {
  const recorder = ['sh', '-c', 'stty raw -echo; printf READY; exec cat > ../keys'];
  const project = standInProject({ main: { command: recorder, profile: 'generic' } });
  const shell = openTerminal(project, ['--norc', '-i'], { program: 'bash', env: { PS1: 'shell> ' } });
  await shell.sees('shell>');
  shell.type(`sh -c 'echo $$ > ../pid; exec "$0" "$1"' ${process.execPath} ${CLI}\r`);
  await shell.sees('READY');
  shell.type('before');
  await shell.until('the first keys', () => project.read('../keys') === 'before');

  process.kill(Number(project.read('../pid')), signal);
  shell.type('echo WHOLE > ../typed');
  await shell.until('the keys', () => shell.output().includes('../typed'));
  shell.type('; echo $((6 * 7))s; kill -9 %1\n');
  await shell.until('the command', () => shell.output().includes('42s'));
  expect([project.read('../keys'), project.read('../typed')]).toEqual(['before', 'WHOLE\n']);
});
