import { existsSync, readFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { lesson } from '../support/lessons.ts';
import { scratch } from '../support/scratch.ts';

type Project = ReturnType<typeof scratch>;
const lines = (rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

/** A conversation with one shell command, as each CLI writes it. */
const FORMS = {
  claude: (cwd: string, command: string, output: string) =>
    lines([
      { type: 'user', cwd, message: { content: 'Get to work' } },
      { type: 'assistant', message: { content: [{ type: 'tool_use', id: 'c', name: 'Bash', input: { command } }] } },
      { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 'c', content: output }] } },
    ]),
  codex: (cwd: string, cmd: string, output: string) =>
    lines([
      { type: 'session_meta', payload: { cwd } },
      { type: 'response_item', payload: { type: 'message', role: 'user', content: [{ text: 'Get to work' }] } },
      { type: 'response_item', payload: { name: 'exec_command', call_id: 'c', arguments: JSON.stringify({ cmd }) } },
      { type: 'response_item', payload: { call_id: 'c', output } },
    ]),
  gemini: (_: string, command: string, output: string) => {
    const name = 'run_shell_command';
    const reply = (status: string) => ({
      type: 'gemini',
      content: '',
      toolCalls: [{ id: 'c', name, args: { command }, status }],
    });
    const result = { type: 'user', content: [{ functionResponse: { id: 'c', name, response: { output } } }] };
    return lines([{ type: 'user', content: [{ text: 'Get to work' }] }, reply('scheduled'), reply('success'), result]);
  },
};

function withHistory(files: Record<string, string> = {}) {
  const project = scratch(files);
  const { root } = project;
  const claude = `../home/.claude/projects/${root.replace(/[^a-z\d]/gi, '-')}`;
  project.write('../home/.gemini/tmp/p/.project_root', root);
  for (const [folder, form] of [
    [claude, FORMS.claude],
    ['../home/.codex/sessions/2027/01/05', FORMS.codex],
    ['../home/.gemini/tmp/p/chats', FORMS.gemini],
  ] as const) {
    project.write(
      `${folder}/ran.jsonl`,
      `${form(root, 'git reset --hard; make', 'warm cache\nerror: stale client found')}{"torn`,
    );
    project.write(
      `${folder}/read.jsonl`,
      form(root, 'cat notes.md', 'Never git reset --hard. A stale client is bad. warm cache'),
    );
  }
  project.write(`${claude}-2/other.jsonl`, FORMS.claude(`${root}-2`, 'make', 'stale client'));
  return project;
}

const json = async ({ kickmux }: Project, ...args: string[]) =>
  JSON.parse((await kickmux(['lesson', ...args, '--json'])).stdout);

