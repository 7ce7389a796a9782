import { validate as isCronExpression } from 'node-cron';
import * as z from 'zod';
import { jsonSchema } from './json-schema.ts';
import { tasksSection } from './tasks.ts';
import {
  choice,
  commandWords,
  count,
  defaults,
  dollars,
  duration,
  filledText,
  flag,
  fraction,
  list,
  orOff,
  section,
  text,
  tokens,
  variables,
} from './values.ts';

// Durations are milliseconds and shares are fractions once read. Paths stay relative to the project root.

export const NAME: RegExp = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]{0,39}$/u;
export const NAME_RULE: string = 'a name is up to 40 letters, digits, _ and -';

export type Schedule = { every: number } | { cron: string };

const names = list(filledText).prefault([]);

const period = section({
  every: duration.optional().describe('The time between two runs.'),
  cron: text
    .refine(isCronExpression, 'must be a cron expression like "0 */2 * * *"')
    .optional()
    .describe('A cron expression in local time, in place of every.'),
}).transform(({ every, cron }, context): Schedule => {
  if (every && !cron) return { every };
  if (cron && !every) return { cron };
  context.addIssue({ code: 'custom', message: 'takes either every: or cron:' });
  return z.NEVER;
});
const schedule = orOff(period, 'every');

function named<Value>(value: z.ZodType<Value>): z.ZodType<Record<string, Value>> {
  return z
    .record(z.string().regex(NAME), value, {
      error: ({ code }) => (code === 'invalid_key' ? NAME_RULE : 'must be a map of names'),
    })
    .default({});
}

const kick = defaults({
  idle: duration.prefault('90s').describe('How long an idle automode agent rests before a kick.'),
  tabsIdle: duration.prefault('20m').describe('How long its tabs may sit idle before a reminder.'),
  giveUpAfter: count(1, 1000).prefault(3).describe('Kicks with no progress before the agent is stalled.'),
  message: filledText.optional().describe('Replaces the text of the kick.'),
  waiting: duration.prefault('30m').describe('How long it may wait on background work or a tab before a kick.'),
  silent: duration.prefault('30m').describe('How long a turn may show no sign of life before you are told.'),
  draft: duration.prefault('10m').describe('How long a draft may hold messages before you are told.'),
});

const handoff = defaults({
  context: orOff(fraction.refine((share) => share > 0, 'must be above 0; write false to switch it off'))
    .prefault('70%')
    .describe('The share of the context at which an automode agent is asked for a handoff.'),
  fresh: duration.prefault('10m').describe('An unused handoff this young is not asked for or written again.'),
  deadline: duration.prefault('15m').describe('How long to wait for a handoff, and then for background work.'),
  file: filledText.optional().describe('Where it writes its handoff, from its cwd. Default: .kickmux/handoff/NAME.md.'),
});

const budget = defaults({
  time: orOff(duration).prefault('12h').describe('How long it may run in automode.'),
  wakeups: orOff(count(1, 1_000_000)).prefault(200).describe('Turns that timers, scripts and peers may start.'),
  asks: orOff(count(0, 1_000_000)).prefault(100).describe('Questions that it may put to tabs.'),
  tokens: orOff(tokens).optional().describe('Tokens that it may use, such as 20M. Only for a CLI that reports them.'),
  cost: orOff(dollars)
    .transform((cost) => cost || undefined)
    .optional()
    .describe('US dollars that it may spend. Only for a CLI that reports its cost.'),
});

