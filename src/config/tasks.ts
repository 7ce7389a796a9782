import type * as z from 'zod';
import { DEFAULT_BRANCH } from '../protocol/tasks.ts';
import { count, defaults, dollars, duration, filledText, list, orOff, section, tokens } from './values.ts';

export const MAX_PARALLEL: number = 32;

/** What git takes as the name of a branch, and no option could be mistaken for. */
const BRANCH = /^(?!-|HEAD$)(?!.*(?:\.\.|@\{|\/\/|\.lock(?:\/|$)|[./]$|(?:^|\/)\.|^\/))[^\0- ~^:?*[\\\x7f]+$/;

export interface TasksConfig<Agent> {
  file: string;
  parallel: number;
  check: string;
  timeout: number;
  setup?: string | undefined;
  protect: string[];
  branch: string;
  worker: Agent;
  reviewer?: Agent | undefined;
  budget: { time: number | false; cost?: number | false | undefined; tokens?: number | false | undefined };
}

/** The `tasks:` section. `agent` is the schema of one agent. */
export function tasksSection<Agent>(agent: z.ZodType<Agent>): z.ZodType<TasksConfig<Agent>> {
  return section({
    file: filledText.describe('A checklist, a plan, a prd.json, or a folder with a Markdown file for each task.'),
    parallel: count(1, MAX_PARALLEL).prefault(1).describe('How many agents work at a time.'),
    check: filledText.describe('A shell command that must exit 0 on the merged result for a task to land.'),
    timeout: duration.prefault('30m').describe('How long the check, or the setup, may run.'),
    setup: filledText.optional().describe('A shell command that is run once in each new worktree.'),
    protect: list(filledText).prefault([]).describe('Existing files that no task may change or delete, as globs.'),
    branch: filledText
      .refine((name) => BRANCH.test(name), 'is not a name that git allows for a branch')
      .prefault(DEFAULT_BRANCH)
      .describe('Where checked work lands. It starts at your HEAD.'),
    worker: agent.describe("Any of an agent's keys. One such agent is started for each task."),
    reviewer: agent.optional().describe('An agent that reads the diff of each task before it lands.'),
    budget: defaults({
      time: orOff(duration).prefault('12h').describe('How long the backlog may be worked on.'),
      cost: orOff(dollars).optional().describe('US dollars that all its agents together may spend.'),
      tokens: orOff(tokens).optional().describe('Tokens that all its agents together may use.'),
    }).describe('What the whole backlog may use.'),
  });
}
