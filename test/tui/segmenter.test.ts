import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { 'Intl.Segmenter' as LateSegmenter } from '../../.config/late-segmenter.ts';

test("the bundles' segmenter splits any text as the real one does", () => {
  const character = fc.oneof(
    fc.integer({ min: 0, max: 0x2800 }).map((code) => String.fromCodePoint(code)),
    fc.constantFrom('\r', '\n', 'e', '\u0301', '\u200d', '\ufe0f', '❤', '─', '👍', '🏽'),
  );
  const split = (segments) => [...segments].map(({ segment, index }) => [segment, index]);
  fc.assert(
    fc.property(fc.string({ unit: character, maxLength: 4 }), (text) => {
      const [ours, real] = [new LateSegmenter().segment(text), new Intl.Segmenter().segment(text)];
      expect(split(ours)).toEqual(split(real));
      expect(ours.containing(1)?.segment).toBe(real.containing(1)?.segment);
    }),
    { seed: 1, numRuns: 5000 },
  );
});