const agent = section({
  command: commandWords.describe('The program to run: a command line, or a list of arguments. No shell runs it.'),
  profile: filledText
    .optional()
    .describe("A known CLI's name, generic, or the path of a profile file. Default: from the command's name."),
  ready: filledText
    .optional()
    .describe("For the generic profile: a pattern that the cursor's line matches at a prompt."),
  cwd: filledText.prefault('.').describe('The folder that it runs in.'),
  env: variables.prefault({}).describe('Variables added to its environment.'),
  prompt: text.optional().describe('The task, sent as the first message and again after each handoff.'),
  automode: flag.optional().describe("Keep it working with nobody watching. Default: its handoff's flag, else off."),
  skills: names.describe('Skills that it gets in full in every context, and as digests later.'),
  tabs: names.describe('Tabs that it may ask.'),
  peers: names.describe('Agents that it may nudge.'),
  kick: kick.describe('When it is told to go on, and when you are told that it cannot.'),
  refresh: schedule.prefault({ every: '90m' }).describe("When its skills' digests are sent."),
  improve: schedule
    .optional()
    .describe('When it is asked for learned tactics. Default: every 3h in automode, but never under `kickmux run`.'),
  handoff: handoff.describe('How it moves to an empty context.'),
  done: defaults({
    check: filledText.optional().describe('A shell command that must exit 0 for the work to count as done.'),
    timeout: duration.prefault('30m').describe('How long the check may run.'),
    protect: names.describe('Files that it may not change or delete, as paths or globs from its cwd.'),
  }).describe('What `kickmux done` verifies.'),
  budget: budget.describe('What it may use since you last stepped in.'),
  category: filledText.optional().describe('Selects lessons that name session_categories.'),
  worktree: flag.prefault(false).describe('Give it a git worktree and a branch of its own.'),
  setup: filledText.optional().describe('A shell command that is run once in a new worktree.'),
  declineAfter: orOff(duration)
    .optional()
    .describe(
      'When a dialog that nobody has touched is declined. Default: 10m in automode, but never under `kickmux run`.',
    ),
});

const tab = section({
  openai: section({
    model: filledText.describe('The model to ask.'),
    baseUrl: filledText
      .refine((url) => /^https?:\/\//i.test(url) && URL.canParse(url), 'must be an address that starts with https://')
      .optional()
      .describe("The address of a compatible API. Default: $OPENAI_BASE_URL, else OpenAI's."),
    apiKeyEnv: text
      .refine((name) => /^\w+$/.test(name), 'must be the name of a variable, never the key itself')
      .prefault('OPENAI_API_KEY')
      .describe('The environment variable that holds the key.'),
    api: choice('chat', 'responses')
      .optional()
      .describe("Which endpoint to call. Default: responses at OpenAI's own address, else chat."),
  })
    .optional()
    .describe("Ask OpenAI's metered API, or one like it."),
  command: z
    .union([filledText, z.array(text).min(1, 'is empty')], { error: 'must be a shell command or a list of arguments' })
    .optional()
    .describe('A shell command, or a list of arguments, that reads the question on stdin and prints the answer.'),
  external: flag.optional().describe('Your own bridge, which reports with `kickmux tab set`.'),
  timeout: duration.prefault('1h').describe('How long one answer may take.'),
}).refine(
  ({ openai, command, external }) => [openai, command, external].filter(Boolean).length === 1,
  'takes exactly one of openai:, command: and external: true',
);

export const configSchema = section({
  agents: named(agent).describe('The agents, by name.'),
  tasks: tasksSection(agent).optional().describe('A backlog to work through, with an agent for each task.'),
  tabs: named(tab).describe('Helpers that agents put questions to, by name.'),
  skills: defaults({
    dirs: list(filledText).prefault(['skills']).describe('Folders that are searched for skills first.'),
  }).describe('Where skills come from.'),
  lessons: defaults({
    dirs: list(filledText).prefault(['lessons']).describe("The project's lesson folders."),
    pools: names.describe('Shared lesson folders, never edited.'),
    shipped: flag.prefault(true).describe('Use the lessons that come with kickmux.'),
    holdout: fraction.prefault(0).describe('The share of matches withheld at random, for `kickmux lesson effect`.'),
  }).describe('Where lessons come from.'),
  notify: defaults({
    command: filledText.optional().describe('A shell command that gets the event as JSON on stdin.'),
  }).describe('How you are told that an agent needs you or is done.'),
  prefix: text.prefault('Ctrl+Q').describe("The key that comes before kickmux's own keys."),
  keys: z
    .record(z.string(), text, { error: 'must be a map of actions and keys' })
    .prefault({})
    .describe('Actions, and the keys that follow the prefix for them.'),
  keepAwake: flag.prefault(true).describe('Keep the machine from sleeping while agents work.'),
  scrollback: count(0, 100_000).prefault(1000).describe('Lines kept for each pane.'),
});

/** What people may write in kickmux.yaml, for editors. */
export function configJsonSchema(): Record<string, unknown> {
  return { title: 'kickmux.yaml', ...jsonSchema(configSchema) };
}

export type Config = z.output<typeof configSchema>;
export type AgentConfig = z.output<typeof agent>;
export type TabConfig = z.output<typeof tab>;

/** The config of an agent that is given on the command line. */
export function agentConfig(written: Record<string, unknown>): AgentConfig {
  return agent.parse(written);
}
