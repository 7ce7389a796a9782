import { constants } from 'node:os';
import type { Command } from 'commander';
import { formatDuration } from '../../common/duration.ts';
import { EXIT, errorMessage, UserError } from '../../common/errors.ts';
import { randomId } from '../../common/ids.ts';
import { holdOwnCode } from '../../common/own-code.ts';
import type { Project } from '../../common/project.ts';
import type { RunEnd } from '../../core/run-end.ts';
import { appendStepSummary } from '../../report/markdown.ts';
import { type AcceptedConfig, acceptConfig, adHocSpec } from '../../runtime/accept-config.ts';
import { startAgents } from '../../runtime/apply-config.ts';
import { openBacklog } from '../../runtime/backlog/desk.ts';
import { endOfRun } from '../../runtime/headless.ts';
import { Server } from '../../runtime/server.ts';
import { printEvents } from '../event-line.ts';
import { durationOption, example, projectOf, textArgument, warn } from '../helpers.ts';
import { adHocAgent, noAgents } from '../launching.ts';
import { asksForBacklog, type BacklogOptions, backlogOfRun, backlogOptions, isRoutine } from '../run-backlog.ts';

export interface RunOptions extends BacklogOptions {
  worktree?: boolean;
  setup?: string;
  prompt?: string;
  profile?: string;
  check?: string;
  timeout?: number;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .usage('[options] [-- COMMAND...]')
    .argument('[command...]', 'run this one agent, not those of the config')
    .option('--prompt <text>', 'the task, in place of the one in the config; - reads it from standard input')
    .option('--check <command>', 'a shell command that must exit 0 for the work to count as done')
    .option('--worktree', 'give each agent a git worktree and a branch of its own')
    .option('--setup <command>', 'a shell command that is run once in each new worktree')
    .option('--profile <name>', 'the profile of COMMAND')
    .option('--timeout <duration>', 'stop after this long, with exit code 124', durationOption)
    .option('--json', 'print events as JSON, one a line')
    .action(async (words: string[], options: RunOptions) => {
      const prompt = options.prompt && (await textArgument([options.prompt]));
      await runHeadless(projectOf(command), words, { ...options, prompt });
    });
  example(
    backlogOptions(command),
    'kickmux run --prompt "Make the tests pass" --check "npm test" --timeout 2h -- claude',
    'kickmux run --tasks BACKLOG.md --check "npm test" --parallel 3 -- claude',
  );
}

/** Runs the agents in automode, on a server of the run's own inside this process, until they are finished. */
export async function runHeadless(project: Project, words: string[], options: RunOptions): Promise<void> {
  const { root, configFile } = project;
  const plan = planRun(project, words, options);
  const interrupted = interruption(options.timeout);
  const run = randomId(3);
  holdOwnCode();
  const server = await Server.start({ root, run, fresh: { ...plan, configFile } });
  const { journal } = server.services;
  journal.on('event', (event) => {
    if (options.json || plan.specs.length > 0 || !isRoutine(event)) printEvents([event], options.json);
    const hadTask = plan.specs.some(({ name, config }) => name === event.agent && config.prompt);
    if (event.type === 'message.dropped' && event.kind === 'prompt' && hadTask)
      warn(`${event.agent} ended before its task could be typed to it`);
  });
  // The agents must be ended even when nobody reads the events any more.
  process.stdout.removeAllListeners('error').on('error', () => {});

  const { failures } = await startAgents(server.services, plan.specs);
  const ended = openBacklog(server.services, { byPerson: true, only: options.task }).then(
    () => endOfRun(server),
    (error): RunEnd => ({ exitCode: error.exitCode ?? EXIT.failure, reason: errorMessage(error) }),
  );
  const cutShort = interrupted.then(({ exitCode, reason }): RunEnd => {
    const progress = server.services.backlog?.outcome().text;
    return { exitCode, reason: progress ? `${reason}\n${progress}` : reason };
  });
  const end = await Promise.race([ended, cutShort]);
  await server.stop(end.reason.split('\n', 1)[0] as string);
  const summary = process.env.GITHUB_STEP_SUMMARY;
  if (summary) await appendStepSummary(summary, root, run).catch((error) => warn(errorMessage(error)));
  for (const failure of failures) if (!end.reason.includes(failure)) warn(failure);
  if (end.exitCode !== EXIT.ok) throw new UserError(journal.redactor.redact(end.reason), end.exitCode);
  if (failures.length > 0) process.exitCode = EXIT.failure;
}

function planRun(project: Project, words: string[], options: RunOptions): AcceptedConfig {
  const { root, configFile } = project;
  const { prompt, profile, check, worktree, setup } = options;
  const { config, specs: configured } = acceptConfig(root, configFile);
  if (asksForBacklog(options) || (config.tasks && words.length === 0 && configured.length === 0))
    return { config: { ...config, tasks: backlogOfRun(root, config.tasks, words, options) }, specs: [] };
  if (words.length > 0) config.tasks = undefined;
  const specs = words.length > 0 ? [adHocSpec(root, { ...adHocAgent(words), profile }, [])] : configured;
  if (specs.length === 0) throw noAgents(project);
  for (const { config: agent } of specs) {
    agent.automode = true;
    agent.worktree ||= worktree ?? false;
    agent.setup = setup ?? agent.setup;
    agent.improve ??= false;
    agent.prompt = prompt ?? agent.prompt;
    agent.done = { ...agent.done, check: check ?? agent.done.check };
  }
  return { config, specs };
}

function interruption(timeout: number | undefined): Promise<RunEnd> {
  return new Promise((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) {
      process.on(signal, () => resolve({ exitCode: 128 + constants.signals[signal], reason: `stopped by ${signal}` }));
    }
    if (timeout)
      setTimeout(
        () => resolve({ exitCode: EXIT.timedOut, reason: `timed out after ${formatDuration(timeout)}` }),
        timeout,
      ).unref();
  });
}
