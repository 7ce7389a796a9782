import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/common/find-program.ts';
import { isAlive } from '../../src/common/is-alive.ts';
import { standInProject } from '../support/agents.ts';
import { EXAMPLES, exampleProject, runs, shell, succeeds, WORKFLOW } from '../support/examples.ts';
import { modelApi } from '../support/model-api.ts';
import { CLI, REPO } from '../support/scratch.ts';

const PROOF = `import Statement
theorem goal : Goal := by
  intro n
  induction n with
  | zero => rfl
  | succ n ih => simp only [sumTo]; grind
`;

async function leanProject(...rules: ReturnType<typeof runs>[]) {
  const lake = findProgram('lake', REPO, process.env.PATH);
  if (!lake) throw new Error('this test needs Lean 4: put lake on PATH');
  const project = await exampleProject('lean', { prover: rules });
  project.env.PATH += `:${dirname(lake)}`;
  return project;
}

test('the GitHub Actions recipe and the macOS workflow pass actionlint', async () => {
  const { code, output } = await shell(`actionlint "${WORKFLOW}" .github/workflows/macos.yml`, {
    root: REPO,
    env: { PATH: `${process.env.PATH}` },
  });
  expect({ code, output }).toEqual({ code: 0, output: '' });
});

test.each([
  ['sorry', 'theorem goal : Goal := by sorry', 'sorryAx'],
  [
    'a silenced sorry',
    'set_option warn.sorry false\ntheorem a : Goal := by admit\ntheorem goal : Goal := a',
    'sorryAx',
  ],
  ['a new axiom', 'axiom granted : Goal\ntheorem goal : Goal := granted', 'granted'],
  ['another statement', 'theorem goal : True := trivial', 'mismatch'],
])('%s passes `lake build`, and fails Check.lean', async (_, proof, complaint) => {
  const project = await leanProject();
  project.write('Proofs.lean', `import Statement\n${proof}\n`);
  await succeeds('lake build', project);
  expect(await shell('lake env lean Check.lean', project)).toEqual({
    code: 1,
    output: expect.stringContaining(complaint),
  });
});

test('the prover asks its three tabs, is sent back for a sorry, and is done with a proof', {
  timeout: 300_000,
}, async () => {
  const questions = ['gpt', 'codex', 'gemini'].map((tab) => `kickmux ask --tab ${tab} "Which variable?"`);
  const answered = 'until [ "$(ls .kickmux/answers | wc -l)" -eq 3 ]; do sleep 0.1; done';
  const project = await leanProject(
    runs('Prove `goal`', ...questions, answered, 'kickmux done "It builds."'),
    runs('sorryAx', 'cp ../proof Proofs.lean', 'kickmux done "By induction."'),
  );
  project.write('../proof', PROOF);
  for (const cli of ['codex', 'gemini']) project.program(cli, 'cat >/dev/null; echo Induct on n.');
  Object.assign(project.env, { OPENAI_BASE_URL: (await modelApi()).baseUrl, OPENAI_API_KEY: 'made-up-key' });

  await project.ok('run', '--timeout', '4m');
  expect(project.events('tab.answered')).toHaveLength(3);
  expect(project.events('check.failed')).toHaveLength(1);
  expect(project.events('agent.done')).toMatchObject([{ reason: 'checked: By induction.' }]);
});

test('the systemd unit is valid, and its start after a stop resumes the conversation', async () => {
  const project = standInProject({ main: { prompt: 'TASK' } });
  const unit = join(EXAMPLES, 'systemd/kickmux@.service');
  const verify = await shell(`XDG_RUNTIME_DIR=${project.base} systemd-analyze --user verify "${unit}"`, project);
  expect(verify).toEqual({ code: 0, output: '' });

  project.write('../home/.profile', `PATH=${project.base}/bin:${project.env.PATH}`);
  project.write('../bin/kickmux', `#!/bin/sh\nexec node "${CLI}" "$@"`, 0o755);
  const start = /^ExecStart=(.*)/m.exec(readFileSync(unit, 'utf8'))?.[1] ?? '';
  await succeeds(start, project);
  await project.hears('TASK');
  const { server, host, agents } = await project.status();
  const keeper = Number(await succeeds(`ps -o ppid= -p ${host.pid}`, project));
  for (const pid of [keeper, host.pid, server.pid, Number(agents[0]?.pid)]) process.kill(pid, 'SIGTERM');
  await project.until('the server to end', () => !isAlive(host.pid));
  expect(await succeeds(start, project)).toBe('resumed main\n');
  await project.event('agent.revived', { resumed: true });
});
