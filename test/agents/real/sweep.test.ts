import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { realProject } from '../rig/real-project.ts';
import type { AnyCli } from '../rig/recipes.ts';
import { SETTINGS, type Setting } from '../sweep/settings.ts';

// CI runs a sample. `npm run sweep` runs every setting, and `npm run sweep -- -t codex` those of one CLI.

const SECOND_MESSAGE = 'Now the second part:\nreturn a Vec<u8>.';
const cases = Object.entries(SETTINGS)
  .flatMap(([cli, settings]) => settings.map((setting) => [cli as AnyCli, setting.name, setting] as const))
  .filter(([, , { sample }]) => sample || process.env.KICKMUX_TEST_SWEEP);

async function setUp(cli: AnyCli, setting: Setting) {
  // Codex's review of the hooks is a dialog, which `doctor` has a test of its own for.
  const args = [...(setting.args ?? []), ...(cli === 'codex' ? ['--dangerously-bypass-hook-trust'] : [])];
  const project = await realProject(cli, { ...setting, args, agent: { prompt: 'Begin.', ...setting.agent } });
  const config = parse(project.read('kickmux.yaml'));
  config.agents.main.command = setting.launcher?.(project.command) ?? project.command;
  project.write('kickmux.yaml', stringify(config));
  const commit = '-c user.name=test -c user.email=test@example.com commit --quiet --allow-empty -m start';
  execFileSync('git', commit.split(' '), { cwd: project.root, env: project.env });
  return project;
}

test.each(cases)('%s with %s: messages arrive, or `doctor` names the cause', async (cli, _, setting) => {
  const project = await setUp(cli, setting);
  const { stdout: report, code } = await project.kickmux(['doctor', '--live']);
  expect(project.api.requests).toEqual([]);
  if (setting.cause) return expect(report).toMatch(setting.cause);
  expect(code, report).toBe(0);
  expect(report).toContain('live: it reaches its prompt');

  project.api.on(/Vec<u8>/, [{ shell: 'kickmux done' }]);
  await project.up();
  await project.event('message.delivered', { kind: 'prompt' });
  await project.state('idle');
  await project.ok('send', 'main', SECOND_MESSAGE);
  await project.event('agent.done');
  expect([project.api.timesHeard('Begin.'), project.api.timesHeard(SECOND_MESSAGE)]).toEqual([1, 1]);
});

test('`doctor --live` asks no model even if the command holds a first prompt', async () => {
  const project = await realProject('claude', { args: ['Say hello.'] });
  expect((await project.kickmux(['doctor', '--live'])).stdout).toContain('live: ');
  expect(project.api.requests).toEqual([]);
});
