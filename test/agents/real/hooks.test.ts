import { describe, expect, test } from 'vitest';
import { realProject } from '../rig/real-project.ts';
import { ALLOW_SHELL, CHOSEN_CLIS } from '../rig/recipes.ts';

// CI runs this file twice: as root, and with --unprivileged.

const RULE = 'Let the boiler cool before you open it.';
const LESSON = `---
match:
  keywords: ["boiler pressure critical"]
status: active
---

# Hot boilers

## Rule
${RULE}
`;

describe.each(CHOSEN_CLIS)('%s', (cli) => {
  test('a keyword in a tool result puts its lesson in the next request, once', async () => {
    const project = await realProject(cli, {
      files: { 'lessons/tools/boiler.md': LESSON, 'gauge.log': 'error: boiler pressure critical\n' },
      agent: { prompt: 'Read the gauge.' },
      settings: ALLOW_SHELL[cli],
    });
    project.api.plan.push({ shell: 'cat gauge.log' }, { shell: 'tail gauge.log' });
    await project.upWithHooks();
    await project.until('three requests', () => project.api.requests[2]);

    const holding = (text: string) => project.api.requests.map(({ fresh }) => fresh.includes(text));
    expect(holding('boiler pressure critical')).toEqual([false, true, true]);
    expect(holding(RULE)).toEqual([false, true, false]);
    expect(project.api.timesHeard(RULE)).toBe(1);
  });

  test('a nudge reaches the model in the middle of a turn, through a hook', async () => {
    const project = await realProject(cli, { agent: { prompt: 'Keep at it.' }, settings: ALLOW_SHELL[cli] });
    project.api.plan.push({ shell: 'echo step', after: project.event('message.queued', { kind: 'nudge' }) });
    await project.upWithHooks();
    await project.hears('Keep at it.');
    project.nudge('main', 'The tide has turned.');

    expect(await project.hears('The tide has turned.')).toBe(project.api.requests[1]);
    expect(await project.event('message.delivered', { kind: 'nudge' })).toMatchObject({ route: 'hook' });
  });
});
