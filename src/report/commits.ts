import { SECOND } from '../common/duration.ts';
import { Redactor } from '../store/redact.ts';
import { tryGit } from '../workspace/git.ts';
import type { AgentReport, Commit, Report } from './report.ts';

const MAX_COMMITS = 10_000;

/** Marks the commits that several agents may have made, and looks up those of agents for which none were recorded. */
export async function addCommits(report: Report): Promise<void> {
  const recorded = report.agents.flatMap(({ commits }) => commits);
  for (const same of Map.groupBy(recorded, ({ hash }) => hash).values())
    for (const commit of same) commit.shared = same.length > 1;

  const unrecorded = report.agents.filter(({ commitsRecorded }) => !commitsRecorded);
  const folders = Map.groupBy(unrecorded, ({ cwd }) => cwd ?? report.root);
  const redactor = new Redactor();
  redactor.learn(process.env);
  for (const [folder, agents] of folders) {
    for (const { at, hash, subject } of await commitsIn(folder, report.from)) {
      const makers = agents.filter((agent) => wasAtWork(agent, at));
      for (const { commits } of makers)
        commits.push({ at, hash, subject: redactor.redact(subject), shared: makers.length > 1 });
    }
  }
}

/** Oldest first. What was merged in from elsewhere is left out. */
async function commitsIn(folder: string, from: number): Promise<Omit<Commit, 'shared'>[]> {
  const range = [`--max-age=${Math.floor(from / SECOND)}`, `--max-count=${MAX_COMMITS}`, '--first-parent', '--reverse'];
  const listing = await tryGit(folder, 'rev-list', ...range, '--format=%ct %h %s', 'HEAD', '--');
  return [...(listing ?? '').matchAll(/^(\d+) (\w+) (.*)$/gm)].map(([, seconds, hash = '', subject = '']) => ({
    at: Number(seconds) * SECOND,
    hash,
    subject,
  }));
}

/** Git rounds times down to the second. */
function wasAtWork({ timeline }: AgentReport, at: number): boolean {
  let [low, high] = [0, timeline.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((timeline[middle]?.to ?? 0) < at) low = middle + 1;
    else high = middle;
  }
  for (let span = timeline[low]; span && span.from < at + SECOND; span = timeline[++low])
    if (span.phase === 'working' || span.phase === 'waiting') return true;
  return false;
}
