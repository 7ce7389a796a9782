import type { TaskState } from '../protocol/tasks.ts';

/** What a task's own file says of it. */
export type WrittenState = Extract<TaskState, 'open' | 'done' | 'skipped'>;

/** A task as one of the readers found it. */
export interface WrittenTask {
  id: string | undefined;
  title: string;
  /** All that its agent should read: the description, steps and criteria. Few tasks of a long list are asked. */
  text(): string;
  state: WrittenState;
  /** The ids that it names as dependencies. */
  needs: string[];
  /** The tasks that its place in the file puts before it. */
  follows?: WrittenTask[];
  /** The id of the task that it is a part of, and that waits for it. */
  parent?: string | undefined;
  /** What else other tasks may call it, such as its file's name. */
  aliases?: string[];
  /** Lower goes first. */
  priority?: number | undefined;
  /** Such as `BACKLOG.md:12`, for messages. */
  place: string;
}

export interface Task {
  id: string;
  /** Stands for its file, id and title together, because the next plan will have a T001 of its own. */
  readonly key: string;
  /** Names its agent, worktree and branch. */
  readonly name: string;
  title: string;
  text(): string;
  state: WrittenState;
  needs: string[];
  priority: number;
}

const DONE = /^(?:done|complete[d]?|closed|finished|passed|passing|resolved|merged|shipped|implemented)$/;
const SKIPPED =
  /^(?:cancell?ed|skip(?:ped)?|won'?t ?(?:do|fix)|deferred|archived|tombstone|dropped|rejected|obsolete)$/;

/** A status as trackers write it. One that is not known is open, so that no task is lost. */
export function stateNamed(status: string): WrittenState {
  if (!status) return 'open';
  const word = status
    .toLowerCase()
    .replace(/[^a-z']+/g, ' ')
    .trim();
  return DONE.test(word) ? 'done' : SKIPPED.test(word) ? 'skipped' : 'open';
}

/** What a line such as `**Status:** done` says, if the text has one. */
export function stateStatedIn(text: string): WrittenState | undefined {
  const status = /^[-* \t]*status\**:\**(.+)$/im.exec(text)?.[1];
  return status === undefined ? undefined : stateNamed(status);
}

const PRIORITIES: Record<string, number> = { critical: 0, urgent: 0, high: 1, medium: 2, normal: 2, low: 3 };

export function priorityNamed(priority: unknown): number | undefined {
  if (priority === undefined || typeof priority === 'number') return priority;
  const word = String(priority).toLowerCase();
  if (/^p?\d+(?:\.\d+)?$/.test(word)) return Number(word.replace('p', ''));
  return Object.hasOwn(PRIORITIES, word) ? PRIORITIES[word] : undefined;
}

/** Ids are the same in any letter case, and with or without a `#`. */
export function foldId(id: string): string {
  return (id[0] === '#' ? id.slice(1) : id).toLowerCase();
}

/** A backlog's text with no sign of which tasks are finished. */
export function withoutTicks(text: string): string {
  return text.replace(
    /\[[xX]\]|("(?:passes|passed|completed?|done|status)"\s*:\s*)(?:true|false|"[\w -]*")/g,
    (_, field) => field ?? '[ ]',
  );
}
