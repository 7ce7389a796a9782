import { StringDecoder } from 'node:string_decoder';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { bareEmulator, cellsOf, feed, linesOf } from '../support/terminal.ts';
import { packOtherPanes, paneWithoutPty } from '../support/viewing.ts';

const SIZE = { cols: 30, rows: 6 };
const EMOJI = ['❤️', '⚠️', '👍', '👍🏽', '👨‍👩‍👧‍👦', '🇯🇵', '1️⃣', '🫠', '✅'];

const small = fc.integer({ min: 0, max: 14 });
const byte = fc.integer({ min: 0, max: 255 });
const piece = fc.oneof(
  { weight: 4, arbitrary: fc.stringMatching(/^[a-z ]{1,45}$/) },
  { weight: 3, arbitrary: fc.constantFrom('漢字', 'かな한글', 'e\u0301', '─│', 'ß', '𠀋', '✻', ...EMOJI) },
  {
    weight: 3,
    arbitrary: fc.constantFrom('\r\n', '\n', '\r', '\t', '\b', '\x1bM', '\x1b7', '\x1b8', '\x1b(0', '\x1b(B'),
  },
  fc.constantFrom(...'0 1 2 3 4 4:3 5 7 8 9 53 22 24 27 31 44 92 105 39 49'.split(' ')).map((code) => `\x1b[${code}m`),
  fc.tuple(fc.constantFrom(38, 48), byte, byte).map(([where, red, green]) => `\x1b[${where};2;${red};${green};7m`),
  fc.tuple(fc.constantFrom(38, 48), byte).map(([where, index]) => `\x1b[${where};5;${index}m`),
  fc.tuple(small, small, fc.constantFrom('H', 'r')).map(([one, two, final]) => `\x1b[${one};${two}${final}`),
  {
    weight: 2,
    arbitrary: fc.tuple(small, fc.constantFrom(...'ABCDG@PXLMSTb')).map(([count, final]) => `\x1b[${count}${final}`),
  },
  fc.tuple(fc.constantFrom(0, 1, 2, 3), fc.constantFrom('J', 'K')).map(([how, final]) => `\x1b[${how}${final}`),
  fc
    .tuple(fc.constantFrom('?1049', '?47', '?6', '?25', '4'), fc.constantFrom('h', 'l'))
    .map((mode) => `\x1b[${mode.join('')}`),
  // With wrapping off, xterm joins the rest of an emoji that did not fit to whatever stands before it.
  fc.stringMatching(/^[a-z漢]{1,45}$/).map((text) => `\x1b[?7l${text}\x1b[?7h`),
  fc.constantFrom('\x1bc', '\x1b[!p', '\x1b#8', '\x1b]0;title\x07', '\x1bPq#0~~\x1b\\'),
);
const size = fc.record({ cols: fc.integer({ min: 4, max: 50 }), rows: fc.integer({ min: 2, max: 12 }) });
const step = fc.oneof(
  { weight: 6, arbitrary: fc.record({ output: fc.array(piece, { maxLength: 12 }), cut: fc.nat() }) },
  fc.record({ resize: size }),
  fc.constant({ reattach: true }),
  fc.constant({ othersScroll: true }),
);

const allText = ({ buffer: { active }, rows, cols }: ReturnType<typeof bareEmulator>) =>
  Array.from({ length: active.baseY + rows }, (_, y) => active.getLine(y)?.translateToString(true, 0, cols).trimEnd())
    .join('\n')
    .trimEnd();

function survives(act: () => void) {
  try {
    act();
    return true;
  } catch {
    return false;
  }
}

