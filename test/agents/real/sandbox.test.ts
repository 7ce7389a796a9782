import { describe, expect, test } from 'vitest';
import { realProject } from '../rig/real-project.ts';
import { CHOSEN_CLIS } from '../rig/recipes.ts';
import { LEARN, SKILL_FILES, TACTIC, VERIFY } from '../rig/samples.ts';

// Each CLI is in its careful mode here: Claude Code in manual mode, Codex in workspace-write, Gemini CLI by default.

describe.each(CHOSEN_CLIS)('%s', (cli) => {
  test('runs every agent-side command and writes the handoff file with no permission prompt', async () => {
    const project = await realProject(cli, {
      files: SKILL_FILES,
      agent: { prompt: 'Use your tools.', automode: true, skills: ['lean'], tabs: ['echo'], peers: ['main'] },
      config: { tabs: { echo: { command: 'cat' } } },
    });
    const { api } = project;
    api.plan.push(
      { shell: 'kickmux ask "Is it a prime?"' },
      { shell: 'kickmux nudge main "Mind the gap."' },
      { shell: VERIFY },
      { shell: LEARN },
      { write: { path: project.path('.kickmux/handoff/main.md'), content: 'automode: yes\n\nLeft as a file.\n' } },
    );
    api.on(/Handoff from.*Left as a file/s, [{ shell: "kickmux handoff - <<'EOF'\n# Next\nLeft by command.\nEOF" }]);
    api.on(/Handoff from.*Left by command/s, [{ shell: 'kickmux done "All used."' }]);
    await project.upWithHooks();
    await project.event('agent.done');

    const [opening] = api.requests;
    const prompts = project.events('agent.state', { state: 'blocked' });
    expect(prompts.filter(({ at }) => Date.parse(at) > (opening?.at ?? 0))).toEqual([]);
    expect(project.events('tab.answered')).toHaveLength(1);
    expect(api.timesHeard('Mind the gap.')).toBe(1);
    expect(project.events('skill.learned')).toMatchObject([{ title: TACTIC }]);
    expect(api.conversations()).toHaveLength(3);
  });

  test.each([
    'kickmux down',
    'kickmux done > ../written',
    "kickmux ask - <<'EOF' > ../written\nWhy?\nEOF",
    "kickmux ask - <<'EOF'\nWhy?\nEOF\nkickmux ask - > ../written <<'EOF'\nHow?\nEOF",
  ])('still asks before %j, which only looks like one of those', async (shell) => {
    const project = await realProject(cli, { agent: { prompt: 'Go on.' } });
    project.api.plan.push({ shell, escalate: true });
    await project.upWithHooks();
    await project.hears('Go on.');
    await project.state('blocked');
    await project.until('the dialog', async () => (await project.ok('capture')).includes(shell.slice(0, 12)));
    expect(() => project.read('../written')).toThrow();
  });
});

test("kickmux's rules make Gemini CLI ask nothing that it would not ask without them", async () => {
  const project = await realProject('gemini', { agent: { prompt: 'Go on.' }, args: ['--yolo'] });
  project.api.plan.push({ shell: 'kickmux done > /dev/null 2>&1' });
  await project.up();
  await project.event('agent.done');
});
