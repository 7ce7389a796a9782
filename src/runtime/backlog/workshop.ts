import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { errorMessage } from '../../common/errors.ts';
import type { BacklogEffect, BacklogEvent } from '../../core/backlog/messages.ts';
import { branchOf, type CrewMember, reviewerOf, type TaskLabel } from '../../core/backlog/state.ts';
import { endProcesses } from '../../platform/process-tree.ts';
import type { Recorder } from '../../protocol/events.ts';
import { type Task, withoutTicks } from '../../tasks/task.ts';
import { git } from '../../workspace/git.ts';
import { catchUp, sealWork, undoIfIdle, unresolvedIn } from '../../workspace/landing-seal.ts';
import { closeWorktree, discardWorktree, isOpen, type Worktree } from '../../workspace/worktree.ts';
import { editedSubmodule, nestedRepositories } from '../../workspace/worktree-extras.ts';
import { isSetUp, leftBySetup } from '../../workspace/worktree-setup.ts';
import type { BacklogPlan, Role } from './plan.ts';
import { type Briefing, fileList, returnNotice, reviewerPrompt, workerPrompt } from './prompts.ts';
import type { Site } from './site.ts';

export interface Hire {
  role: Role;
  name: string;
  /** The task's id. */
  task: string;
  cwd: string;
  prompt: string;
}

/** The backlog's agents. */
export interface Crew {
  members(): Map<string, CrewMember>;
  /** Throws if the agent cannot start. */
  hire(hire: Hire): Promise<void>;
  /** Gives false if the agent is no longer there to hear it. */
  sendBack(name: string, text: string): boolean;
  dismiss(name: string, reason: string): Promise<void>;
}

export type TaskEffect = BacklogEffect & { do: 'start' | 'seal' | 'review' | 'endReview' | 'close' };
type Effect<Name> = BacklogEffect & { do: Name };

/** Performs what concerns one task: its worktrees and its agents. */
export class Workshop {
  private readonly site: Site;
  private readonly plan: BacklogPlan;
  private readonly crew: Crew;
  private readonly record: Recorder;

  constructor(site: Site, plan: BacklogPlan, crew: Crew, record: Recorder) {
    this.site = site;
    this.plan = plan;
    this.crew = crew;
    this.record = record;
  }

  async perform(effect: TaskEffect): Promise<BacklogEvent> {
    const { name } = effect.task;
    try {
      if (effect.do === 'seal') return await this.seal(effect.task);
      if (effect.do === 'start') await this.start(effect);
      else if (effect.do === 'review') await this.review(effect);
      else if (effect.do === 'close') await this.close(effect);
      else await this.endReview(effect.task);
    } catch (error) {
      const reason = errorMessage(error);
      if (effect.do === 'seal') return { type: 'stuck', name, reason: `its work cannot be committed: ${reason}` };
      if (effect.do === 'start' || effect.do === 'review') return { type: 'cannotStart', name, reason };
      this.record('backlog.warning', { reason: `${effect.task.id}: ${reason}` });
    }
    return effect.do === 'endReview'
      ? { type: 'looked' }
      : { type: effect.do === 'close' ? 'closed' : 'started', name };
  }

  private worktreeOf(task: TaskLabel): Worktree & { branch: string } {
    return this.site.worktree(task.name, branchOf(task));
  }

  private get tip(): string {
    return `refs/heads/${this.site.target.branch}`;
  }

  private async open(role: Role, worktree: Worktree, start: string): Promise<void> {
    await endProcesses({ marker: this.site.markerOf(worktree) });
    await this.site.open(worktree, start, this.plan[role]?.config.setup);
  }

  private hire(
    role: Role,
    name: string,
    task: Task,
    worktree: Worktree,
    write: (briefing: Briefing) => string,
  ): Promise<void> {
    const { root, rules, signal } = this.site.options;
    signal.throwIfAborted();
    const { cwd = '.', prompt: standing } = this.plan[role]?.config ?? {};
    const project = this.site.projectIn(worktree);
    const path = resolve(root, this.plan.file);
    const inProject = relative(root, path);
    const file = !inProject.startsWith('..') && existsSync(join(project, inProject)) ? inProject : path;
    const prompt = write({ standing, task, file, rules });
    return this.crew.hire({
      role,
      name,
      task: task.id,
      cwd: join(project, relative(root, resolve(root, cwd))),
      prompt,
    });
  }

