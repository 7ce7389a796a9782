import type { Command } from 'commander';
import { UserError } from '../../common/errors.ts';
import type { Project } from '../../common/project.ts';
import type { JournalEvent } from '../../protocol/events.ts';
import { callServer } from '../connect.ts';
import { waitOnServer } from '../follow.ts';
import { durationOption, example, print, printJson, projectOf, textArgument } from '../helpers.ts';

interface SendOptions {
  wait?: boolean;
  timeout?: number;
  asCommand?: boolean;
  task?: boolean;
  all?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .usage('[options] [agent] <text...>')
    .argument('<words...>', 'the agent, then the message; - reads it from standard input')
    .option('--task', 'replace its task; what else you have said still holds')
    .option('--all', 'send it to every agent')
    .option('--wait', 'exit 0 only once it is delivered')
    .option('--timeout <duration>', 'wait at most this long, then exit 124; the message stays queued', durationOption)
    .option('--as-command', 'let it start with / or !, as a command of the CLI')
    .option('--json', 'print JSON')
    .action(async (words: string[], { wait, timeout, asCommand, task, all, json }: SendOptions) => {
      const project = projectOf(command);
      const named = words.length > 1 && !all ? words[0] : undefined;
      const message = { text: await textArgument(words.slice(named === undefined ? 0 : 1)), asCommand, asTask: task };
      const sentAt = Date.now();
      const sent = all
        ? await callServer(project, 'sendAll', message)
        : [await callServer(project, 'send', { agent: named, ...message })];
      const results = await Promise.all(
        sent.map(async ({ agent, id }) => {
          const receipt = wait || timeout ? await receiptOf(project, id, timeout, sentAt) : undefined;
          return { agent, id, delivered: receipt !== undefined, route: receipt?.route, evidence: receipt?.evidence };
        }),
      );
      if (json) return printJson(all ? results : results[0]);
      for (const { agent, id, delivered, route, evidence } of results)
        print(delivered ? `${id} delivered to ${agent} (${route}, ${evidence})` : `${id} queued for ${agent}`);
    });
  example(command, 'kickmux send prover "Try induction on n" --wait', 'git diff | kickmux send reviewer -');
}

function receiptOf(project: Project, id: string, timeout: number | undefined, sentAt: number): Promise<JournalEvent> {
  let held = '';
  const onEvent = (event: JournalEvent): JournalEvent | undefined => {
    if (event.id !== id) return undefined;
    if (event.type === 'message.held') held = ` (${event.reason})`;
    if (event.type === 'message.unconfirmed' || event.type === 'message.dropped') {
      throw new UserError(`${id} is ${event.type.slice('message.'.length)}: ${event.reason}`);
    }
    return event.type === 'message.delivered' ? event : undefined;
  };
  return waitOnServer(project, { timeout, onEvent, stillWaiting: () => `${id} is still queued${held}` }, sentAt);
}
