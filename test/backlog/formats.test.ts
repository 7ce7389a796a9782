import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { UsageError } from '../../src/common/errors.ts';
import { addTask } from '../../src/tasks/add.ts';
import { readTasks } from '../../src/tasks/read.ts';
import type { Task } from '../../src/tasks/task.ts';
import { scratch } from '../support/scratch.ts';

const read = (file: string, files: Record<string, string>) => readTasks(scratch(files).root, file);
const outline = (file: string, text: string) =>
  read(file, { [file]: text }).tasks.map(({ id, title, state, needs }) =>
    [id, state, title, ...needs].join('|').replace(/-[\da-f]{8}\b/g, ''),
  );

const CHECKLIST = `# Shop
<!-- - [ ] hidden -->
- [P] marks nothing here
- [ ] Add a basket
  - [ ] with a total
  - [x] with a count
* [X] Add prices
  - [ ] in euros too
1. [ ] ~~Add a blog~~
- [ ] UTF-8 names depend on the locale

\`\`\`
- [ ] an example
\`\`\`
## Acceptance criteria
- [ ] Nobody complains
`;

const SPEC_KIT = `## Phase 1: Setup
- [x] T001 Make the folder
- [ ] T002 [P] Add a linter
- [ ] T003 [P] [US1] Add a formatter
## Phase 2: Basket
- [X] **T004** Draw it
- [ ] T005a Sum it up (depends on T001-T002)
`;

const PLAN = `# Plan
## Steps
### Task 1: Make the model
- [x] write it
- [x] test it
### Task 2: Show it
- [x] write it
- [ ] test it
#### Notes
Use the table.
### Task 3 - Ship it
## Afterwards
- [ ] celebrate
`;

const PRD = JSON.stringify({
  project: 'Shop',
  userStories: [
    { id: 'US-1', title: 'Basket', passes: true },
    {
      id: 'US-2',
      title: 'Total',
      dependsOn: ['us-1'],
      acceptanceCriteria: [{ text: 'Sums', testCommand: 'touch ran' }],
    },
  ],
});

