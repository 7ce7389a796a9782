import { existsSync } from 'node:fs';
import { SECOND } from '../common/duration.ts';
import { Redactor } from '../store/redact.ts';
import { tryGit } from '../workspace/git.ts';
import type { AgentReport, Commit, Report } from './report.ts';

const MAX_COMMITS = 10_000;

/** Gives each agent the commits that were made in its folder while it was at work. */
export async function addCommits(report: Report): Promise<void> {
  const folders = new Map<string, AgentReport[]>();
  for (const agent of report.agents) {
    // A worktree is removed only once its commits are in the project's own.
    const folder = agent.cwd && existsSync(agent.cwd) ? agent.cwd : report.root;
    folders.set(folder, [...(folders.get(folder) ?? []), agent]);
  }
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
