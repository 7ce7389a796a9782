import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { deedsOf } from '../../src/lessons/deeds.ts';
import { eventOf, type Happening } from '../../src/lessons/event.ts';
import { LessonLibrary } from '../../src/lessons/library.ts';
import { Matcher } from '../../src/lessons/matcher.ts';
import { parseLesson } from '../../src/lessons/read-lesson.ts';
import { lesson } from '../support/lessons.ts';
import { scratch } from '../support/scratch.ts';

const config = { dirs: [], pools: [], shipped: true, holdout: 0 };
const shipped = new LessonLibrary({ root: '/nowhere', config }).current().matcher;
const call = (command: string) => eventOf({ type: 'tool-call', tool: 'Bash', text: command, command });

test.each([
  'git reset --hard',
  'cd app&&git reset --hard HEAD~1',
  'git reset -q origin/main --hard',
  'git -C "my app" -c a=b reset --hard',
  'A=1 sudo -u me /usr/bin/git "reset" --ha\'rd\' 2>&1 | tail',
  'git \\\n  reset --hard',
  'npm test || (git reset --hard)',
  'if true; then git reset --hard; fi',
  'echo "$(git reset --hard)"',
  'echo `git reset --hard`',
  "bash -lc 'cd app; git reset --hard'",
  'eval "git reset --hard"',
  'echo "git reset --hard" | sh',
  "bash <<'EOF'\ngit reset --hard\nEOF",
  'cat <<EOF\n$(git reset --hard)\nEOF',
  "cat > notes <<'EOF'\nit's text\nEOF\ngit reset --hard",
  "# don't ask\ngit reset --hard",
  "git commit -m \"$(cat <<'EOF'\nIt's (done\nEOF\n)\" && git reset --hard",
  'find . -name .git -execdir git reset --hard \\;',
  "git submodule foreach 'git reset --hard'",
  'git clean -xdf',
  'git checkout HEAD -- .',
  'git push origin main -f',
  'git push origin +HEAD:main',
  'git checkout main --force',
  'git switch --discard-changes main',
  'git checkout HEAD .',
  'git restore -SW :/',
  'git checkout -- ./',
  'git clean -fd -enode_modules',
  'pkill --full vite',
  'pkill -9 node',
  'sudo -u test git reset --hard',
  'cat <<EOF | sudo bash -s\ngit reset --hard\nEOF',
  'printf "git reset --hard\\n" | sh',
  "bash -c $'git status\\ngit reset --hard'",
  'echo $((1 << 2))\n((a = 1 << 2))\ngit reset --hard',
  'git rebase --exec "git reset --hard" main',
  'trap "git reset --hard" EXIT',
])('the shipped guards stop %j', (command) => {
  expect(shipped.guards(call(command))).toHaveLength(1);
});

test.each([
  'git commit -m "Never git reset --hard"',
  'git commit -m "$(cat <<\'EOF\'\nExplain\n\ngit reset --hard\nEOF\n)"',
  "git commit --message='a; git reset --hard'",
  'grep -rn "git reset --hard" docs | head',
  'git log --grep "git reset --hard"',
  'echo git reset --hard',
  "echo '$(git reset --hard)'",
  "cat > undo.sh <<'EOF'\ngit reset --hard\n$(git reset --hard)\nEOF",
  'ls # git reset --hard',
  'bash -c \'rg "git reset --hard"\'',
  'kickmux done "avoided git reset --hard"',
  'git reset --soft HEAD~1; ls --hard',
  'git clean -nfd',
  'git checkout .github/ci.yml',
  'git checkout -b fix',
  'git stash push -f',
  'git push --force-with-lease',
  'git push -nf',
  'ssh build grep "git reset --hard" notes.md',
  'git restore --staged .',
  'echo "git reset --hard" | grep bash',
  'gh issue create --label bash --body-file - <<EOF\ngit reset --hard\nEOF',
  'bash save-note.sh <<EOF\ngit reset --hard\nEOF',
])('they let %j pass, and it does not use their lesson up', (command) => {
  expect(shipped.guards(call(command))).toEqual([]);
  expect(shipped.match(call(command))).toEqual([]);
});

const guarded = (match: string | object, guard: string) =>
  lesson('G', match).replace('status:', `guard: ${guard}\nstatus:`);

test.each([
  [{ keywords: ['drop table'] }, 'psql -c "DROP TABLE users"', 'git commit -m "drop table users"'],
  [{ keywords: ['rm -rf'] }, 'rm -f -r build', 'rm -r build'],
  [{ keywords: ['rm -rf'] }, 'rm --recursive --force build', 'rm --force build'],
  [{ keywords: ['git push --force'] }, 'git push -uf origin a', 'git push -u origin a'],
  [{ keywords: ['kubectl delete --force'] }, 'kubectl delete pod a --force', 'kubectl delete -f a.yaml'],
  [{ keywords: ['git branch -D'] }, 'git branch -D a', 'git branch -d a'],
  [{ keywords: ['drop table'] }, 'echo "DROP TABLE a" | psql -d app', 'grep "drop table" bin/psql'],
  [{ keywords: ['kubectl delete'] }, 'kubectl -n prod delete pod a', 'kubectl get delete'],
  [{ keywords: ['> .env'] }, 'echo a >.env', 'echo "a > .env"'],
  [{ patterns: ['^npm publish$'] }, 'ls; npm  publish', 'echo npm publish'],
])('a guard on %j stops %j and not %j', (match, stopped, passed) => {
  const matcher = new Matcher([parseLesson(guarded(match, 'always'))]);
  expect([stopped, passed].map((command) => matcher.guards(call(command)).length)).toEqual([1, 0]);
});

