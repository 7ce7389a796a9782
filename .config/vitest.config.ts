import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const project = (name: string, include: string[], exclude: string[] = []) => ({
  extends: true as const,
  test: { name, include, exclude },
});

/** These need no more than the default tests do, but would take `npm test` past five minutes on two cores. */
const LONG = [
  'test/e2e/{crash,demo,errors,records,saved-state,server,verdicts,worktree}.test.ts',
  'test/{agents/state,backlog/morning,delivery/typing,host/supervisor,inbox/answers,lessons/agents,tabs/agents}.test.ts',
];

export default defineConfig({
  root: fileURLToPath(new URL('..', import.meta.url)),
  test: {
    // For code that runs inside the test's own process. A scratch project has a home of its own.
    env: { XDG_STATE_HOME: join(tmpdir(), `kickmux-test-state-${process.getuid?.()}`) },
    testTimeout: 90_000,
    hookTimeout: 90_000,
    // Real terminals and CLIs on a shared machine. The report marks a test that needed another try.
    retry: process.env.CI ? 2 : 0,
    // Most tests wait on child processes, so they overlap well even on two cores.
    maxWorkers: 5,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    projects: [
      project('default', ['test/**/*.test.{ts,tsx}'], ['test/{agents/real,corpus,system}/**', ...LONG]),
      project('long', LONG),
      project('corpus', ['test/corpus/**/*.test.ts']),
      project('agents', ['test/agents/real/**/*.test.ts']),
      project('system', ['test/system/**/*.test.ts']),
    ],
  },
});
