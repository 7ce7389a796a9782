// From starting `kickmux answer --allow` in a shell to the dialog having left the screen, with each real CLI.
import { setTimeout as sleep } from 'node:timers/promises';
import { max, median } from 'simple-statistics';
import { realProject } from '../agents/rig/real-project.ts';
import { ALL_CLIS, type AnyCli } from '../agents/rig/recipes.ts';
import { cleanUp } from '../support/cleanup.ts';
import { header, row } from './table.ts';

const ANSWERS = 10;
const TARGET = 300;

async function answerToClose(cli: AnyCli) {
  const project = await realProject(cli);
  await project.upWithHooks();
  const times = [];
  for (let round = 1; round <= ANSWERS; round++) {
    await project.state('idle');
    project.api.plan.push({ shell: `touch made-${round}`, escalate: true });
    await project.ok('send', 'main', 'Go on.');
    await project.event('dialog.opened', { summary: new RegExp(`made-${round}\\b`) });
    // As long as a person takes to read it.
    await sleep(1500);
    await project.ok('inbox');
    const began = Date.now();
    await project.ok('answer', 'main', '--allow');
    const closed = await project.until('the dialog to close', () =>
      project.events('agent.state').find(({ at, state }) => Date.parse(at) >= began && state !== 'blocked'),
    );
    times.push(Date.parse(closed?.at ?? '') - began);
  }
  return times;
}

header('CLI', 'median', 'slowest', 'target');
for (const cli of ALL_CLIS) {
  const times = await answerToClose(cli).finally(cleanUp);
  row(
    cli,
    `${median(times).toFixed(0)} ms`,
    `${max(times)} ms`,
    `${TARGET} ms: ${max(times) <= TARGET ? 'met' : '**missed**'}`,
  );
}
