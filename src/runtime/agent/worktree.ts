import { resolve } from 'node:path';
import { worktreeFolder } from '../../common/project-state.ts';
import { expandHome } from '../../config/command-line.ts';
import type { AgentConfig } from '../../config/schema.ts';
import type { Workplace } from '../../core/agent/state.ts';
import { runShellCommand, type ShellResult } from '../../platform/shell-command.ts';
import { gitNow } from '../../workspace/git.ts';
import * as worktrees from '../../workspace/worktree.ts';
import { agentEnvironment } from './launch.ts';
import type { AgentRunner } from './runner.ts';

/** Where an agent works: its `cwd`, or the same place in a worktree of its own. */
export function workplace(root: string, slot: string, config: AgentConfig): Workplace {
  const origin = resolve(root, expandHome(config.cwd));
  if (!config.worktree) return { cwd: origin, worktree: undefined };
  const folder = worktreeFolder(root, slot);
  return {
    cwd: resolve(folder, gitNow(origin, 'rev-parse', '--show-prefix').replace(/\n$/, '')),
    worktree: { origin, folder, branch: `kickmux/${slot}` },
  };
}

/** Makes the agent's worktree whole, if it has one. `signal` ends a setup that is no longer waited for. */
export async function openWorktree(runner: AgentRunner, signal: AbortSignal): Promise<void> {
  const { worktree, config, cwd, launchId = '' } = runner.state;
  if (!worktree) return;
  const { folder, branch } = worktree;
  const { setup: command, done } = config;
  const redact = (text: string): string => runner.services.journal.redactor.redact(text);
  const options = { cwd, env: agentEnvironment(runner), marker: launchId, timeout: done.timeout, signal, redact };
  const setUp =
    command === undefined ? undefined : (): Promise<ShellResult> => runShellCommand({ command, ...options });
  if (await worktrees.openWorktree(worktree, { setUp }))
    runner.record('worktree.added', { reason: `${folder} on ${branch}`, folder, branch });
}

/** Removes the agent's worktree and branch, but only if they hold nothing that the original lacks. */
export async function closeWorktree({ state: { worktree }, record }: AgentRunner): Promise<void> {
  if (!worktree || !worktrees.isOpen(worktree)) return;
  const { folder, branch } = worktree;
  const kept = await worktrees.closeWorktree(worktree);
  if (kept) record('worktree.kept', { reason: `${folder}: ${kept}`, folder, branch });
  else record('worktree.removed', { reason: `${branch} holds nothing new`, folder, branch });
}