test("replays the project's own conversations of each CLI, and flags dead and broad keywords", async () => {
  const project = withHistory({
    'lessons/stale.md': lesson('Stale', { keywords: ['stale client', 'never said'], in: ['output'] }),
    'lessons/work.md': lesson('Work', 'to work'),
  });
  const { sessions, lessons } = await json(project, 'replay', '--shipped');
  expect(sessions).toBe(6);
  expect(lessons.filter((each) => each.sessions > 0)).toMatchObject([
    { path: 'lessons/work.md', sessions: 6, triggers: [{ flag: 'broad' }] },
    { path: 'lessons/stale.md', sessions: 3, triggers: [{ sessions: 3 }, { flag: 'dead' }] },
    { path: expect.stringContaining('uncommitted-work.md'), sessions: 3, firings: 3, guarded: 3 },
  ]);
  expect((await project.kickmux(['lesson', 'replay'])).stdout).toContain('output: error: stale client found');
  expect(await project.kickmux(['lesson', 'check', '--strict'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('work.md:4: note: keyword "to work" is too broad'),
  });
  expect((await project.kickmux(['lesson', 'new', 'warm', '-k', 'warm cache'])).stdout).toContain('Fires in 6 of 6');
  expect(await json(project, 'replay', '../home/.claude')).toMatchObject({ sessions: 3 });
  expect(await project.kickmux(['lesson', 'replay', 'lessons/work.md'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('holds no conversation'),
  });
});

test("replays OpenCode's database: the project's conversations, or all when it is named", async () => {
  const project = scratch({ 'lessons/stale.md': lesson('Stale', { keywords: ['stale client'], in: ['output'] }) });
  const file = '../home/.local/share/opencode/opencode.db';
  project.write(file, '');
  using database = new DatabaseSync(project.path(file));
  database.exec(`create table session (id, directory, time_updated, parent_id);
    create table message (id, session_id, time_created, data); create table part (id, message_id, data)`);
  for (const [id, cwd, command] of [
    ['ran', project.root, 'make'],
    ['read', project.path('src'), 'cat notes.md'],
    ['elsewhere', `${project.root}-2`, 'make'],
  ]) {
    const part = { type: 'tool', tool: 'bash', state: { input: { command }, output: 'a stale client' } };
    database.prepare('insert into session values (?, ?, 1, null)').run(id, cwd);
    database.prepare('insert into message values (?, ?, 1, ?)').run(id, id, '{"role":"assistant"}');
    database.prepare('insert into part values (?, ?, ?)').run(id, id, JSON.stringify(part));
  }
  expect(await json(project, 'replay')).toMatchObject({ sessions: 2, lessons: [{ sessions: 1 }] });
  expect(await json(project, 'replay', file, '../home')).toMatchObject({ sessions: 3, lessons: [{ sessions: 2 }] });
});

test('a new lesson sends the model no empty heading', async () => {
  const { kickmux } = scratch();
  await kickmux(['lesson', 'new', 'a/b', '-k', 'some phrase', '--rule', 'Do it.']);
  const input = JSON.stringify({ hook_event_name: 'UserPromptSubmit', session_id: 's', prompt: 'some phrase' });
  const text = JSON.parse((await kickmux(['lesson', 'hook'], { input })).stdout).hookSpecificOutput.additionalContext;
  expect(text.match(/^## .*/gm)).toEqual(['## Rule', '## Related']);
});

test('each filter refuses a draft by name, and only an accepted draft becomes a lesson', async () => {
  const project = withHistory({
    'failure.txt': `warm cache\n${[1, 2, 3, 4, 5, 6].map((n) => `fault number ${n}\n`).join('')}`,
  });
  const propose = async (keyword: string, name = 'fault') => {
    const args = ['lesson', 'propose', name, '-k', keyword, '--rule', 'Mend it.', '--failure', 'failure.txt'];
    const { stdout, stderr } = await project.kickmux(args);
    return /by the (\w+) filter/.exec(stderr)?.[1] ?? /draft (\w+)/.exec(stdout)?.[1];
  };
  expect(await Promise.all(['fault', 'made up', 'warm cache'].map((each) => propose(each)))).toEqual([
    'validator',
    'evidence',
    'replay',
  ]);
  const ids = await Promise.all([1, 2, 3, 4, 5].map((n) => propose(`fault number ${n}`, '../../Full Disk')));
  expect(await propose('fault number 6')).toBe('cap');
  expect(await json(project, 'match', 'fault number 1')).toEqual([]);
  expect(existsSync(project.path('lessons'))).toBe(false);

  const review = (args: string[], env = {}) => project.kickmux(['lesson', 'review', ...args], { env });
  expect((await review([])).stdout).toMatch(/The check printed: fault number 1.*Mend it/s);
  expect((await review(['--accept'])).code).toBe(2);
  expect((await review([ids[0], '--accept'], { KICKMUX_LAUNCH: 'x' })).stderr).toContain('only the person');
  // Under its own name it would hide the shipped lesson.
  const path = `lessons/learned/full-disk-${ids[0]}.md`;
  const ownShell = { KICKMUX_LAUNCH: 'x', KICKMUX_SHELL: project.root };
  expect((await review([ids[0], '--accept'], ownShell)).stdout).toContain(path);
  expect(readFileSync(project.path(path), 'utf8')).toContain('Mend it.');
  await review(['--reject', '--all']);
  expect(await json(project, 'list')).toMatchObject([{ path, status: 'active' }]);
  expect(await propose('fault number 2')).toBe('duplicate');
});
