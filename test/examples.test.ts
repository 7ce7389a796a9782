import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { acceptConfig } from '../src/runtime/accept-config.ts';
import { BROKEN_BUILD, EXAMPLES, exampleProject, REPAIRED, runs, succeeds } from './support/examples.ts';
import { scratch } from './support/scratch.ts';

const REPAIR = `printf %s '${REPAIRED}' > sum.js`;
const files = readdirSync(EXAMPLES, { recursive: true, encoding: 'utf8' }).map((file) => join(EXAMPLES, file));

test.each(['lean', 'review', 'fix-build'])('the %s example loads, and has a done check', (name) => {
  const root = join(EXAMPLES, name);
  const { specs } = acceptConfig(root, join(root, 'kickmux.yaml'));
  expect(specs[0]).toMatchObject({ profile: { name: 'claude' }, config: { done: { check: expect.any(String) } } });
});

test("the examples' skills pass a strict check", async () => {
  const skills = files.filter((file) => /\/skills\/.*\.md$/.test(file));
  expect(skills).toHaveLength(2);
  expect(await scratch().kickmux(['skill', 'check', '--strict', ...skills])).toMatchObject({ code: 0 });
});

test('the fixer is sent back when it empties the test, and done when it mends the code', async () => {
  const fixer = [
    runs('find out why it fails', ': > test/sum.js', 'kickmux done "Green."'),
    runs('diff --git a/test/sum.js', 'git checkout test', REPAIR, 'kickmux done "It subtracted."'),
  ];
  const project = await exampleProject('fix-build', { fixer }, BROKEN_BUILD);
  await project.ok('run', '--timeout', '80s');
  expect(project.events('check.failed')).toHaveLength(1);
  expect(project.events('agent.done')).toMatchObject([{ reason: 'checked: It subtracted.' }]);
});

test.each([false, true])(
  'the builder is done only once the reviewer has approved its last commit (worktree: %s)',
  async (worktree) => {
    const askForReview = 'git rev-parse HEAD > ~/hash; kickmux nudge reviewer "Please review $(cat ~/hash)"';
    const builder = [
      runs('Do what TASK.md says', REPAIR, 'git commit -am Add', 'kickmux done "Unreviewed."'),
      runs('has not approved HEAD', askForReview),
      runs('Say why in a comment', 'echo "// Sums add." >> sum.js', 'git commit -am Explain', askForReview),
      runs('reviewer: Approved', 'kickmux done "Reviewed."'),
    ];
    const reviewer = [
      runs('Please review [\\da-f]{40}', 'kickmux nudge builder "Say why in a comment"'),
      runs('Please review [\\da-f]{40}', 'cat ~/hash > .kickmux/approved', 'kickmux nudge builder Approved'),
    ];
    const project = await exampleProject('review', { builder, reviewer }, { ...BROKEN_BUILD, 'TASK.md': 'Add.' });
    project.write(
      'kickmux.yaml',
      project.read('kickmux.yaml').replace('automode: true', `$&\n    worktree: ${worktree}`),
    );
    await succeeds('git commit -qam Config', project);
    await project.up();
    expect(await project.event('agent.done')).toMatchObject({ agent: 'builder', reason: 'checked: Reviewed.' });
    expect(project.events('check.failed')).toHaveLength(1);
    expect(project.events('message.queued', { agent: 'reviewer', kind: 'nudge' })).toHaveLength(2);
  },
);