describe('a pane', () => {
  it('shows the cells of a bare emulator through any output, resizes and reattaches', async () => {
    const property = fc.asyncProperty(fc.array(step, { maxLength: 25, size: 'max' }), async (steps) => {
      const pane = paneWithoutPty(SIZE, 8);
      const bare = bareEmulator(SIZE.cols, SIZE.rows, { scrollback: 8 });
      let viewer = await pane.view();
      for (const next of steps) {
        if ('output' in next) {
          const bytes = Buffer.from(next.output.join(''));
          const cut = next.cut % (bytes.length + 1);
          const decoder = new StringDecoder();
          for (const part of [bytes.subarray(0, cut), bytes.subarray(cut)]) {
            pane.emulator.write(part);
            // xterm by itself throws on an erase that reaches the screen's last cell, and loses some cut characters.
            fc.pre(survives(() => feed(bare, decoder.write(part))));
          }
        } else if ('resize' in next) {
          bare.resize(next.resize.cols, next.resize.rows);
          await viewer.resize(next.resize);
        } else if ('othersScroll' in next) {
          packOtherPanes();
        } else {
          viewer.peer.close();
          viewer = await pane.view({ cols: bare.cols, rows: bare.rows });
        }
        await viewer.settle();
        expect(pane.emulator.screen().lines).toEqual(linesOf(bare).map((line) => line.trimEnd()));
        expect(viewer.cells()).toEqual(cellsOf(bare));
        expect(viewer.borders()).toMatch(/^#+$/);
        const { cursorX, cursorY } = bare.buffer.active;
        expect(viewer.cursor()).toEqual({ x: Math.min(cursorX, bare.cols - 1), y: cursorY });
      }
      packOtherPanes();
      expect(pane.emulator.text(true)).toBe(allText(bare));
      viewer.peer.close();
    });
    await fc.assert(property, {
      endOnFailure: !!process.env.FAST,
      seed: Number(process.env.SEED ?? 7),
      numRuns: Number(process.env.RUNS ?? 150),
    });
  });

  it('lets no byte soup out of its rectangle', async () => {
    const fragments = fc.constantFrom(
      ...'\x1b \x1b[ \x1b] \x1bP \x9b \x9d \x07 \x1b\\ ? ; 8;; 52; 2J H h 1049 999 é \u202e'.split(' '),
    );
    const soup = fc.array(fc.oneof(fragments, fc.string({ unit: 'binary', maxLength: 3 })), {
      maxLength: 80,
      size: 'max',
    });
    const property = fc.asyncProperty(soup, async (parts) => {
      const pane = paneWithoutPty(SIZE);
      const viewer = await pane.view();
      pane.emulator.write(parts.join(''));
      await viewer.settle();
      const ours = /\x1b\[(?:[\d;:]*[mHXG]|\?(?:25|2026)[hl])|\x1b\]8;[\x20-\x7e]*\x1b\\/g;
      expect(viewer.written().replace(ours, '')).not.toMatch(/[\x00-\x1f\x7f-\x9f]/);
      expect(viewer.borders()).toMatch(/^#+$/);
    });
    await fc.assert(property, { seed: 11, numRuns: 150 });
  });

  it.each(EMOJI)('counts %s as two columns, and keeps its border where the terminal disagrees', async (emoji) => {
    const pane = paneWithoutPty(SIZE);
    const viewer = await pane.view(SIZE, { oldWidths: true });
    pane.emulator.write(emoji);
    expect(pane.emulator.screen().cursor.x).toBe(2);
    pane.emulator.write(`漢x\x1b[29G${emoji}`);
    await viewer.settle();
    expect(viewer.outer.buffer.active.getLine(0)?.getCell(6)?.getChars()).toBe('x');
    expect(viewer.borders()).toMatch(/^#+$/);
  });

  it('carries links, curly underlines and their colours', async () => {
    const pane = paneWithoutPty(SIZE);
    const viewer = await pane.view();
    pane.emulator.write('\x1b]8;;https://example.com/é\x07link\x1b]8;;\x07 \x1b[4:3;58;2;1;2;3mwavy\x1b[m');
    await viewer.settle();
    expect(viewer.written()).toMatch(/\x1b\]8;id=[^;]+;https:\/\/example.com\/%C3%A9\x1b\\link/);
    expect(viewer.written()).toContain('\x1b[4:3;58:2::1:2:3mwavy');
  });

  it('shows nothing of a synchronized update until it ends, or has taken too long', async () => {
    const pane = paneWithoutPty(SIZE);
    const viewer = await pane.view();
    pane.emulator.write('\x1b[?2026hhalf');
    pane.emulator.write('\rwhole\x1b[?2026l');
    await viewer.settle();
    expect(viewer.written()).toContain('whole');
    expect(viewer.written()).not.toContain('half');
    pane.emulator.write('\x1b[?2026h stuck');
    await expect.poll(() => viewer.cells()[0]).toContain('whole stuck');
  });

  it('skips frames for a viewer that is behind, and ends on the right picture', async () => {
    const wide = { cols: 200, rows: 50 };
    const pane = paneWithoutPty(wide);
    const slow = await pane.view(wide, { confirms: false });
    for (let round = 0; round < 20; round++) {
      pane.emulator.write(String(round % 10).repeat(200 * 50));
      await slow.settle();
    }
    expect(slow.frames.length).toBeLessThan(5);
    slow.peer.notify('painted', null);
    await expect.poll(() => slow.cells()[49]).toBe('9'.repeat(200));
  });

  it('takes the size of the viewer that typed last, and crops for a smaller one', async () => {
    const pane = paneWithoutPty(SIZE);
    const large = await pane.view({ cols: 60, rows: 12 });
    const little = await pane.view({ cols: 20, rows: 4 });
    expect(pane.emulator.size).toEqual({ cols: 20, rows: 4 });
    large.peer.notify('input', { agent: 'main', data: 'x' });
    await large.roundTrip();
    expect(pane.emulator.size).toEqual({ cols: 60, rows: 12 });
    pane.emulator.write(`\x1b[12H${'漢'.repeat(25)}`);
    await expect.poll(() => little.cells()[3]).toBe('漢'.repeat(5).padEnd(15));
    expect(little.borders()).toMatch(/^#+$/);
  });
});