  private async start({ task, setback, note }: Effect<'start'>): Promise<void> {
    const { name } = task;
    const { branch } = this.site.target;
    const worktree = this.worktreeOf(task);
    await this.open('worker', worktree, this.tip);
    const notice = returnNotice(setback, branch, await catchUp(worktree, branch));
    if (setback && this.crew.sendBack(name, notice)) return;
    await this.crew.dismiss(name, 'it is being started again');
    await this.hire('worker', name, task, worktree, (briefing) =>
      `${workerPrompt(briefing, note)}\n\n${notice}`.trim(),
    );
  }

  private async seal(task: TaskLabel): Promise<BacklogEvent> {
    const { name } = task;
    const worktree = this.worktreeOf(task);
    const refuse = (reason: string, details: string): BacklogEvent => ({
      type: 'refused',
      name,
      setback: { reason, details },
    });
    const submodule = await editedSubmodule(worktree.folder);
    if (submodule)
      return refuse(
        `it edits files inside the submodule ${submodule}`,
        `Edits inside the submodule ${submodule} belong to another repository, and cannot land here. Undo them, or say with \`kickmux blocked\` that the task needs them.`,
      );
    const nested = await nestedRepositories(worktree.folder);
    const left = nested.length > 0 ? await leftBySetup(worktree.folder) : [];
    const own = fileList(nested.filter((path) => !left.some((made) => `${path}/`.startsWith(made))));
    if (own)
      return refuse(
        `${own} is a git repository of its own`,
        `${own} is a git repository of its own, so its files cannot be committed. Delete its .git folder, and \`git rm --cached\` it if you have added it.`,
      );
    const commit = await this.commitWork(task);
    if (!commit) return { type: 'stuck', name, reason: 'its agent said that it was done, and changed nothing' };
    const unresolved = fileList(await unresolvedIn(worktree.folder, commit, this.site.target.branch));
    if (!unresolved) return { type: 'sealed', name, commit };
    return refuse(
      `conflict markers are left in ${unresolved}`,
      `Conflict markers are left in ${unresolved}. Resolve them.`,
    );
  }

  /** Agents tick tasks off out of habit. Ticks conflict with each other, and would mark as done what has not landed. */
  private async commitWork(task: TaskLabel): Promise<string | undefined> {
    const worktree = this.worktreeOf(task);
    const { root } = this.site.options;
    const copy = join(this.site.projectIn(worktree), relative(root, resolve(root, this.plan.file)));
    await undoIfIdle(worktree.folder, relative(worktree.folder, copy), this.tip, withoutTicks);
    return sealWork(worktree, task, this.tip);
  }

  private async review({ task, commit }: Effect<'review'>): Promise<void> {
    await this.endReview(task);
    const copy = this.site.worktree(reviewerOf(task), undefined);
    await this.open('reviewer', copy, commit);
    const diff = await git(copy.folder, 'diff', '--no-color', '--patch-with-stat', `${this.tip}...${commit}`, '--');
    await this.hire('reviewer', reviewerOf(task), task, copy, (briefing) => reviewerPrompt(briefing, diff));
  }

  private async endReview(task: TaskLabel): Promise<void> {
    await this.crew.dismiss(reviewerOf(task), 'its review is over');
    await discardWorktree(this.site.worktree(reviewerOf(task), undefined));
  }

  private async close({ task, as }: Effect<'close'>): Promise<void> {
    const worktree = this.worktreeOf(task);
    const { folder, branch } = worktree;
    const why =
      { landed: 'has landed', open: 'waits', dropped: 'is no longer in the backlog' }[as as string] ?? `is ${as}`;
    await Promise.all([this.crew.dismiss(task.name, `its task ${why}`), this.endReview(task)]);
    if (as !== 'landed' && isOpen(worktree) && isSetUp(folder)) await this.commitWork(task);
    if (as === 'parked') return;
    const kept = await closeWorktree(worktree, { mergedInto: this.tip, dropIgnored: as === 'landed' });
    if (kept) this.record('worktree.kept', { task: task.id, reason: `${folder}: ${kept}`, folder, branch });
  }
}
