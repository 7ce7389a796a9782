import { expect, test } from 'vitest';
import { realProject } from '../rig/real-project.ts';
import { ALL_CLIS } from '../rig/recipes.ts';

const numbers = Array.from({ length: 35 }, (_, index) => index % 10).join('\n');
const TEXT = `The check printed this before it failed, and nothing else:\n${numbers}${'\n'.repeat(25)}The end of it.`;

// Qwen Code's composer shows only its last ten rows, with no sign that there are more.
test.each(process.env.KICKMUX_TEST_ALL ? ALL_CLIS : (['qwen'] as const))(
  'a text of many short and blank lines reaches %s whole',
  async (cli) => {
    const project = await realProject(cli);
    await project.upWithHooks();
    await project.ok('send', '--wait', 'main', TEXT);
    await project.hears('The end of it.');
    expect(project.api.timesHeard(TEXT)).toBe(1);
  },
);