test('any text is read as a script, and a quoted message never hides or adds a command', () => {
  const piece = fc.constantFrom(...'\'"`\\$()<>|&;# \n'.split(''), '$(', '<<E', 'E', 'sh -c', 'git reset --hard');
  const property = fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
    const text = pieces.join('');
    deedsOf(text);
    const commit = `git commit -m '${text.replaceAll("'", `'\\''`)}'`;
    expect(shipped.guards(call(commit))).toEqual([]);
    expect(shipped.guards(call(`${commit}\ngit reset --hard`))).toHaveLength(1);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
  expect(shipped.guards(call(`${'$('.repeat(50_000)} ${'a '.repeat(50_000)}`))).toEqual([]);
});

test.each<[string, Omit<Happening, 'text'>]>([
  ['prompt', { type: 'prompt' }],
  ['reply', { type: 'reply' }],
  ['command', { type: 'tool-call', tool: 'run_shell_command', command: 'some phrase' }],
  ['file', { type: 'tool-call', tool: 'Bash', command: 'cat > a <<E\nsome phrase\nE' }],
  ['file', { type: 'tool-call', tool: 'apply_patch', command: 'some phrase' }],
  ['file', { type: 'tool-result', tool: 'Read' }],
  ['file', { type: 'tool-result', tool: 'grep_search' }],
  ['file', { type: 'tool-result', tool: 'exec_command', command: "cd a && sed -n '1,9p' b.md | sort" }],
  ['file', { type: 'tool-result', tool: 'shell', command: "bash -lc 'git -C a diff'" }],
  ['output', { type: 'tool-result', tool: 'Bash', command: 'npm test | tail' }],
  ['output', { type: 'tool-result', tool: 'Bash', command: 'tail build.log' }],
])('`in: %s` alone counts for %j, as does a lesson with no `in`', (origin, step) => {
  const origins = ['prompt', 'reply', 'command', 'output', 'file', undefined];
  const lessons = origins.map((each) => parseLesson(lesson('L', { keywords: ['some phrase'], in: each })));
  const matches = new Matcher(lessons).match(eventOf({ ...step, text: 'some phrase' }));
  expect(matches.map((match) => match.lesson.origins)).toEqual([[origin], []]);
});

test('`lesson hook` refuses a call once or always, never allows one, and sees an edit at once', async () => {
  const project = scratch({ 'lessons/g.md': guarded('make wipe', 'once') });
  const hook = async (event: string, command: string) => {
    const payload = { hook_event_name: event, session_id: 's', tool_name: 'Bash', tool_input: { command } };
    return JSON.parse((await project.kickmux(['lesson', 'hook'], { input: JSON.stringify(payload) })).stdout);
  };
  expect((await hook('PreToolUse', 'make -j4 wipe')).hookSpecificOutput).toMatchObject({
    permissionDecision: 'deny',
    permissionDecisionReason: expect.stringMatching(/run it again.*RULE-G/s),
  });
  expect(await hook('PreToolUse', 'make wipe')).toEqual({});
  project.write('lessons/g.md', guarded('make nuke', 'always'));
  for (const _ of [1, 2]) expect(await hook('BeforeTool', 'make nuke')).toMatchObject({ decision: 'deny' });
  project.write('.kickmux/lesson-hook/lessons.index', 'damaged');
  expect(await hook('BeforeTool', 'make nuke')).toMatchObject({ decision: 'deny' });
  // The shipped guards are for automode agents.
  expect(await hook('BeforeTool', 'git reset --hard')).toEqual({});
  project.write('lessons/more/h.md', guarded('make boom', 'once'));
  expect(await hook('BeforeTool', 'make boom')).toMatchObject({ decision: 'deny' });
});

test('`lesson check` names a wrong `in` or `guard`, and `lesson match` tells what a guard stops', async () => {
  const project = scratch({
    'lessons/a.md': lesson('A', { keywords: ['a a'], in: ['Commands', 'ouput'] }),
    'lessons/b.md': guarded('b b', 'yes'),
    'lessons/c.md': guarded({ keywords: ['make wipe'], in: 'Command' }, 'Once'),
  });
  const { stdout } = await project.kickmux(['lesson', 'check']);
  expect(stdout).toMatch(
    /a.md:5: error: in: "ouput" is not one of .*output.*\n.*b.md:5: error: guard: "yes" is not one of once, always/,
  );
  const match = async (...args: string[]) => (await project.kickmux(['lesson', 'match', ...args])).stdout;
  expect(await match('--in', 'command', 'make wipe')).toContain('stops this command once');
  expect(await match('--in', 'file', 'make wipe')).toContain('No lesson');
});
