import { UsageError } from '../../common/errors.ts';
import type { BacklogEvent } from '../../core/backlog/messages.ts';
import { taskStatuses } from '../../core/backlog/standing.ts';
import { EMPTY_BACKLOG, type LandingCandidate, NO_AGENTS } from '../../core/backlog/state.ts';
import { stepBacklog } from '../../core/backlog/step.ts';
import type { Recorder } from '../../protocol/events.ts';
import { backlogStatus, type Outcome, outcomeOf } from '../../tasks/summary.ts';
import type { Task } from '../../tasks/task.ts';
import { isAncestor, prepareBranch, snapshotOf, type Target } from '../../workspace/landing.ts';
import { hasWorkToTake, markedTasks } from '../../workspace/landing-marks.ts';
import { isLandingEffect, performLanding } from './lander.ts';
import { Site, type SiteOptions } from './site.ts';

/** Takes branches that were made elsewhere through the same queue. With no author at hand, a setback is final. */
export async function landBranches(branches: string[], record: Recorder, options: SiteOptions): Promise<Outcome> {
  const site = new Site(options);
  const { origin, branch } = site.target;
  const candidates = await Promise.all(branches.map((name) => candidateOf(origin, name)));
  const warning = await prepareBranch(site.target);
  if (warning) record('backlog.warning', { reason: warning });
  const landed = new Set<string>();
  const fresh = await unlanded(site.target, candidates);
  for (const { task } of candidates) if (!fresh.some((other) => other.task.key === task.key)) landed.add(task.key);

  const tasks = candidates.map(
    ({ task }): Task => ({ ...task, text: () => '', state: 'open', needs: [], priority: 0 }),
  );
  let backlog = EMPTY_BACKLOG;
  const events: BacklogEvent[] = [{ type: 'submitted', candidates: fresh }];
  for (const event of events) {
    options.signal.throwIfAborted();
    const { state, effects } = stepBacklog(backlog, event, { ...NO_AGENTS, now: Date.now(), tasks, landed });
    backlog = state;
    for (const effect of effects) {
      if (isLandingEffect(effect)) events.push(await performLanding(site, effect, { landed, record }));
      else if (effect.do === 'record')
        record(effect.type, {
          ...effect.details,
          branch: effect.type === 'task.landed' ? branch : effect.details.task,
        });
    }
  }
  const statuses = taskStatuses(backlog, { tasks, landed }).map((task) => ({ ...task, branch: task.id }));
  const hasWork = await hasWorkToTake(origin, branch);
  return outcomeOf(statuses, backlogStatus({ file: '', branch }, backlog, statuses, hasWork));
}

async function candidateOf(cwd: string, name: string): Promise<LandingCandidate> {
  const { commit } = (!name.startsWith('-') && (await snapshotOf(cwd, name))) || {};
  if (!commit) throw new UsageError(`no branch or commit is named "${name}"`);
  const key = commit.slice(0, 12);
  return { task: { id: name, key, name: key, title: name }, commit };
}

/** Leaves out what is on the branch already, and a second go at tasks that are. */
async function unlanded({ origin, branch }: Target, candidates: LandingCandidate[]): Promise<LandingCandidate[]> {
  const tip = `refs/heads/${branch}`;
  const known = await markedTasks(origin, tip);
  const fresh: LandingCandidate[] = [];
  for (const candidate of candidates) {
    const marks = await markedTasks(origin, candidate.commit, `^${tip}`);
    const isRepeat =
      (marks.size > 0 && marks.isSubsetOf(known)) || fresh.some(({ commit }) => commit === candidate.commit);
    if (!isRepeat && !(await isAncestor(origin, candidate.commit, tip))) fresh.push(candidate);
  }
  return fresh;
}