test.each([
  [
    'a checklist',
    'todo.md',
    CHECKLIST,
    [
      'add-a-basket|open|Add a basket',
      'add-prices|done|Add prices',
      'in-euros-too|open|in euros too',
      'add-a-blog|skipped|Add a blog',
      'utf-8-names|open|UTF-8 names depend on the locale',
    ],
  ],
  [
    'spec-kit',
    'tasks.md',
    SPEC_KIT,
    [
      'T001|done|Make the folder',
      'T002|open|Add a linter|T001',
      'T003|open|Add a formatter|T001',
      'T004|done|Draw it|T002|T003',
      'T005a|open|Sum it up (depends on T001-T002)|T002|T003|T004|T001',
    ],
  ],
  [
    'OpenSpec',
    'tasks.md',
    '## 1. Model\n- [ ] 1.1 Add it\n- [ ] 1.2 Test it (needs 2 reviewers)\n  - Depends on: 1.1\n',
    ['1.1|open|Add it', '1.2|open|Test it (needs 2 reviewers)|1.1'],
  ],
  [
    'numbered subtasks',
    'tasks.md',
    '- [ ] 1. Model\n  - [ ] 1.1 Add it\n  - [ ] 1.2 Test it\n',
    ['1|open|Model|1.1|1.2', '1.1|open|Add it', '1.2|open|Test it'],
  ],
  [
    'loose boxes, and criteria under a label',
    'todo.md',
    '-[ ] T1 A\n- [ x] T2 B\n- [ ]* T3 C\n\n**Acceptance criteria:**\n- [ ] fast\n- [ ] small\n\n[ ] T4 D\n  - Depends on:\n    - T1\n    - T3 (the API)\n',
    ['T1|open|A', 'T2|done|B', 'T3|open|C', 'T4|open|D|T1|T3'],
  ],
  [
    'dependencies under a heading',
    'plan.md',
    '## Task 1: A\n## Task 2: B\n**Prerequisites**: Task 1\n## Task 3: C\n### Dependencies\n\n- Task 1: A\n- Node 26\n',
    ['1|open|A', '2|open|B|1', '3|open|C|1'],
  ],
  ['steps', 'plan.md', '## Step 1: A\nDo it.\n## Step 2: B\n', ['1|open|A', '2|open|B|1']],
  [
    'bare numbers under a heading of tasks',
    'plan.md',
    '# Plan\n## 1. Goal\n## Tasks\n### 1. A\nDo it.\n### 2) B\n## Risks\n### 1. Time\n',
    ['1|open|A', '2|open|B|1'],
  ],
  ['headings with no number', 'plan.md', '## [x] Pay\n## Task: Ship\n', ['pay|done|Pay', 'ship|open|Ship|pay']],
  ['a plan', 'plan.md', PLAN, ['1|done|Make the model', '2|open|Show it|1', '3|open|Ship it|2']],
  ['prd.json', 'prd.json', PRD, ['US-1|done|Basket', 'US-2|open|Total|US-1']],
  [
    'a bare array',
    'prd.json',
    '[{"description": "Basket", "steps": ["a"], "complete": false}, // soon\n]',
    ['basket|open|Basket'],
  ],
  [
    'Task Master',
    'tasks.json',
    '{"master": {"tasks": [{"id": 1, "title": "A", "status": "done", "subtasks": [{"id": 1}]}, {"id": 2, "title": "B", "dependencies": [1, "1.1"]}]}}',
    ['1|done|A', '2|open|B|1'],
  ],
  [
    'beads',
    'issues.jsonl',
    '{"id":"b-1","title":"A","status":"tombstone"}\n{"id":"b-2","title":"B","dependencies":[{"depends_on_id":"b-1","type":"blocks"},{"depends_on_id":"b-9","type":"parent-child"}]}\n{"id":"b-9","title":"Epic"}\n',
    ['b-1|skipped|A', 'b-2|open|B|b-1', 'b-9|open|Epic|b-2'],
  ],
])('%s is read, however it was saved, and takes one more task', (_, file, text, expected) => {
  expect(outline(file, text)).toEqual(expected);
  const project = scratch({ [file]: `\uFEFF${text.replaceAll('\n', '\r\n')}` });
  const before = readTasks(project.root, file).tasks;
  const whole = (task: Task) => [task.key, task.state, task.needs, task.text()];
  expect(before.map(whole)).toEqual(read(file, { [file]: text }).tasks.map(whole));
  const added = addTask(project.root, file, 'Add a receipt\nwith the date');
  expect(added).toMatchObject({
    title: 'Add a receipt',
    state: 'open',
  });
  expect(added.text()).toContain('with the date');
  expect(readTasks(project.root, file).tasks.map(({ key }) => key)).toEqual([...before, added].map(({ key }) => key));
  expect(project.read(file)).not.toMatch(/[^\r]\n/.test(text) && text.includes('\n') ? /[^\r]\n/ : /\r/);
});

test("a task's text has its steps and criteria", () => {
  expect(read('todo.md', { 'todo.md': CHECKLIST }).tasks[0]?.text()).toContain('with a total');
  expect(read('plan.md', { 'plan.md': PLAN }).tasks[1]?.text()).toContain('Use the table.');
  expect(read('prd.json', { 'prd.json': PRD }).tasks[1]?.text()).toContain('testCommand: touch ran');
});

