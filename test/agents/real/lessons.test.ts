import { execFile, execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { shellWord } from '../../../src/common/text.ts';
import { lesson } from '../../support/lessons.ts';
import { CLI } from '../../support/scratch.ts';
import { realProject } from '../rig/real-project.ts';
import { ALLOW_SHELL, CHOSEN_CLIS, CLIS } from '../rig/recipes.ts';

const NAMES = ['task', 'call', 'result', 'failure', 'reply', 'prompt'];
const FILES = {
  ...Object.fromEntries(NAMES.map((name) => [`lessons/test/${name}.md`, lesson(name, `${name} word`)])),
  'knowledge/lessons/result.md': 'THE LONG STORY',
  'good.log': 'first\nresult word\n',
  'bad.log': 'failure word\n',
};
const STEPS = [
  { shell: 'true call word' },
  { shell: 'cat good.log' },
  { shell: 'cat bad.log good.log; exit 3' },
  { say: 'A reply word.' },
];

type Project = Awaited<ReturnType<typeof realProject>>;

/** For each request, the lessons that are new in it. */
const lessonsSent = ({ api }: Project) =>
  api.requests.map(({ fresh }) => NAMES.filter((name) => fresh.includes(`RULE-${name}`)));

/** The table in docs/lesson-reference.md, and how each CLI runs one prompt with no screen. */
const STANDALONE = {
  claude: {
    file: '.claude/settings.json',
    events: ['UserPromptSubmit', 'PostToolUse', 'PostToolUseFailure', 'Stop', 'SessionStart'],
    args: ['-p'],
  },
  codex: {
    file: '../home/.codex/hooks.json',
    events: ['UserPromptSubmit', 'PostToolUse', 'Stop', 'PostCompact'],
    // A person reviews a new hook once, in a dialog that `codex exec` does not have.
    args: ['exec', '--dangerously-bypass-hook-trust'],
  },
  gemini: { file: '.gemini/settings.json', events: ['BeforeAgent', 'AfterTool', 'AfterAgent'], args: ['-p'] },
};

describe.each(CLIS)('%s', (cli) => {
  test('each kind of event puts its lesson in the next request, once', async () => {
    const agent = { prompt: 'The task word.' };
    const project = await realProject(cli, { files: FILES, agent, settings: ALLOW_SHELL[cli] });
    project.api.plan.push(...STEPS);
    await project.upWithHooks();
    await project.event('lesson.matched', { lesson: 'reply' });
    await project.state('idle');
    await project.ok('send', 'main', 'A prompt word, and the task word again.');
    await project.hears('A prompt word');

    expect(lessonsSent(project)).toEqual([['task'], ['call'], ['result'], ['failure'], ['reply', 'prompt']]);
    expect(NAMES.map((name) => project.api.timesHeard(`RULE-${name}`))).toEqual(NAMES.map(() => 1));
    expect(project.api.requests[2]?.fresh).toContain(project.path('knowledge/lessons/result.md'));
    expect(project.api.timesHeard('THE LONG STORY')).toBe(0);
  });

  test('`lesson hook` does the same with no server', async () => {
    const { file, events, args } = STANDALONE[cli];
    const command = `${[process.execPath, CLI].map(shellWord).join(' ')} lesson hook`;
    const hooks = Object.fromEntries(events.map((event) => [event, [{ hooks: [{ type: 'command', command }] }]]));
    const files = { ...FILES, [file]: JSON.stringify({ hooks }) };
    const project = await realProject(cli, { files, settings: ALLOW_SHELL[cli] });
    project.api.plan.push(...STEPS);
    const env = { ...project.env, PATH: process.env.PATH };
    const running = promisify(execFile)(cli, [...args, 'The task word.'], { cwd: project.root, env, timeout: 120_000 });
    running.child.stdin?.end();
    await running;

    expect(lessonsSent(project)).toEqual([['task'], ['call'], ['result'], ['failure']]);
    const { sessions } = JSON.parse(await project.ok('lesson', 'stats', '--json'));
    expect(sessions).toMatchObject([{ agent: 'hook', matched: 5 }]);
  });
});

test.each(CHOSEN_CLIS)(
  "%s: an automode agent's `git reset --hard` meets its lesson with the work intact",
  async (cli) => {
    const files = { 'work.txt': 'staged\n', 'notes.md': 'It said: no space left on device.\n' };
    const agent = { prompt: 'Tidy up.', automode: true };
    const project = await realProject(cli, { files, agent, settings: ALLOW_SHELL[cli] });
    execFileSync('git', ['add', 'work.txt'], { cwd: project.root, env: project.env });
    project.write('work.txt', 'uncommitted\n');
    project.api.plan.push({ shell: 'cat notes.md' }, { shell: 'git reset --hard' }, { say: 'I have read it.' });
    await project.upWithHooks();
    expect((await project.hears('kickmux stopped this command')).fresh).toContain('List what is uncommitted');
    await project.state('idle');
    expect(readFileSync(project.path('work.txt'), 'utf8')).toBe('uncommitted\n');
    expect(project.events('lesson.matched').map((event) => event.lesson)).toEqual(['uncommitted-work']);

    const { sessions, lessons } = JSON.parse(await project.ok('lesson', 'replay', '--shipped', '--json'));
    expect(sessions).toBe(1);
    expect(lessons.filter((each) => each.sessions > 0)).toMatchObject([
      { title: expect.stringContaining('discard'), guarded: 1 },
    ]);
  },
);
