import { type Command, Option } from 'commander';
import { UsageError } from '../../common/errors.ts';
import type { Answer } from '../../protocol/inbox.ts';
import { callServer } from '../connect.ts';
import { requirePerson } from '../for-the-person.ts';
import { example, print, printJson, projectOf, textArgument } from '../helpers.ts';

interface AnswerOptions {
  allow?: boolean;
  deny?: boolean;
  id?: string;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .usage('[options] <agent> --allow | --deny [reason...] | <text...>')
    .argument('[agent]', 'who is answered; if no words follow, it may be left out with --id, or if there is one agent')
    .argument('[words...]', 'the reply, or the reason for --deny; - reads it from standard input')
    .addOption(new Option('--allow', 'allow it, this once').conflicts('deny'))
    .option('--deny', 'deny it')
    .option('--id <id>', 'the request, in place of the one that `inbox` last showed')
    .option('--json', 'print JSON')
    .action(async (agent: string | undefined, words: string[], options: AnswerOptions) => {
      requirePerson('answering');
      const answer = answerFrom(options, (await textArgument(words)).trim());
      const result = await callServer(projectOf(command), 'answer', { agent, id: options.id, answer });
      if (options.json) printJson(result);
      else print(result.text);
    });
  example(
    command,
    'kickmux answer prover --allow',
    'kickmux answer prover --deny "Use the mirror"',
    'kickmux answer prover "Postgres, as in production"',
  );
}

function answerFrom({ allow, deny }: AnswerOptions, text: string): Answer {
  if (allow && text) throw new UsageError('--allow takes no words; send them with `kickmux send`');
  if (allow) return { type: 'allow' };
  if (deny) return { type: 'deny', reason: text || undefined };
  if (!text) throw new UsageError('name the agent, and then give --allow, --deny or your reply');
  return { type: 'reply', text };
}
