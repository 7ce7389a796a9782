// From a nudge file being renamed into the spool to the model request, with each real CLI at an idle prompt.
import { setTimeout as sleep } from 'node:timers/promises';
import { median, quantile } from 'simple-statistics';
import { realProject } from '../agents/rig/real-project.ts';
import { ALL_CLIS, type AnyCli } from '../agents/rig/recipes.ts';
import { cleanUp } from '../support/cleanup.ts';
import { header, row } from './table.ts';

const NUDGES = 30;
const TARGETS: Record<AnyCli, number> = {
  claude: 150,
  codex: 150,
  gemini: 450,
  opencode: 300,
  copilot: 300,
  qwen: 300,
};
const NUDGE = 'The build on the second machine has finished. Read its log, and go on with the next item on your list.';

async function nudgeToRequest(cli: AnyCli) {
  const project = await realProject(cli, { agent: { prompt: 'Wait for news.' } });
  await project.upWithHooks();
  await project.event('message.delivered');
  const times = [];
  for (let round = 0; round < NUDGES; round++) {
    await sleep(700);
    await project.state('idle');
    const began = Date.now();
    project.nudge('main', `${NUDGE} (${round})`);
    times.push((await project.hears(`(${round})`)).at - began);
  }
  return times;
}

header('CLI', 'median', '90th percentile', 'target for the median');
for (const cli of ALL_CLIS) {
  const times = await nudgeToRequest(cli).finally(cleanUp);
  const verdict = median(times) <= TARGETS[cli] ? 'met' : '**missed**';
  row(cli, `${median(times).toFixed(0)} ms`, `${quantile(times, 0.9).toFixed(0)} ms`, `${TARGETS[cli]} ms: ${verdict}`);
}
