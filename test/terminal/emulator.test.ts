import { once } from 'node:events';
import { describe, expect, it } from 'vitest';
import { Terminal } from '../../src/host/terminal.ts';
import { Emulator } from '../../src/host/xterm/emulator.ts';
import { atEnd } from '../support/cleanup.ts';

const size = { cols: 40, rows: 10 };

function answers(output: string, emulator = new Emulator(size, 100)) {
  let replies = '';
  emulator.on('reply', (data) => {
    replies += data;
  });
  emulator.write(output);
  return replies;
}

function run(script: string, env: Record<string, string> = {}) {
  const command = ['sh', '-c', script];
  const terminal = new Terminal({ command, cwd: '/', env: { PATH: '/usr/bin:/bin', ...env }, size, scrollback: 1000 });
  atEnd(() => terminal.dispose());
  return terminal;
}

describe('the emulator', () => {
  it.each([
    ['the cursor position', 'abc\x1b[6n', /^\x1b\[1;4R$/],
    ['device attributes', '\x1b[c', /^\x1b\[\?[\d;]+c$/],
    ['its name', '\x1b[>q', /^\x1bP>\|kickmux\(/],
    ['its size', '\x1b[18t', /^\x1b\[8;10;40t$/],
    ['the status probe', '\x1b]7501;?\x07', /^\x1b\]7501;\?:states=/],
    ['synchronized output', '\x1b[?2026$p', /^\x1b\[\?2026;2\$y$/],
    ['theme reports', '\x1b[?2031h\x1b[?2031$p', /^\x1b\[\?2031;1\$y$/],
    ['pushed kitty flags', '\x1b[>1u\x1b[>7u\x1b[<u\x1b[=4;2u\x1b[?u', /^\x1b\[\?5u$/],
    ["the other screen's kitty flags", '\x1b[?1049h\x1b[>1u\x1b[?1049l\x1b[?u', /^\x1b\[\?0u$/],
    ['kitty flags after a reset', '\x1b[>1u\x1bc\x1b[?u', /^\x1b\[\?0u$/],
    ['modifyOtherKeys', '\x1b[>4;2m\x1b[?4m\x1b[>4m\x1b[?4m', /^\x1b\[>4;2m\x1b\[>4;0m$/],
    ['a palette colour', '\x1b]4;196;?\x07', /^\x1b\]4;196;rgb:ffff\/0000\/0000\x1b\\$/],
    ['the clipboard, as empty', '\x1b]52;c;?\x07', /^\x1b\]52;c;\x1b\\$/],
  ])('answers a query for %s', (_, query, reply) => expect(answers(query)).toMatch(reply));

  it("answers with the viewer's colours, and reports a change of theme when asked to", () => {
    const emulator = new Emulator(size, 0);
    const replies: string[] = [];
    emulator.on('reply', (data) => replies.push(data));
    emulator.write('\x1b[?2031h');
    emulator.setPalette({ 11: 'rgb:ffff/ffff/dddd' });
    emulator.write('\x1b]11;?\x07');
    expect(replies).toEqual(['\x1b[?997;2n', '\x1b]11;rgb:ffff/ffff/dddd\x1b\\']);
  });

  it.each([...'bILMSTZ@PX'])('comes back from CSI %s with a count of two billion', (final) => {
    expect(answers(`x\x1b[2147483647${final}\x1b[5n`)).toBe('\x1b[0n');
  });

  it('erases up to the last cell of the screen', () => {
    const emulator = new Emulator(size, 100);
    emulator.write('old\x1b[99;99H\x1b[1J\x1b[Hn');
    expect(emulator.text(false)).toBe('n');
  });

  it('keeps wrapped lines of joined characters through any resizes', () => {
    const emulator = new Emulator(size, 100);
    const text = 'ab👍🏽e\u0301漢👨‍👩‍👧‍👦o\u0308c'.repeat(9);
    emulator.write(`${text}\r\n`);
    for (const cols of [7, 33, 12, 50, 9, 25, 120]) emulator.resize({ cols, rows: 10 });
    expect(emulator.text(true)).toBe(text);
  });

  it('keeps a bounded table of links', () => {
    const emulator = new Emulator(size, 0);
    for (let index = 1; index <= 5000; index++)
      emulator.write(`\r\x1b]8;;https://example.com/${index}\x07x\x1b]8;;\x07`);
    expect([emulator.links.address(1), emulator.links.address(5000)]).toEqual([undefined, 'https://example.com/5000']);
  });
});

describe('a terminal', () => {
  it('answers a cursor query with no viewer attached', async () => {
    const terminal = run(`stty raw -echo; printf 'ab\\033[6n'; head -c 6 | tail -c 4`);
    await once(terminal, 'exit');
    expect(terminal.text(false)).toBe('ab1;3R');
  });

  it('has all output by the time it reports the exit', async () => {
    const terminals = Array.from({ length: 12 }, () => run('seq 3000; exit 3'));
    const ends = terminals.map(async (terminal) => [...(await once(terminal, 'exit')), terminal.text(false).slice(-4)]);
    expect(await Promise.all(ends)).toEqual(terminals.map(() => [3, '3000']));
  });

  it('reports a signal as 128 plus its number', async () => {
    expect(await once(run('kill -9 $$'), 'exit')).toEqual([137]);
  });

  it('delivers a large write whole to a program that reads late', async () => {
    const terminal = run('stty raw -echo; echo ready; sleep 0.3; head -c 500000 | wc -c');
    await expect.poll(() => terminal.text(false)).toBe('ready');
    terminal.write('x'.repeat(500_000));
    await once(terminal, 'exit');
    expect(terminal.text(false)).toContain('500000');
  });

  it('describes itself to the program, and not the terminal outside', async () => {
    const terminal = run('echo "$TERM $TERM_PROGRAM [$TMUX] $OTHER"', { TERM: 'screen', TMUX: 'x', OTHER: 'kept' });
    await once(terminal, 'exit');
    expect(terminal.text(false)).toBe('xterm-256color kickmux [] kept');
  });
});
