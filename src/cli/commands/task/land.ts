import { constants } from 'node:os';
import type { Command } from 'commander';
import { MINUTE } from '../../../common/duration.ts';
import { EXIT, UsageError, UserError } from '../../../common/errors.ts';
import { loadConfig } from '../../../config/load.ts';
import { DEFAULT_BRANCH } from '../../../protocol/tasks.ts';
import { landBranches } from '../../../runtime/backlog/land-branches.ts';
import type { LandingRules } from '../../../runtime/backlog/site.ts';
import { Journal } from '../../../store/journal.ts';
import { printEvents } from '../../event-line.ts';
import { requirePerson } from '../../for-the-person.ts';
import { print, projectOf } from '../../helpers.ts';

export async function run(command: Command): Promise<void> {
  requirePerson(`\`task ${command.name()}\``);
  const project = projectOf(command);
  const { json, protect = [], ...given } = command.opts<Partial<LandingRules> & { json?: boolean }>();
  const configured = loadConfig(project.configFile).tasks;
  const rules = { check: '', timeout: 30 * MINUTE, branch: DEFAULT_BRANCH, ...configured, ...given };
  if (!rules.check.trim())
    throw new UsageError('nothing lands unchecked; give --check, or tasks.check in kickmux.yaml');

  const journal = new Journal(project.root, undefined);
  journal.redactor.learn(process.env);
  journal.on('event', (event) => printEvents([event], json));
  const stopping = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const)
    process.on(signal, () => stopping.abort(new UserError(`stopped by ${signal}`, 128 + constants.signals[signal])));
  const { exitCode, text } = await landBranches(command.args, journal.record, {
    ...project,
    rules: { ...rules, protect: [...(configured?.protect ?? []), ...protect] },
    marker: `land-${process.pid}`,
    signal: stopping.signal,
    redact: (output) => journal.redactor.redact(output),
  });
  if (exitCode !== EXIT.ok) throw new UserError(text, exitCode);
  if (!json) print(text);
}
