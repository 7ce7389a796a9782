import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import textWidth from '../../src/common/text-width.ts';

/** Counted as a pane counts them: the soft hyphen, Arabic number signs, and half a Hangul syllable or flag. */
const AS_IN_PANES = /[\p{Cf}\u115f-\u11ff\u3164\uffa0\p{Regional_Indicator}]/u;

test('the width that the build gives Ink is that of string-width', () => {
  const characters = Array.from({ length: 0x20000 }, (_, code) => String.fromCodePoint(code)).filter(
    (character, code) =>
      !/[\p{Cn}\p{Cs}\p{Co}]/u.test(character) && !AS_IN_PANES.test(character) && (code < 0x3400 || code % 16 === 0),
  );
  const sequences = [
    '👨‍👩‍👧',
    '🇩🇪',
    '1️⃣',
    '❤️',
    '👍🏽',
    '🏳️‍🌈',
    '한'.normalize('NFD'),
    'हिन्दी',
    'กำ',
    'ｶﾞ',
    '\x1b[1m你\x1b[m',
  ];
  const texts = [...characters, ...sequences].map((text) => `a${text}`);
  expect(texts.filter((text) => textWidth(text) !== stringWidth(text))).toEqual([]);
});
