import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { readFrontmatter } from '../src/common/frontmatter.ts';
import { parsePlainYaml } from '../src/common/plain-yaml.ts';

const CLEAN = '---\nname: a --- b\nmatch:\n  keywords: [no, on]\n---\n# Title\n';

test.each([
  ['clean', CLEAN, 6],
  ['BOM and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`, 6],
  ['no-break spaces', CLEAN.replaceAll(' ', '\u00a0').replace('#\u00a0', '# '), 6],
  ['tabs', CLEAN.replace('  key', '\tkey'), 6],
  ['spaces after the fences', CLEAN.replaceAll('---\n', '---  \n'), 6],
  ['blank lines first', `\n\n${CLEAN}`, 8],
])('reads %s', (_, text, bodyLine) => {
  const read = readFrontmatter(text);
  expect(read).toMatchObject({
    data: { name: 'a --- b', match: { keywords: ['no', 'on'] } },
    body: '# Title\n',
    bodyLine,
  });
  expect(read.error).toBeUndefined();
});

test.each([
  ['description: Use when: it fails', { description: 'Use when: it fails' }],
  ['argument-hint: [a] [b]', { 'argument-hint': '[a] [b]' }],
  ['description: One.\n\n  Keywords: x, y', { description: 'One. Keywords: x, y' }],
  ['description: "Quoted" and more', { description: '"Quoted" and more' }],
])('recovers %j and keeps the other keys', (loose, data) => {
  const read = readFrontmatter(`---\nname: n\n${loose}\ntags: [t]\n---\nBody`);
  expect(read.data).toEqual({ name: 'n', ...data, tags: ['t'] });
  expect(read.error).toBeUndefined();
  expect(read.loose?.line).toBeGreaterThanOrEqual(3);
});

const aliases = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join('\n');

test.each([
  ['---js\n{ ran: globalThis.ran = true }\n---\n', 1, 'must be YAML'],
  ['---\nname: x\n# Title\n', 1, 'no closing'],
  ['---\nname: x\nmatch:\n  keywords: [a\n---\n', 4, 'not valid YAML'],
  ['---\n- a list\n---\n', 2, 'key: value'],
  [`---\na0: &a0 x\n${aliases}\n---\n`, 1, 'Excessive alias count'],
  [`---\na: ${'['.repeat(20_000)}\n---\n`, 2, 'not valid YAML'],
  [`---\na: ${'x'.repeat(70_000)}\n---\n`, 1, 'over the limit of 64 KB'],
])('refuses bad frontmatter (%#) every time, with its line', (text, line, message) => {
  for (const _ of [1, 2])
    expect(readFrontmatter(text).error).toEqual({ line, message: expect.stringContaining(message) });
  expect('ran' in globalThis).toBe(false);
});

test('the quick reader either declines or agrees with the full parser', () => {
  const word = fc.constantFrom(
    'a',
    'no',
    'b c',
    'b c',
    '"x, y"',
    "'q'",
    'é',
    'True',
    'null',
    '1',
    ...' ,:#"\'[]{-*&|\\\u00a0',
  );
  const text = fc.array(word, { minLength: 1, maxLength: 2 }).map((words) => words.join(''));
  const value = fc.oneof(
    fc.constant(''),
    text,
    fc.array(text, { maxLength: 2 }).map((items) => `[${items.join(', ')}]`),
  );
  const start = fc.constantFrom('k: ', 'j: ', 'j:', 'null: ', '  k: ', '  j: ', '- ', '  - ', '    - ', '  ', '');
  const block = fc.array(fc.tuple(start, value), { minLength: 1, maxLength: 4 });
  let taken = 0;
  const property = fc.property(block, fc.constantFrom('', 'top:\n', 'top:\n  list:\n'), (lines, opening) => {
    const source = opening + lines.map((line) => line.join('')).join('\n');
    const quick = parsePlainYaml(source);
    if (quick) expect(quick).toEqual(parse(source, { uniqueKeys: false }) ?? {});
    taken += Number(!!quick);
  });
  fc.assert(property, { seed: 1, numRuns: 10_000 });
  expect(taken).toBeGreaterThan(200);
});

test('a file with no frontmatter is all body', () => {
  expect(readFrontmatter('# Title\n\n---\n')).toEqual({ data: {}, body: '# Title\n\n---\n', bodyLine: 1 });
});

test('what a YAML writer wrote comes back, and nothing throws', () => {
  const fields = fc.dictionary(fc.stringMatching(/^[a-z]{1,12}$/), fc.oneof(fc.string(), fc.array(fc.string())));
  fc.assert(
    fc.property(fields, fc.string(), (data, body) => {
      expect(readFrontmatter(`---\n${stringify(data)}---\n${body}`)).toMatchObject({ data, body });
      expect(readFrontmatter(`---\n${body}\n---\nend`).body).toMatch(/end$/);
    }),
    { seed: 1, examples: [[{ constructor: 'x' }, '']] },
  );
});
