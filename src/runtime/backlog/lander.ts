import { errorMessage } from '../../common/errors.ts';
import type { BacklogEffect, BacklogEvent } from '../../core/backlog/messages.ts';
import type { BacklogSnapshot, CheckResult, LandingCandidate, TaskSetback } from '../../core/backlog/state.ts';
import { endProcesses } from '../../platform/process-tree.ts';
import type { ShellResult } from '../../platform/shell-command.ts';
import type { Recorder } from '../../protocol/events.ts';
import { advance, mergeOnto, type Obstacle } from '../../workspace/landing.ts';
import { discardWorktree, SetupFailure } from '../../workspace/worktree.ts';
import { fileList } from './prompts.ts';
import type { Site } from './site.ts';

export type LandingEffect = BacklogEffect & { do: 'merge' | 'check' | 'advance' };

export const isLandingEffect = (effect: BacklogEffect): effect is LandingEffect =>
  effect.do === 'merge' || effect.do === 'check' || effect.do === 'advance';

/** Performs one step of the landing queue. Work that lands is added to `landed`. */
export async function performLanding(
  site: Site,
  effect: LandingEffect,
  { landed, record }: { landed: Set<string>; record: Recorder },
): Promise<BacklogEvent> {
  try {
    if (effect.do === 'merge') return await merge(site, effect.candidates);
    if (effect.do === 'check') {
      const { snapshot, tasks } = effect;
      const what = tasks.join(', ') || `${site.target.branch} by itself`;
      record('backlog.checking', { reason: what, tasks, ...snapshot });
      const result = await check(site, snapshot);
      const passed = result === 'passed';
      const outcome = passed ? 'passed' : `failed: it ${result.failure}`;
      if (!site.options.signal.aborted)
        record('backlog.checked', { reason: `${what} ${outcome}`, tasks, passed, ...snapshot });
      return { type: 'checked', tree: snapshot.tree, result };
    }
    const { tip, result, candidates } = effect.merge;
    if (await advance(site.target, tip.commit, result.commit)) for (const { task } of candidates) landed.add(task.key);
    return { type: 'moved' };
  } catch (error) {
    return { type: 'cannotLand', reason: `nothing can land: ${errorMessage(error)}` };
  }
}

async function merge(site: Site, candidates: LandingCandidate[]): Promise<BacklogEvent> {
  const { tip, result, count, obstacle } = await mergeOnto(site.target, candidates, site.protectedPaths());
  const [oldest] = candidates;
  // An obstacle further back may come from the work ahead of it, which has yet to pass.
  if (count === 0 && oldest && obstacle)
    return { type: 'rejected', candidate: oldest, setback: setbackOf(obstacle, site.target.branch) };
  return { type: 'merged', merge: { tip, result, candidates: candidates.slice(0, count) } };
}

function setbackOf(obstacle: Obstacle, branch: string): TaskSetback {
  if ('unmergeable' in obstacle)
    return { reason: obstacle.unmergeable, details: `Your branch cannot be merged: ${obstacle.unmergeable}.` };
  if ('conflicts' in obstacle) {
    const files = fileList(obstacle.conflicts);
    return {
      reason: `it conflicts with ${branch} in ${files}`,
      details: `Your work has a merge conflict with what has landed meanwhile, in ${files}.`,
    };
  }
  const files = fileList(obstacle.protectedFiles);
  return {
    reason: `it changes what is protected: ${files}`,
    details: `Your work changes or deletes protected files: ${files}. Put them back as they are on ${branch}, and do the task without changing them.`,
  };
}

/** In a new worktree each time, so that nothing an earlier check or an agent left behind can make it pass. */
async function check(site: Site, { commit }: BacklogSnapshot): Promise<CheckResult> {
  const scratch = site.worktree(`landing.${site.options.marker}`, undefined);
  await endProcesses({ marker: site.markerOf(scratch) });
  await discardWorktree(scratch);
  try {
    await site.open(scratch, commit);
    return resultOf(await site.run(site.options.rules.check, scratch));
  } catch (error) {
    // A task can break the setup, or point a submodule at a commit that nobody has.
    const { failure, tail } =
      error instanceof SetupFailure ? error.result : { failure: 'failed', tail: errorMessage(error) };
    return { failure: `could not start, because its setup ${failure}`, tail, cannotRun: true };
  } finally {
    await discardWorktree(scratch);
  }
}

function resultOf({ failure, tail }: ShellResult): CheckResult {
  if (!failure) return 'passed';
  // For a missing script dash exits with 2, where other shells exit with 127.
  return {
    failure,
    tail,
    cannotRun: /^could not start|code 12[67]$/.test(failure) || /^(?:da)?sh: 0: can(?:not|'t) open/im.test(tail),
  };
}
