import { relative, resolve } from 'node:path';
import type { Command } from 'commander';
import { UsageError } from '../common/errors.ts';
import { agentConfig, type Config, configSchema } from '../config/schema.ts';
import { MAX_PARALLEL } from '../config/tasks.ts';
import type { JournalEvent } from '../protocol/events.ts';

/** The options of `run` that only a backlog has. */
export interface BacklogOptions {
  tasks?: string;
  task?: string[];
  parallel?: number;
  protect?: string[];
}

type Shared = { check?: string; setup?: string; prompt?: string; profile?: string };

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function backlogOptions(command: Command): Command {
  return command
    .option('--tasks <file>', 'work through this backlog, with COMMAND as the agent of each task')
    .option('--task <id>', 'only this task of the backlog; may be repeated', collect)
    .option('--parallel <number>', 'how many tasks are worked on at a time', (text) => {
      if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= MAX_PARALLEL) return Number(text);
      throw new UsageError(`--parallel must be a whole number from 1 to ${MAX_PARALLEL}, not "${text}"`);
    })
    .option('--protect <glob>', 'existing files that no task may change or delete; may be repeated', collect);
}

export function asksForBacklog({ tasks, task, parallel, protect }: BacklogOptions): boolean {
  return [tasks, task, parallel, protect].some((option) => option !== undefined);
}

/** The config's `tasks:`, with what the command line gives in the place of its keys. */
export function backlogOfRun(
  root: string,
  configured: Config['tasks'],
  command: string[],
  options: BacklogOptions & Shared,
): Config['tasks'] {
  const {
    tasks,
    check = configured?.check,
    setup = configured?.setup,
    parallel,
    protect = [],
    prompt,
    profile,
  } = options;
  const file = tasks === undefined ? configured?.file : relative(root, resolve(tasks)) || '.';
  if (file === undefined) throw new UsageError('there is no backlog; give --tasks FILE, or tasks: in kickmux.yaml');
  if (!check?.trim()) throw new UsageError('nothing lands unchecked; give --check COMMAND');
  const worker = command.length > 0 ? agentConfig({ command, profile }) : configured?.worker;
  if (!worker)
    throw new UsageError('name the agent after --, as in `kickmux run --tasks FILE --check COMMAND -- claude`');
  const base = configured ?? configSchema.parse({ tasks: { file, check, worker: { command } } }).tasks;
  return (
    base && {
      ...base,
      file,
      check,
      setup,
      parallel: parallel ?? base.parallel,
      protect: [...base.protect, ...protect],
      worker: { ...worker, prompt: prompt ?? worker.prompt },
    }
  );
}

const ROUTINE =
  /^(?:message\.(?:queued|held|delivered)|agent\.(?:started|done|reopened|usage|progress|said|committed|closed)|kick\.(?:scheduled|skipped)|commits\.followed|server\.stopped)$/;

/** What every task's agent does, and would bury the lines about tasks. `log` and `--json` have it all. */
export function isRoutine({ type, state }: JournalEvent): boolean {
  return type === 'agent.state' ? state !== 'limited' && state !== 'error' : ROUTINE.test(type);
}
