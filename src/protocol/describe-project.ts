import { homedir } from 'node:os';
import { plural } from '../common/text.ts';
import type { RunningProject } from './projects.ts';

export function projectName({ root, run }: RunningProject): string {
  const folder = root.startsWith(`${homedir()}/`) ? `~${root.slice(homedir().length)}` : root;
  return run ? `${folder} (run ${run})` : folder;
}

export function projectFacts({ agents, working, unseen, cost }: RunningProject): string {
  return [
    plural(agents, 'agent'),
    working > 0 && `${working} working`,
    unseen.length > 0 && `${unseen.length} unseen`,
    cost && `$${cost.toFixed(2)}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

export function projectNeeds({ needsYou }: RunningProject): string[] {
  return needsYou.map(({ agent, reason }) => (agent ? `${agent}: ${reason}` : reason));
}
