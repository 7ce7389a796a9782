import { symlinkSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { fold } from '../../src/lessons/keywords.ts';
import type { Lesson } from '../../src/lessons/lesson.ts';
import { Matcher } from '../../src/lessons/matcher.ts';
import { compilePattern, patternMatches, requiredPhrases } from '../../src/lessons/patterns.ts';
import { lesson } from '../support/lessons.ts';
import { scratch } from '../support/scratch.ts';

const fires = (triggers: Partial<Lesson>, text: string) =>
  new Matcher([
    { status: 'active', keywords: [], patterns: [], tools: [], categories: [], origins: [], ...triggers },
  ]).match({
    text,
  }).length === 1;

async function matched(project: ReturnType<typeof scratch>, ...args: string[]) {
  const { stdout } = await project.kickmux(['lesson', 'match', '--all', '--json', ...args]);
  return JSON.parse(stdout).map(({ path }) => path);
}

test.each([
  ['lock file', 'the LOCK\r\n  files differ', true],
  ['lock file', 'a block file', false],
  ['lock file', '\x1b[31mlock\x1b[0m\u00a0file', true],
  ['lock file', '删除lock file', true],
  ['锁文件', '删除锁文件吧', true],
  ['сбой сети', 'пересбой сети', false],
  ['--force push', 'x--force push', true],
  ['status 4', 'status 404', false],
  ['status 4', 'status 404, then status 4.', true],
  ['status 4*', 'status 404', true],
  ["can't “lock”", 'Can’t "lock"', true],
  ['déjà vu', 'déjà vu'.normalize('NFD'), true],
  ['after * tries', 'after 十2é tries', true],
  ['after * tries', 'after a few tries', false],
  ['*error raised', 'ValueError raised', true],
  ['* *', 'any text', false],
])('keyword %j in %j: %s', (keyword, text, expected) => {
  expect(fires({ keywords: [keyword] }, text)).toBe(expected);
});

test.each([
  [String.raw`user \w+ denied`, 'USER zoë denied', true],
  [String.raw`[\w.]+@host\Z`, 'é.b@host', true],
  ['(?P<count>\\d{,3}) (errors|failures)$', '12 Failures\r\n', true],
  [String.raw`caf\u00e9 closed`, 'Café closed', true],
  ['colou?r|grey', 'color', true],
  ['foo(?!bar)', 'foo', false],
])('pattern %j in %j: %s', (pattern, text, expected) => {
  expect(fires({ patterns: [pattern] }, text)).toBe(expected);
});

test('triggers that would backtrack for ever finish', () => {
  const text = `b ${'a'.repeat(100_000)}!`;
  expect(fires({ keywords: [`${'a*'.repeat(20)}b`], patterns: ['(a+)+$'] }, text)).toBe(false);
});

test('keywords agree with the plain regular expression that defines them', () => {
  const words = (units: string, maxLength: number) => fc.string({ unit: fc.constantFrom(...units), maxLength });
  const property = fc.property(words('ab1 -*', 5), words('aAb12 \n-', 12), (keyword, text) => {
    const folded = fold(keyword).trim();
    const source = `${/^\w/.test(folded) ? '\\b' : ''}${folded.replaceAll('*', '\\w*')}${/\d$/.test(folded) ? '(?!\\d)' : ''}`;
    expect(fires({ keywords: [keyword] }, text)).toBe(/[^* ]/.test(folded) && new RegExp(source).test(fold(text)));
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test('the index never hides a text that a pattern matches', () => {
  const piece = fc.constantFrom(
    ...['a', 'b', 'B', 'ab', ' ', '|', '?', '*', '+', '{0,2}', '{2}', '.', '\\.', '\\x61', '[a|)]', '(?i)', '^'],
    ...['(a|b)', '(?:ab|)', '(?P<n>b)', '(', ')'],
  );
  const texts = fc.array(fc.string({ unit: fc.constantFrom(...'abA .\n'), maxLength: 6 }), { minLength: 10 });
  const property = fc.property(fc.array(piece, { minLength: 1, maxLength: 6 }), texts, (pieces, samples) => {
    const compiled = compilePattern(pieces.join(''));
    for (const text of samples) {
      const expected = typeof compiled !== 'string' && patternMatches(compiled, text);
      expect(fires({ patterns: [pieces.join('')] }, text)).toBe(expected);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
  expect(requiredPhrases(String.raw`\d+ (?:tests|suites) failed?`)).toEqual(['tests', 'suites']);
});

test('says why each lesson matched, best first, and caps the list like an event', async () => {
  const project = scratch({
    ...Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`lessons/a/plain${n}.md`, lesson(`Plain ${n}`, 'disk full')])),
    'lessons/z/best.md': lesson('Best', {
      keywords: ['disk full', 'other thing'],
      patterns: ['\\d+%'],
      tools: 'shell',
    }),
    'lessons/z/off.md': lesson('Off', 'disk full', { status: 'draft' }),
  });
  const json = await project.kickmux(['lesson', 'match', '--json', '--tool', 'Bash', '-'], { input: 'Disk full: 99%' });
  expect(JSON.parse(json.stdout)).toHaveLength(3);
  expect(JSON.parse(json.stdout)[0]).toEqual({
    path: 'lessons/z/best.md',
    title: 'Best',
    score: 4,
    matched: ['keyword:disk full', 'pattern:\\d+%', 'tool:shell'],
  });
  const { stdout } = await project.kickmux(['lesson', 'match', 'disk', 'full'], { cwd: project.path('lessons/a') });
  expect(stdout).toContain('lessons/a/plain1.md  Plain 1  (score 1)\n    keyword: disk full\n');
  expect(stdout).toContain('1 more over the cap');
});

test('session_categories filters only an agent that has a category', async () => {
  const project = scratch({ 'lessons/a.md': lesson('A', { keywords: ['the word'], session_categories: ['code'] }) });
  const results = [[], ['--category', 'Code'], ['--category', 'docs']].map((flags) =>
    matched(project, ...flags, 'the word'),
  );
  expect(await Promise.all(results)).toEqual([['lessons/a.md'], ['lessons/a.md'], []]);
});

test("reads gptme.toml's folders and pools, which the project's lessons shadow", async () => {
  const any = lesson('Any', 'the word');
  const project = scratch({
    'kickmux.yaml': 'lessons: { pools: [../pool] }',
    'gptme.toml': '[lessons]\ndirs = ["lessons", "skills", "contrib/lessons"]\n',
    'lessons/git/mine.md': any,
    'lessons/git/retired.md': lesson('Retired', 'the word', { status: 'archived' }),
    'lessons/archive/old.md': any,
    'lessons/README.md': any,
    'lessons/TEMPLATE.md': any,
    'skills/the-word/SKILL.md': '---\nname: the-word\n---\nA skill.',
    'contrib/lessons/tools/mine.md': any,
    'contrib/lessons/pr-template.md': any,
    '../pool/lessons/retired.md': any,
    '../pool/lessons/shared.md': any,
  });
  symlinkSync('..', project.path('lessons/git/loop'));
  expect(await matched(project, 'the word')).toEqual([
    'skills/the-word/SKILL.md',
    'lessons/git/mine.md',
    '../pool/lessons/shared.md',
    'contrib/lessons/pr-template.md',
  ]);
});

test('lessons as people save them all work, and broken ones disable nothing', async () => {
  const clean = lesson('A', 'fatal: bad object');
  const working = {
    'lessons/bom-crlf.md': `\uFEFF${clean.replaceAll('\n', '\r\n')}`,
    'lessons/capitals.MD': '---\nMatch:\n  Keywords: "Fatal: bad object"\nStatus: Active\n---\n',
    'lessons/flat.md': '---\ndescription: Use when: it fails\nkeywords: "other words, bad object"\n---\n',
    'lessons/tabs-unquoted.md': '---\nmatch:\n\tkeywords:\n\t\t- fatal: bad object\n---\n',
  };
  const project = scratch({
    ...working,
    'gptme.toml': '[lessons',
    'lessons/binary.md': Buffer.from([0, 255, 1]),
    'lessons/huge.md': clean + 'x'.repeat(300_000),
    'lessons/unclosed.md': '---\nmatch:\n  keywords: [bad object\n---\n',
  });
  symlinkSync('nowhere.md', project.path('lessons/dead.md'));
  const { code, stdout, stderr } = await project.kickmux(['lesson', 'match', '--json', 'fatal: bad object HEAD']);
  expect(code).toBe(0);
  expect(
    JSON.parse(stdout)
      .map(({ path }) => path)
      .sort(),
  ).toEqual(Object.keys(working));
  expect(stderr.match(/[\w.]+:\d+/g)).toEqual([
    'gptme.toml:1',
    'dead.md:1',
    'binary.md:1',
    'huge.md:1',
    'unclosed.md:3',
  ]);
  expect(stderr).toContain('over the limit of 256 KB');
});

test('lists the shipped lessons only when asked, and a namesake shadows one', async () => {
  const project = scratch();
  const text = 'write failed: No space left on device';
  expect(await matched(project, text)).toEqual([]);
  expect((await project.kickmux(['lesson', 'match', text])).stdout).toContain('also get 1 shipped lesson');
  expect(await matched(project, '--shipped', text)).toEqual([expect.stringMatching(/shell\/full-disk\.md$/)]);
  project.write('lessons/full-disk.md', lesson('Ours', 'no space left'));
  expect(await matched(project, '--shipped', text)).toEqual(['lessons/full-disk.md']);
});
