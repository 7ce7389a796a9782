import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkKeys, resolveBindings } from '../../src/protocol/keys.ts';
import { MAX_PASTE_BYTES } from '../../src/protocol/view.ts';
import { type Input, InputDecoder } from '../../src/tui/input-decoder.ts';
import { readKey } from '../../src/tui/key-reader.ts';

const bytesOf = (text: string) => Buffer.from(text).toString('latin1');

function decode(...chunks: string[]) {
  const inputs: Input[] = [];
  const decoder = new InputDecoder((decoded) => inputs.push(...decoded));
  for (const chunk of chunks) decoder.write(chunk);
  return inputs;
}

describe('the input decoder', () => {
  it('gives the same inputs wherever the stream is cut, except right after an Escape', () => {
    const token = fc.constantFrom(
      ...['a', '漢', '👍', '\x11', '\r', '\x1bx', '\x1b[A', '\x1bOP', '\x1b[13;2u', '\x1b[27;2;13~', '\x1b[I'],
      ...[
        '\x1b[<0;10;5M',
        '\x1b[M !!',
        '\x1b]11;rgb:0/0/0\x1b\\',
        '\x1b]4;1;rgb:f/0/0\x07',
        '\x1b[200~a\x11\x1b[A漢\x1b[201~',
      ],
    );
    const property = fc.property(fc.array(token, { minLength: 1 }), fc.array(fc.nat()), (tokens, cutSeeds) => {
      const parts = tokens.map(bytesOf);
      const stream = parts.join('');
      const afterEscape = parts.map(
        (part, index) => part.startsWith('\x1b') && parts.slice(0, index).join('').length + 1,
      );
      const cuts = cutSeeds.map((seed) => seed % stream.length).filter((cut) => !afterEscape.includes(cut));
      const edges = [0, ...cuts.sort((one, other) => one - other)];
      const inputs = decode(...edges.map((from, index) => stream.slice(from, edges[index + 1])));
      expect(inputs).toEqual(parts.flatMap((part) => decode(part)));
      expect(inputs).toHaveLength(tokens.length);
    });
    fc.assert(property, { seed: 3, numRuns: 500 });
  });

  it('loses and changes no byte of what it does not understand', () => {
    const property = fc.property(fc.array(fc.constantFrom(...'\x1b[O;1u~a\xe6\xbc\xff\x00')), (bytes) => {
      const stream = `${bytes.join('')}\r`;
      fc.pre(!stream.includes('\x1b[O'));
      expect(
        decode(stream)
          .map((input) => ('bytes' in input ? input.bytes : ''))
          .join(''),
      ).toBe(stream);
    });
    fc.assert(property, { seed: 5, numRuns: 500 });
  });

  it('passes a lone Escape on at once', () => expect(decode('\x1b')).toEqual([{ type: 'key', bytes: '\x1b' }]));

  it('gives up waiting for the rest of what was Alt+[', async () => {
    const inputs = decode('\x1b[');
    await expect.poll(() => inputs).toEqual([{ type: 'key', bytes: '\x1b[' }]);
  });

  it('refuses a paste over the limit as a whole', () => {
    expect(decode('\x1b[200~', 'x'.repeat(MAX_PASTE_BYTES + 1), '\x1b[201~a').map(({ type }) => type)).toEqual([
      'pasteTooLong',
      'key',
    ]);
  });
});

it.each([
  ['\x11', 'Ctrl+Q'],
  ['\x1b[113;5u', 'Ctrl+Q'],
  ['\x1b[113;133u', 'Ctrl+Q'],
  ['\x1b[113;69:1u', 'Ctrl+Q'],
  ['\x1b[1081::113;5u', 'Ctrl+Q'],
  ['\x1b[27;5;113~', 'Ctrl+Q'],
  ['\x1b[113;6u', ''],
  ['\x1b[113;9u', ''],
  ['\x1b[57441;2u', ''],
  ['\x1b[47:63;2u', '?'],
  ['\x1b[114;2u', 'R'],
  ['\x1b[27u', 'Escape'],
  ['\x00', 'Ctrl+Space'],
  ['\x1bx', 'Alt+x'],
  ['\x1bOA', 'Up'],
  ['\x1b[24~', 'F12'],
  ['\x1b[9;2u', 'BackTab'],
  ['é', 'é'],
])('reads %j as the key "%s"', (sequence, name) => expect(readKey(bytesOf(sequence)).name).toBe(name));

describe('key bindings', () => {
  it.each(['Ctrl+A', 'ctrl+a', 'C-a', '^A', 'Control-a'])('reads the prefix %s', (prefix) => {
    expect(resolveBindings(prefix, {}).prefix).toBe('Ctrl+A');
  });

  it('takes a default key away from its action when another is given it', () => {
    const { keys } = resolveBindings('F12', { detach: 'k' });
    expect([keys.detach, keys.kick, keys.help]).toEqual(['k', undefined, '?']);
  });

  it.each([
    ['q', {}, 'prefix: q is needed for typing'],
    ['Hyper+Q', {}, 'prefix: "Hyper+Q" is not a key'],
    ['Ctrl+M', {}, 'cannot tell Ctrl+M from other keys'],
    ['Ctrl+Q', { detatch: 'e' }, 'did you mean "detach"?'],
    ['Ctrl+Q', { kick: 'e', log: 'e' }, 'keys.log: e is also given to kick'],
    ['Ctrl+Q', { kick: '3' }, 'keys.kick: 3 switches to agent 3'],
    ['Ctrl+Q', { kick: '^q' }, 'keys.kick: Ctrl+Q is the prefix'],
    ['Ctrl+Q', { kick: '' }, 'keys.kick: "" is not a key'],
  ])('refuses %s with %j', (prefix, keys, message) => expect(() => checkKeys(prefix, keys)).toThrow(message));
});
