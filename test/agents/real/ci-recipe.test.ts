import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { BROKEN_BUILD, COMMIT_ALL, REPAIRED, shell, succeeds, WORKFLOW } from '../../support/examples.ts';
import { drive } from '../../support/project.ts';
import { CLI, scratch } from '../../support/scratch.ts';
import { PINNED } from '../rig/install.ts';
import { MockApi } from '../rig/mock-api.ts';

type Step = { name?: string; if?: string; run?: string; env?: Record<string, string> };
type Row = Record<'cli' | 'package' | 'secret' | 'command', string>;

const KEY = 'made-up-key-of-the-ci-recipe-0123456789';
/** These need the registry or a real runner. The rig has the CLIs already. */
const RUNNER_ONLY = ['Install', "Let Codex's sandbox start on Ubuntu"];

const workflow = parse(readFileSync(WORKFLOW, 'utf8'));
const matrix: Row[] = workflow.jobs.fix.strategy.matrix.include;
const steps: Step[] = workflow.jobs.fix.steps;

/** The scripts of one job of the matrix, with their expressions filled in. */
function scriptsOf(row: Row) {
  const fill = (text: string) =>
    text.replace(/\$\{\{ secrets\[matrix\.secret] }}/, KEY).replace(/\$\{\{ matrix\.(\w+) }}/g, (_, name) => row[name]);
  return steps
    .filter((step) => step.run && !RUNNER_ONLY.includes(step.name ?? ''))
    .filter((step) => [undefined, 'always()', `matrix.cli == '${row.cli}'`].includes(step.if))
    .map(({ run = '', env = {} }) => ({ run: fill(run), env: JSON.parse(fill(JSON.stringify(env))) }));
}

/** A checkout whose build fails, an empty home, and the variables that a runner sets. */
async function runner() {
  if (!process.env.KICKMUX_TEST_ISOLATED) throw new Error('real CLIs run only in isolation: use npm run test:agents');
  const project = drive(scratch(BROKEN_BUILD));
  const api = await MockApi.start();
  const temp = join(project.base, 'runner');
  mkdirSync(temp);
  project.write('../bin/kickmux', `#!/bin/sh\nexec node ${CLI} "$@"\n`, 0o755);
  project.write('../variables', '');
  delete project.env.TERM;
  Object.assign(project.env, workflow.env, {
    PATH: `${join(project.base, 'bin')}:${project.env.PATH}`,
    CI: 'true',
    GITHUB_ACTIONS: 'true',
    GITHUB_SHA: (await succeeds(`${COMMIT_ALL} && git rev-parse HEAD`, project)).trim(),
    GITHUB_WORKSPACE: project.root,
    GITHUB_ENV: join(project.base, 'variables'),
    GITHUB_STEP_SUMMARY: join(project.base, 'summary'),
    RUNNER_TEMP: temp,
    ANTHROPIC_BASE_URL: api.url,
    OPENAI_BASE_URL: `${api.url}/v1`,
    GOOGLE_GEMINI_BASE_URL: api.url,
  });
  return { ...project, api };
}

test('the recipe installs the versions that the rig tests', () => {
  expect(matrix).toHaveLength(3);
  for (const row of matrix) expect(Object.entries(PINNED).map((pin) => pin.join('@'))).toContain(row.package);
});

test.each(matrix)('the recipe takes $cli from an empty home to a fixed build, with no key pressed', async (row) => {
  const project = await runner();
  project.api.plan.push(
    { shell: 'npm test' },
    { write: { path: project.path('sum.js'), content: REPAIRED } },
    { shell: 'kickmux done "It subtracted."' },
  );
  for (const { run, env } of scriptsOf(row)) {
    const exported = parseEnv(project.read('../variables'));
    await succeeds(run.replace('--timeout 50m', '--timeout 2m'), {
      root: project.root,
      env: { ...project.env, ...exported, ...env },
    });
  }

  expect(project.api.timesHeard(workflow.env.TASK)).toBe(1);
  expect(project.api.requests[1]?.fresh).toContain('two and two');
  expect(project.events('agent.done')).toMatchObject([{ reason: 'checked: It subtracted.' }]);
  expect(project.events('agent.state', { state: 'blocked' })).toEqual([]);
  expect(project.read('../runner/results/fix.patch').match(/^[-+]m.*|^diff.*/gm)).toEqual([
    'diff --git a/sum.js b/sum.js',
    `-${BROKEN_BUILD['sum.js'].trim()}`,
    `+${REPAIRED.trim()}`,
  ]);
  expect(project.read('../runner/results/journal.jsonl')).toContain('"type":"check.passed"');
  expect(project.read('../summary')).toContain('It subtracted.');
  const filesWithKey = await shell(`grep -rl --devices=skip ${KEY} ${project.base}`, project);
  expect(filesWithKey).toEqual({ code: 1, output: '' });
});