test('in a folder each file is a task, and one whose dependency is missing waits alone', () => {
  const project = scratch({
    'backlog/tasks/README.md': 'Not a task',
    'backlog/tasks/task-10 - Pay.md':
      '---\nid: TASK-10\ntitle: Pay\ndependencies: [task-2, task-1, task-7]\n---\n- [x] #1 It pays',
    'backlog/tasks/task-2 - Basket.md': '# A basket\n\n**Status:** Done',
    'backlog/completed/task-1 - Start.md': '',
  });
  const { tasks, warnings } = readTasks(project.root, 'backlog');
  expect(tasks).toMatchObject([
    { id: 'task-2', title: 'A basket', state: 'done' },
    { id: 'TASK-10', state: 'open', needs: ['task-2', 'task-7'] },
  ]);
  expect(warnings).toEqual([expect.stringContaining('TASK-10 depends on task-7')]);
  expect(addTask(project.root, 'backlog', 'Ship: "now"')).toMatchObject({ id: 'TASK-11', title: 'Ship: "now"' });
});

test("in a folder a dependency may be a file's name or number, and stand in the text", () => {
  const { tasks, warnings } = read('tasks', {
    'tasks/001-pay.md': '# Pay',
    'tasks/002-ship.md': '# Ship\n\n**Depends on:** 001',
    'tasks/003-bill.md': '---\ndepends_on: [002-ship.md, 1]\n---\n',
  });
  expect(tasks.map(({ needs }) => needs)).toEqual([[], ['001-pay'], ['002-ship', '001-pay']]);
  expect(warnings).toEqual([]);
});

test('tasks that repeat an id are kept apart, with a warning', () => {
  const { tasks, warnings } = read('t.md', { 't.md': '- [ ] T1 One\n- [ ] T1 Two\n- [ ] T2 Three (needs: T1)\n' });
  expect(tasks).toMatchObject([{ id: 'T1' }, { id: 'T1~2' }, { needs: ['T1', 'T1~2'] }]);
  expect(new Set(tasks.map(({ name }) => name)).size).toBe(3);
  expect(warnings).toEqual(['t.md:2: the id T1 is repeated, so this task is T1~2']);
});

test.each([
  ['t.md', '# Notes\n1. Review it\n', /^t\.md: no tasks found/],
  ['t.md', '- [ ] T1 A (depends on T2)\n- [ ] T2 B (depends on T1)\n', /cycle: T1 needs T2 needs T1$/],
  ['t.md', '- [ ] T1 A\n- [ ] T2 B, blocked by T9\n', /^t\.md:2: T2 depends on T9, and no task has that id$/],
  ['p.json', '[{"id": "a", "dependsOn": "a"}]', /cycle: a needs a$/],
  ['p.json', '{\n"tasks": [}', /^p\.json:2: not valid JSON/],
  ['p.json', '['.repeat(200_000), /nested too deeply/],
  ['t.md', '- [ ] a\n'.repeat(20_001), /over the limit of 20000 tasks/],
])('a wrong %s is refused, with the cause (%#)', (file, text, message) => {
  expect(() => read(file, { [file]: text })).toThrow(message);
});

test('any mixture of lines gives tasks with distinct ids, or a plain error', () => {
  const project = scratch();
  const lines = [CHECKLIST, SPEC_KIT, PLAN].flatMap((text) => text.split('\n'));
  const property = fc.property(
    fc.array(fc.oneof(fc.constantFrom(...lines), fc.string()), { maxLength: 25 }),
    (mixture) => {
      project.write('t.md', mixture.join('\n'));
      try {
        const { tasks } = readTasks(project.root, 't.md');
        expect(new Set(tasks.map(({ id }) => id)).size).toBe(tasks.length);
        expect(new Set(tasks.map(({ key }) => key)).size).toBe(tasks.length);
      } catch (error) {
        if (!(error instanceof UsageError) || !error.message.startsWith('t.md')) throw error;
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('thousands of titles that begin alike get ids and names of their own', () => {
  const text = Array.from({ length: 5000 }, (_, part) => `- [ ] Write the file for part ${part}`).join('\n');
  const { tasks, warnings } = read('t.md', { 't.md': text });
  expect(warnings).toEqual([]);
  expect(new Set(tasks.map(({ name }) => name)).size).toBe(5000);
});
