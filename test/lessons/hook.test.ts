import { expect, test } from 'vitest';
import { doublingHooks } from '../../src/lessons/doubling.ts';
import { lesson } from '../support/lessons.ts';
import { scratch } from '../support/scratch.ts';

function setUp(common: object = {}) {
  const names = ['prompt', 'call', 'result', 'reply'];
  const project = scratch(
    Object.fromEntries(names.map((name) => [`lessons/${name}.md`, lesson(name, `${name} word`)])),
  );
  /** Calls the hook from elsewhere, as a CLI may, and gives the names of the lessons in its reply. */
  const hook = async (event: string, fields: object = {}, env = {}) => {
    const payload = { hook_event_name: event, session_id: 'one', cwd: project.path('lessons'), ...common, ...fields };
    const result = await project.kickmux(['lesson', 'hook'], {
      input: JSON.stringify(payload),
      cwd: project.home,
      env,
    });
    expect(result).toMatchObject({ code: 0, stderr: '' });
    const { hookEventName = event, additionalContext = '' } = JSON.parse(result.stdout).hookSpecificOutput ?? {};
    expect(hookEventName).toBe(event);
    return [...additionalContext.matchAll(/RULE-(\w+)/g)].map(([, name]) => name);
  };
  return { ...project, hook };
}

const call = { tool_name: 'Bash', tool_input: { command: 'echo\ncall word' } };
const result = { ...call, tool_response: { stdout: 'first\nresult word' } };

test.each([
  ['Claude Code', ['UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop'], {}, ['call']],
  ['Codex', ['UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop'], { turn_id: 't' }, []],
  ['Gemini CLI', ['BeforeAgent', 'BeforeTool', 'AfterTool', 'AfterAgent'], {}, []],
])(
  '%s gets each lesson once, in a reply that reaches its model',
  async (_, [prompt, before, after, stop], common, early) => {
    const { hook } = setUp(common);
    expect(await hook(prompt, { prompt: 'prompt word' })).toEqual(['prompt']);
    expect(await hook(before, call)).toEqual(early);
    expect([...early, ...(await hook(after, result))]).toEqual(['call', 'result']);
    expect(await hook(stop, { last_assistant_message: 'reply word', prompt_response: 'reply word' })).toEqual([]);
    expect(await hook(prompt, { prompt: 'prompt word, result word' })).toEqual(['reply']);
  },
);

test('parallel hooks deliver once, a compaction starts again, and the session can be graded', async () => {
  const { hook, kickmux, write } = setUp();
  expect((await Promise.all([1, 2, 3].map(() => hook('PostToolUse', result)))).flat()).toEqual(['result', 'call']);
  await hook('SessionStart', { source: 'compact' });
  expect(await hook('PreToolUse', call)).toEqual(['call']);
  write('.kickmux/lesson-hook/one.json', '{"v":1,"lessons":null}');
  expect(await hook('PreToolUse', call)).toEqual(['call']);
  expect((await kickmux(['lesson', 'grade', 'one', 'pass'])).stdout).toBe('Graded one: 1.\n');
});

test('stays silent in a kickmux pane and for a subagent, and never fails the CLI', async () => {
  const { hook, kickmux, write } = setUp();
  expect(await hook('PostToolUse', result, { KICKMUX_LAUNCH: 'x' })).toEqual([]);
  expect(await hook('PostToolUse', { ...result, agent_id: 'sub' })).toEqual([]);
  write('kickmux.yaml', 'lesons: {}');
  for (const [input, cause] of [
    ['null', 'JSON payload'],
    ['{"hook_event_name":"Stop","session_id":"one"}', 'kickmux.yaml:1'],
  ]) {
    const expected = { code: 0, stdout: '{}\n', stderr: expect.stringContaining(cause) };
    expect(await kickmux(['lesson', 'hook'], { input })).toEqual(expected);
  }
});

test("finds gptme's hook in a CLI's settings, but not a mere mention of it", () => {
  const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: 'python3 hooks/match-lessons.py' }] }] };
  const project = scratch({
    '.claude/settings.json': JSON.stringify({ hooks }, null, 2),
    '.claude/settings.local.json': JSON.stringify({ permissions: { allow: ['Bash(match-lessons.py)'] } }),
  });
  expect(doublingHooks(project.root, project.env)).toEqual([project.path('.claude/settings.json')]);
});
