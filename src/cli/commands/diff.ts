import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { errorMessage, UserError } from '../../common/errors.ts';
import { EXCHANGE, WORKTREES } from '../../common/exchange.ts';
import type { Project } from '../../common/project.ts';
import type { Comparison } from '../../protocol/inspection.ts';
import { branchComparison, diffOf, landingComparison, worktreeComparison } from '../../workspace/changes.ts';
import { callServer } from '../connect.ts';
import { example, projectOf } from '../helpers.ts';
import { page } from '../pager.ts';

interface DiffOptions {
  stat?: boolean;
  hold?: boolean;
}

/** Whatever the person's git config says of colours and prefixes, as `git apply` reads only these. */
const PLAIN_PATCH = ['--no-color', '--src-prefix=a/', '--dst-prefix=b/'];
const ACTS_ON_TERMINAL = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)/g;
const COLOURED_LINE = /^(diff |--- |\+\+\+ |[-+@])[^\r\n]*/gm;
/** Git's own colours, by how a line starts. A header is bold. */
const COLOURS: Record<string, number> = { '+': 32, '-': 31, '@': 36 };

export function define(command: Command): void {
  command
    .argument('[agent]', "an agent, or a task's id; default: the pane's own agent, or the only one")
    .option('--stat', 'list the files, with the size of each change')
    .addOption(new Option('--hold', 'keep even a short answer on the screen').hideHelp())
    .action(async (name: string | undefined, { stat, hold = false }: DiffOptions) => {
      const showing = show(projectOf(command), name, { stat, hold });
      await (hold ? showing.catch((error) => page(`${visible(errorMessage(error))}\n`, true)) : showing);
    });
  example(command, 'kickmux diff prover', 'kickmux diff --stat prover', 'kickmux diff prover > work.patch');
}

async function show(project: Project, name: string | undefined, { stat, hold = false }: DiffOptions): Promise<void> {
  const { isTTY, columns } = process.stdout;
  const comparison = await findComparison(project, name);
  const form = [(stat || isTTY) && `--stat=${columns || 80}`, !stat && (isTTY ? '--patch' : '--binary')];
  const diff = await diffOf(comparison, [...PLAIN_PATCH, ...form.flatMap((option) => option || [])]);
  // A pipe gets the very bytes, so that they apply as a patch.
  if (!isTTY) process.stdout.write(diff);
  else await page(coloured(visible(diff.toString())) || 'Nothing has changed.\n', hold);
}

/** Not left to git, whose colours could not be told from those in a file. */
function coloured(diff: string): string {
  if (process.env.NO_COLOR) return diff;
  return diff.replace(COLOURED_LINE, (line, start: string) => `\x1b[${COLOURS[start] ?? 1}m${line}\x1b[m`);
}

/** What an agent wrote in a file must not act on the terminal, nor hide from the person who reviews it. */
function visible(text: string): string {
  return text.replace(ACTS_ON_TERMINAL, (control) => `<U+${control.charCodeAt(0).toString(16).padStart(4, '0')}>`);
}

/** A running agent, or else the work that an agent or a task has left on a branch. */
async function findComparison(project: Project, name: string | undefined): Promise<Comparison> {
  try {
    return await callServer(project, 'comparison', { agent: name });
  } catch (error) {
    const left = name !== undefined && error instanceof UserError && (await leftWork(project, name));
    if (left) return left;
    throw error;
  }
}

async function leftWork(project: Project, name: string): Promise<Comparison | undefined> {
  const { root } = project;
  const { findTask, surveyBacklog } = await import('../../tasks/survey.ts');
  const { task, landed } = await surveyBacklog(project)
    .then(({ tasks, branch }) => ({ task: findTask(tasks, name), landed: branch }))
    .catch(() => ({ task: undefined, landed: undefined }));
  // A closed agent may have left its worktree on another branch than its own, or on none.
  const folder = join(root, EXCHANGE, WORKTREES, name);
  if (!task && existsSync(join(folder, '.git'))) return worktreeComparison(folder, root, landed);
  const work = await branchComparison(root, task?.branch ?? `kickmux/${name}`, landed);
  if (work || !task) return work;
  const landing = await landingComparison(root, task.id, landed);
  if (!landing) throw new UserError(`the task ${task.id} is ${task.state}, and no branch holds work for it`);
  return landing;
}
