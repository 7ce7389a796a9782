import { expect, test } from 'vitest';
import { realProject } from '../rig/real-project.ts';
import { ALL_CLIS, type AnyCli } from '../rig/recipes.ts';

const allOr = (cli: AnyCli) => (process.env.KICKMUX_TEST_ALL ? ALL_CLIS : [cli]);
const lines = (count: number, line: (index: number) => unknown) =>
  Array.from({ length: count }, (_, index) => line(index)).join('\n');

async function timesHeardAfterSending(cli: AnyCli, text: string, ending: string) {
  const project = await realProject(cli);
  await project.upWithHooks();
  await project.ok('send', '--wait', 'main', text);
  await project.hears(ending);
  return project.api.timesHeard(text);
}

// Qwen Code's composer shows only its last ten rows, with no sign that there are more.
test.each(allOr('qwen'))('a text of many short and blank lines reaches %s whole', async (cli) => {
  const text = `The check printed this before it failed:\n${lines(35, (n) => n % 10)}${'\n'.repeat(25)}The end of it.`;
  expect(await timesHeardAfterSending(cli, text, 'The end of it.')).toBe(1);
});

test.each(allOr('copilot'))('a long text whose last piece is short reaches %s whole', async (cli) => {
  const text = `${lines(30, (n) => `Look at line ${n}.`)}\nSee shot.png`;
  expect(await timesHeardAfterSending(cli, text, 'See shot.png')).toBe(1);
});

// Copilot CLI keeps a paste of over 20 KB in a file, and tells the model only its name.
test.each(allOr('copilot'))('a task of 45 KB reaches %s whole', async (cli) => {
  const prompt = `${lines(300, (n) => `Step ${n}: ${n % 2 ? '依存関係を確かめる'.repeat(8) : 'port this module '.repeat(4)}now.`)}\nThe end of it.`;
  const project = await realProject(cli, { agent: { prompt } });
  await project.upWithHooks();
  await project.hears('The end of it.');
  expect(project.api.timesHeard(prompt)).toBe(1);
  await project.event('message.delivered');
});
