import * as fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { headingsOf, readMarkdown } from '../../src/common/markdown.ts';

test('items have their box, their parent and their lines, however the file was saved', () => {
  const text =
    '\uFEFFPlan\n====\n10. [ ] One\nwrapped\n  - [X]\u00a0Two\n\t\t* three\n\n  more\n- [link](x)\n> - [ ] quoted\n';
  const blocks = readMarkdown(text.replaceAll('\n', '\r\n'));
  expect(blocks).toMatchObject([
    { kind: 'heading', depth: 1, text: 'Plan', line: 0, end: 2 },
    { kind: 'item', marker: '10.', box: ' ', text: 'One\nwrapped', line: 2, end: 8, parent: undefined },
    { kind: 'item', box: 'X', text: 'Two', line: 4, end: 6, parent: { line: 2 } },
    { kind: 'item', box: undefined, text: 'three', parent: { line: 4 } },
    { kind: 'paragraph', text: 'more', parent: { line: 2 } },
    { kind: 'item', box: undefined, text: '[link](x)', quoted: false },
    { kind: 'item', box: ' ', text: 'quoted', quoted: true },
  ]);
});

test('code and comments hide what they hold, and other tags do not', () => {
  const text = '````md\n```\n- [ ] no\n````\n<!--\n# no\n-->\n<details>\n- [ ] yes\n\na | b\n-|-\nc | d\n~~~\n# no';
  expect(readMarkdown(text)).toMatchObject([
    { kind: 'code', text: '```\n- [ ] no\n', closed: true, end: 4 },
    { kind: 'html', closed: true, line: 4, end: 7 },
    { kind: 'html', text: '<details>' },
    { kind: 'item', text: 'yes' },
    { kind: 'header', text: 'a | b' },
    { kind: 'row', text: 'c | d' },
    { kind: 'code', closed: false },
  ]);
});

test('it finds the headings and items that a CommonMark parser finds', () => {
  const pieces = [
    '# a',
    '## b ##',
    '#c',
    'text',
    '',
    '- d',
    '  - e',
    '* f',
    '> g',
    '> # h',
    '> - i',
    '```',
    '  ```',
    '~~~',
    '***',
    '<!-- j',
    '-->',
  ];
  const reference = new MarkdownIt({ html: true });
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 12 }), (lines) => {
      const text = lines.join('\n');
      const tokens = reference.parse(text, {});
      const blocks = readMarkdown(text);
      expect(headingsOf(blocks).map(({ line }) => line)).toEqual(
        tokens.filter(({ type, level }) => type === 'heading_open' && level === 0).map(({ map }) => map?.[0]),
      );
      expect(blocks.filter(({ kind }) => kind === 'item').map(({ line }) => line)).toEqual(
        tokens.filter(({ type }) => type === 'list_item_open').map(({ map }) => map?.[0]),
      );
    }),
    { seed: 1, numRuns: 3000 },
  );
});
