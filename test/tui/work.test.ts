import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { type StandIn, standInProject } from '../support/agents.ts';
import { openTerminal } from '../support/terminal.ts';

const CAT = { command: 'cat', profile: 'generic' };
const EDITS = String.raw`echo two >>notes.txt; git commit -qam Two; printf 'fresh\033]0;title\007\n' >'new file.txt'`;
const EDITOR = {
  prompt: 'Extend the notes',
  rules: [{ when: 'Extend', steps: [{ run: EDITS }, { say: 'All noted.' }] }],
};

function repository(agents: Record<string, StandIn>) {
  const project = standInProject(agents, { files: { 'notes.txt': 'one\n' } });
  project.write('../home/.gitconfig', '[user]\nname = Test\nemail = test@example.com\n');
  const git = (...words: string[]) =>
    execFileSync('git', words, { cwd: project.root, env: project.env, encoding: 'utf8' });
  for (const words of [
    ['init', '-qb', 'main'],
    ['add', '.'],
    ['commit', '-qm', 'One'],
  ])
    git(...words);
  return { ...project, git };
}

test('`diff` gives commits and new files as a patch, runs nothing that the repository names, and leaves the index', async () => {
  const project = repository({ main: EDITOR });
  await project.up();
  await project.until('the turn to end', async () => (await project.status()).agents[0]?.lastWords);
  const before = project.git('status', '--porcelain');
  for (const key of ['core.pager', 'diff.external', 'filter.all.clean'])
    project.git('config', key, 'touch ../ran; cat');
  project.write('.git/info/attributes', '* filter=all');

  project.git('config', '--global', 'diff.noprefix', 'true');
  const patch = await project.ok('diff');
  expect(patch).toContain('+++ b/notes.txt');
  expect(patch.match(/^\+\w.*/gm)).toEqual(['+fresh\x1b]0;title\x07', '+two']);
  const terminal = openTerminal(project, ['diff', 'main'], { env: { PAGER: 'sed s/^/paged:/' } });
  await terminal.sees('paged:+fresh<U+001b>]0;title<U+0007>');
  expect(() => project.read('../ran')).toThrow();
  project.git('config', '--remove-section', 'filter.all');
  expect(project.git('status', '--porcelain')).toBe(before);
  expect(await project.kickmux(['diff', 'mian'])).toMatchObject({ code: 2, stderr: expect.stringContaining('"main"') });
});

test('a turn that ends out of sight is marked until seen, and its work is shown, and kept when it is closed', async () => {
  const project = repository({ other: CAT, writer: { ...EDITOR, prompt: undefined, worktree: true } });
  const terminal = openTerminal(project, [], { cols: 80, rows: 24, env: { GIT_PAGER: 'cat' } });
  await terminal.sees('writer ○ idle');
  await project.ok('send', 'writer', EDITOR.prompt);
  await terminal.sees('writer ◉ unseen');
  await terminal.until('the bell', () => terminal.output().includes('\x07\x1b]9;kickmux: writer ended its turn'));
  project.write('mine.txt', 'mine\n');
  project.git('add', 'mine.txt');
  project.git('commit', '-qm', 'Mine');

  terminal.command('o');
  await terminal.sees(/writer +◉ unseen .*kickmux\/writer +\+2 −0 .*\n.*Extend the notes.*\n.*“All noted\.”/);
  terminal.type('v');
  await terminal.sees('Press Enter');
  expect(terminal.output()).toContain('new file.txt');
  expect(terminal.output()).not.toContain('mine.txt');
  terminal.type('\r');
  await terminal.sees('Overview');
  terminal.command('w');
  await terminal.sees(/writer +○ idle[\s\S]*╭ writer/);
  await project.until('the server to know', async () => !(await project.status()).agents[1]?.unseen);

  terminal.command('x');
  await terminal.sees(/1 unmerged commit/);
  terminal.type('y');
  await terminal.sees('Closed writer');
  await project.down();
  expect(await project.ok('diff', '--stat', 'writer')).toContain('2 files changed');
});

test('closing names the work that is kept, also on a branch that is not checked out, or ignored by git', async () => {
  const project = repository({ moved: { ...CAT, worktree: true }, builder: { ...CAT, worktree: true } });
  project.write('.git/info/exclude', 'out/\n.kickmux/\n');
  await project.up();
  project.write('.kickmux/worktrees/builder/out/result', 'kept');
  project.git('-C', '.kickmux/worktrees/moved', 'commit', '-qm', 'Two', '--allow-empty');
  project.git('-C', '.kickmux/worktrees/moved', 'checkout', '-q', '--detach', 'main');
  expect(await project.ok('close', 'moved')).toContain('has 1 unmerged commit. The branch is kept');
  expect(await project.ok('close', 'builder')).toContain('has only 1 path that git ignores. The branch is kept');
  expect(project.read('.kickmux/worktrees/builder/out/result')).toBe('kept');
  project.write('.kickmux/worktrees/moved/notes.txt', 'on no branch\n');
  expect(await project.ok('diff', 'moved')).toContain('+on no branch');
});

test('the launch dialog and `add` give an agent a worktree and a check', async () => {
  const project = repository({ main: CAT });
  const finishes = { rules: [{ when: 'TASK', steps: [{ run: 'touch made; kickmux done' }] }] };
  const terminal = openTerminal(project);
  await terminal.sees('╭ main');
  terminal.command('ccat\t\tsecond\t\ttrue\t \r');
  await project.event('worktree.added', { agent: 'second' });
  const options = ['--worktree', '--check', 'test -e made', '--prompt', 'TASK', '--profile', 'claude'];
  await project.ok('add', 'third', ...options, '--', ...project.command('third', finishes));
  await project.event('check.passed', { agent: 'third' });
  expect(await project.ok('close', 'third')).toMatch(/^closed\nkickmux\/third has 1 uncommitted file\./);
  expect(project.read('.kickmux/worktrees/third/made')).toBe('');
});

test('search and `capture --scrollback` find what has left the alternate screen', async () => {
  const reply = Array.from({ length: 150 }, (_, line) => `Finding "${line + 1}" of many`).join('\n');
  const project = standInProject({ main: { prompt: 'TASK', rules: [{ when: 'TASK', steps: [{ say: reply }] }] } });
  const terminal = openTerminal(project, [], { cols: 80, rows: 24 });
  await terminal.sees(/idle[\s\S]*more lines/);
  expect(await project.ok('capture', '--scrollback')).toContain(reply);
  const inPane = { env: { KICKMUX_AGENT: 'main', KICKMUX_DIR: project.root } };
  expect((await project.kickmux(['capture', '--scrollback'], inPane)).stdout).not.toContain(reply);
  terminal.command('[/finding "14\r');
  await terminal.sees(/match 11 of 11[\s\S]*Finding "149"/);
  terminal.type('N');
  await terminal.sees(/match 1 of 11[\s\S]*Finding "14" /);
  terminal.type('q');
  terminal.command('[/absent\r');
  await terminal.sees('"absent" is not in the scrollback or the conversation');
});
