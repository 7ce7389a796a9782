import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { errorMessage, UserError } from '../../common/errors.ts';
import { worktreeFolder } from '../../common/project-state.ts';
import { expandHome } from '../../config/command-line.ts';
import type { AgentConfig } from '../../config/schema.ts';
import type { Workplace, Worktree } from '../../core/agent/state.ts';
import { git, gitNow, tryGit } from '../../workspace/git.ts';
import type { AgentRunner } from './runner.ts';

/** Git fails when it lists worktrees while another is half made, so changes to them take turns. */
let turn: Promise<unknown> = Promise.resolve();

function inTurn(change: () => Promise<void>): Promise<void> {
  const result = turn.then(change);
  turn = result.catch(() => {});
  return result;
}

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

/** Makes the agent's worktree, unless an earlier run has left it. A branch that was left is taken up where it stands. */
export function openWorktree({ state: { worktree }, record }: AgentRunner): Promise<void> {
  if (!worktree || existsSync(join(worktree.folder, '.git'))) return Promise.resolve();
  const { origin, folder, branch } = worktree;
  return inTurn(async () => {
    if (!(await tryGit(origin, 'rev-parse', '--verify', 'HEAD')))
      throw new UserError(`worktree: true needs a git repository with a commit in ${origin}`);
    // Git still lists a worktree whose folder was deleted by hand.
    if (!existsSync(folder)) await tryGit(origin, 'worktree', 'remove', folder);
    const exists = await tryGit(origin, 'rev-parse', '--verify', `refs/heads/${branch}`);
    await git(origin, 'worktree', 'add', '--quiet', ...(exists ? [folder, branch] : ['-b', branch, folder]));
    record('worktree.added', { reason: `${folder} on ${branch}`, folder, branch });
  });
}

/** Removes the agent's worktree and branch, but only if they hold nothing that the original lacks. */
export function closeWorktree({ state: { worktree }, record }: AgentRunner): Promise<void> {
  if (!worktree || !existsSync(join(worktree.folder, '.git'))) return Promise.resolve();
  const { origin, folder, branch } = worktree;
  return inTurn(async () => {
    try {
      await refuseToLoseWork(worktree);
      await git(origin, 'worktree', 'remove', folder);
      await tryGit(origin, 'branch', '--delete', branch);
      record('worktree.removed', { reason: `${branch} holds nothing new`, folder, branch });
    } catch (error) {
      record('worktree.kept', { reason: `${folder}: ${errorMessage(error)}`, folder, branch });
    }
  });
}

async function refuseToLoseWork({ origin, folder, branch }: Worktree): Promise<void> {
  // Ignored files count: git would delete them unasked, and they may be a night's results.
  if (await git(folder, 'status', '--porcelain', '--ignored', '--untracked-files=normal', '--ignore-submodules=none'))
    throw new UserError('it has files that are not committed');
  const head = (await git(folder, 'rev-parse', 'HEAD')).trim();
  if (await git(origin, 'rev-list', '--max-count=1', head, branch, '--not', 'HEAD', '--'))
    throw new UserError(`${branch} has commits that are not merged`);
}
