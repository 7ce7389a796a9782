import { existsSync } from 'node:fs';
import { conversationText, searchConversation, type TranscriptFile } from '../clis/conversation-text.ts';
import { adapterOf, transcriptOf } from '../clis/launch.ts';
import { SECOND } from '../common/duration.ts';
import type { Agent } from '../core/agent/state.ts';
import type { Comparison } from '../protocol/inspection.ts';
import type { Peer, Result } from '../protocol/peer.ts';
import { diffstatOf, emptyTree, gitLine, unmergedIn, worktreeComparison } from '../workspace/changes.ts';
import { agentEnvironment } from './agent/launch.ts';
import type { AgentRunner } from './agent/runner.ts';
import type { Services } from './services.ts';

/** Agents that share a folder share one count, if they are asked about this soon after each other. */
const SHARED_FOR = SECOND / 2;

interface Client {
  /** The agent that the client means. */
  named(agent: string | undefined): AgentRunner;
  /** Refuses a client in an agent's pane. */
  asPerson(what: string): void;
}

/** Answers what an agent has changed and said. */
export function serveInspection(services: Services, peer: Peer, { named, asPerson }: Client): void {
  let latest: { key: string; at: number; diffstat: Result<'diffstat'> } | undefined;

  peer.handle('comparison', async ({ agent }) => {
    const { state } = named(agent);
    return { agent: state.name, ...(await comparisonOf(services, state)) };
  });
  peer.handle('diffstat', async ({ agent }) => {
    const { state } = named(agent);
    const key = `${state.cwd}\0${state.startCommit}`;
    if (latest?.key === key && performance.now() - latest.at < SHARED_FOR) return latest.diffstat;
    const [counts, branch = null] = await Promise.all([
      comparisonOf(services, state)
        .then(diffstatOf)
        .catch(() => undefined),
      gitLine(state.cwd, 'symbolic-ref', '--short', 'HEAD'),
    ]);
    latest = { key, at: performance.now(), diffstat: counts ? { ...counts, branch } : null };
    return latest.diffstat;
  });
  peer.handle('unmerged', ({ agent }) => {
    const { worktree } = named(agent).state;
    return worktree && existsSync(worktree.folder) ? unmergedIn(worktree, services.saved.config.tasks?.branch) : null;
  });
  peer.handle('searchConversation', async ({ agent, text, skip }) => {
    // A transcript holds whole files and outputs, which another agent may not be allowed to read.
    asPerson('searching a conversation');
    const file = transcriptFile(named(agent));
    return (file && (await searchConversation(file, text, skip))) ?? null;
  });
}

/** What stands in for the scrollback of a CLI that uses the alternate screen. */
export async function textAboveScreen(runner: AgentRunner): Promise<string> {
  const file = runner.launch?.session.terminal.onAlternateScreen ? transcriptFile(runner) : undefined;
  return file ? `${await conversationText(file)}\n\n` : '';
}

async function comparisonOf({ saved }: Services, { cwd, worktree, startCommit }: Agent): Promise<Comparison> {
  if (worktree) return worktreeComparison(worktree.folder, worktree.origin, saved.config.tasks?.branch);
  // An earlier release saved no start.
  const base = startCommit ?? (await gitLine(cwd, 'rev-parse', '--verify', 'HEAD'));
  return { cwd, base: base || (await emptyTree(cwd)) };
}

function transcriptFile(runner: AgentRunner): TranscriptFile | undefined {
  const { profile, context, cwd } = runner.state;
  const adapter = adapterOf(profile);
  const place = { cwd, env: agentEnvironment(runner) };
  const path = adapter && context.conversation && transcriptOf(context.conversation, adapter, place);
  return path ? { path, readRow: adapter.rowReader(place) } : undefined;
}
