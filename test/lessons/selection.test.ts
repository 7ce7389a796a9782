import { rmSync, symlinkSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { CAPS } from '../../src/lessons/caps.ts';
import { forgetShown, newLessonMemory, selectLessons } from '../../src/lessons/injection.ts';
import { LessonLibrary } from '../../src/lessons/library.ts';
import { lesson } from '../support/lessons.ts';
import { scratch } from '../support/scratch.ts';

function setUp(files: Record<string, string>, holdout = 0) {
  const project = scratch(files);
  const events: Record<string, unknown>[] = [];
  const record = (type, details) => void events.push({ type, ...details });
  const config = { dirs: ['lessons'], pools: [], shipped: false, holdout };
  const library = new LessonLibrary({ root: project.root, config, record });
  onTestFinished(() => library.close());
  const session = (name = 'one') => {
    const state = newLessonMemory({ root: project.root, agent: 'main', session: name });
    return {
      state,
      select: (text: string, tool?: string) => selectLessons({ library, state, record }, { text, tool }),
    };
  };
  return { ...project, library, events, session };
}

const many = (count: number, more: string) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`lessons/l${n}.md`, lesson(`L${n}`, 'the word', { more })]),
  );

test("sends the body and the companion's path, never the frontmatter or the companion", () => {
  const project = setUp({
    'lessons/a.md': lesson('A', 'the word', { more: 'Red \x1b[31mtext.\n<!-- a hint -->' }),
    'knowledge/lessons/a.md': 'LONG STORY',
  });
  const [text] = project.session().select('say the word');
  expect(text).toContain('CONTEXT-A');
  expect(text).toContain(`Red text.\n\nThe full story, if you need it: ${project.path('knowledge/lessons/a.md')}`);
  expect(text).not.toMatch(/the word|LONG STORY|hint/);
});

test('lessons already shown do not crowd out new ones, up to the cap on their number', () => {
  const { select } = setUp(many(50, 'Short.')).session();
  expect(select('the word')).toHaveLength(CAPS.promptLessons);
  const later = Array.from({ length: 20 }, () => select('the word', 'Bash'));
  expect(later[0]).toHaveLength(CAPS.toolLessons);
  expect(new Set(later.flat()).size).toBe(CAPS.contextLessons - CAPS.promptLessons);
});

test('keeps to the byte caps, and sends only title, Rule and path as they near', () => {
  const project = setUp(many(60, '漢字'.repeat(400)));
  const { select, state } = project.session();
  const events = Array.from({ length: 20 }, () => select('the word'));
  const bytes = (texts: string[]) => Buffer.byteLength(texts.join(''));
  expect(Math.max(...events.map(bytes))).toBeLessThanOrEqual(CAPS.eventBytes);
  expect(bytes(events.flat())).toBeLessThanOrEqual(CAPS.contextBytes);
  expect(events[0][0]).toContain('漢字');
  expect(events.flat().at(-1)).toMatch(
    /^Lesson \((l\d+)\): L\d+\nRULE-L\d+\.\nThe whole lesson: \/.*\/lessons\/\1\.md$/,
  );
  forgetShown(state);
  expect(select('the word')).toEqual(events[0]);
});

test('withholds at the set rate, once for each session and lesson', () => {
  const project = setUp({ 'lessons/a.md': lesson('A', 'the word') }, 0.3);
  for (let index = 0; index < 300; index++) {
    const { select, state } = project.session(`s${index}`);
    const first = select('the word');
    expect(select('the word')).toEqual([]);
    forgetShown(state);
    expect(select('the word')).toEqual(first);
  }
  const withheld = project.events.filter(({ type }) => type === 'lesson.withheld').map(({ session }) => session);
  expect(new Set(withheld).size).toBe(withheld.length);
  expect(withheld.length / 300).toBeCloseTo(0.3, 1);
});

test('an agent that reads a lesson triggers nothing, and the end of a huge output still counts', () => {
  const text = lesson('A', 'the word');
  const { select } = setUp({ 'lessons/a.md': text }).session();
  expect(select(text, 'Read')).toEqual([]);
  expect(select(`${'noise '.repeat(1_000_000)}the word`, 'Bash')).toHaveLength(1);
});

test('lessons still go when the ledger cannot be written', () => {
  const project = setUp({ 'lessons/a.md': lesson('A', 'the word'), '.kickmux/other': '' });
  symlinkSync(project.home, project.path('.kickmux/ledger'));
  expect(project.session().select('the word')).toHaveLength(1);
});

test('follows a folder that appears, changes, goes and returns, and reports a broken lesson once', async () => {
  const project = setUp({});
  project.library.watch();
  const keywords = () => project.library.current().catalog.lessons.flatMap((each) => each.keywords);
  expect(keywords()).toEqual([]);
  project.write('lessons/new/broken.md', '---\nmatch: [\n---\n');
  for (const keyword of ['first one', 'other one']) {
    project.write('lessons/new/a.md', lesson('A', keyword));
    await expect.poll(keywords).toEqual([keyword]);
  }
  expect(project.events).toEqual([{ type: 'lesson.error', reason: expect.stringContaining('broken.md:2: ') }]);
  rmSync(project.path('lessons'), { recursive: true });
  await expect.poll(keywords).toEqual([]);
  project.write('lessons/b.md', lesson('B', 'back again'));
  await expect.poll(keywords).toEqual(['back again']);
});
