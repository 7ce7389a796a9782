import type { TaskSetback } from '../../core/backlog/state.ts';
import type { Task } from '../../tasks/task.ts';
import type { LandingRules } from './site.ts';

const MAX_CHARACTERS = 30_000;
const MAX_FILES = 10;

export function fileList(files: string[]): string {
  const rest = files.length - MAX_FILES;
  return files.slice(0, MAX_FILES).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n\n');

function cut(text: string, whereTheRestIs: string): string {
  return text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS)}\n(Cut here. ${whereTheRestIs})` : text;
}

export interface Briefing {
  /** The `prompt` of the worker or reviewer in the config. */
  standing: string | undefined;
  task: Task;
  /** Where the agent can read the backlog. */
  file: string;
  rules: LandingRules;
}

function described({ task, file }: Briefing): string {
  const body = cut(task.text(), `The rest is in ${file}.`);
  return body.includes(task.title) ? body : paragraphs(task.title, body);
}

export function workerPrompt(briefing: Briefing, note: string | undefined): string {
  const { standing, task, file, rules } = briefing;
  return paragraphs(
    standing,
    `Your task is ${task.id} in ${file}:`,
    described(briefing),
    note && `The person adds: ${note}`,
    [
      'You have a git worktree and a branch of your own. Stay in them, and do only this task: other agents do the rest of that file, and nobody edits it.',
      rules.protect.length > 0 && `You may not change or delete files that exist under ${rules.protect.join(', ')}.`,
      `When it is finished, run \`kickmux done\` and end your turn. Your work is then committed and merged into ${rules.branch}, if the merged result passes \`${rules.check}\`. Otherwise it comes back to you.`,
    ]
      .filter(Boolean)
      .join(' '),
  );
}

/** `conflicts` are the files in its worktree that hold conflict markers now. */
export function returnNotice(setback: TaskSetback | undefined, branch: string, conflicts: string[]): string {
  return paragraphs(
    setback && `Your work has not landed. ${setback.details}`,
    conflicts.length > 0
      ? `kickmux has begun to merge ${branch} into your worktree. Resolve the conflict markers in ${fileList(conflicts)}, keeping what both sides meant.`
      : setback && `Your worktree has the latest of ${branch}.`,
    setback && 'Then run `kickmux done` again.',
  );
}

export function reviewerPrompt(briefing: Briefing, diff: string): string {
  const { standing, task, file, rules } = briefing;
  return paragraphs(
    standing,
    `Review another agent's work on ${task.id} in ${file}. Its task was:`,
    described(briefing),
    'Your folder holds a copy of that work. Whatever you change there is thrown away. This is its diff:',
    cut(diff, `\`git diff ${rules.branch}...HEAD\` shows all of it.`),
    'If it does the task and should be merged, run `kickmux done approved`. If not, run `kickmux done "changes: WHAT MUST CHANGE"`, and its author gets those words. Then end your turn.',
  );
}
