import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadProfile } from '../../src/clis/profile.ts';
import { cutIntoPastes, defuse } from '../../src/runtime/delivery/wording.ts';

const piece = fc.constantFrom('word', ' ', '\n', '@', '\\', '!', '/', '👍', '你好', '.png', 'x'.repeat(300));
const texts = fc.array(piece, { minLength: 1, maxLength: 60 }).map((pieces) => pieces.join(''));
const { input } = loadProfile('claude', [], '.');

test('pastes join up to the text, and none is long enough to be wrapped as foreign', () => {
  const holds = (text: string) => {
    const pastes = cutIntoPastes(text, { ...input, leadIn: undefined });
    expect(pastes.join('')).toBe(text);
    for (const paste of pastes)
      expect([paste.length <= 800, paste.split('\n').length < 4, paste.isWellFormed()]).not.toContain(false);
  };
  fc.assert(fc.property(texts, holds), { seed: 1, numRuns: 300 });
});

test('a defused text starts no command, mentions no file, and ends in a space', () => {
  const holds = (text: string) => !/^[!/]|(^|\s)@\S|[^ ]$/.test(defuse(text, input));
  fc.assert(fc.property(texts, holds), { seed: 1, numRuns: 300 });
});
