import type { Command } from 'commander';
import { isInAgentsPane } from '../../../common/environment.ts';
import { UsageError } from '../../../common/errors.ts';
import { readBytes } from '../../../common/text-file.ts';
import { lessonText } from '../../../lessons/scaffold.ts';
import { print, textArgument } from '../../helpers.ts';
import { catalogOf, newLessonOf, workspaceOf } from './shared.ts';

const MAX_FAILURE_BYTES = 16 * 1024 * 1024;

export async function run(command: Command): Promise<void> {
  const [first, second] = command.args;
  const name = first === '-' ? undefined : first;
  const given = newLessonOf(command, name ?? 'draft');
  const fromInput = first === '-' || second === '-';
  if (!fromInput && (!given.rule || given.keywords.length === 0))
    throw new UsageError('give --keyword and --rule, or - and a whole lesson on standard input');
  const text = fromInput
    ? await textArgument(['-'])
    : lessonText({ ...given, origins: given.origins ?? ['prompt', 'output'] });
  const { failure } = command.opts<{ failure?: string }>();
  if (isInAgentsPane()) {
    if (failure) throw new UsageError("in an agent's pane the failure is that of its own check; leave out --failure");
    return (await import('../../agent-request.ts')).sendRequest(command, { type: 'propose', name, text });
  }
  if (!failure) throw new UsageError("outside an agent's pane, add --failure FILE with what the failing check printed");

  const workspace = workspaceOf(command);
  const { proposeLesson } = await import('../../../lessons/proposal.ts');
  const proposal = { name, text, agent: null, failure: readBytes(failure, { maxBytes: MAX_FAILURE_BYTES }).toString() };
  const draft = await proposeLesson(
    workspace.root,
    catalogOf(workspace, workspace.config.shipped),
    proposal,
    Date.now(),
  );
  print(`Kept as draft ${draft.id}, until \`kickmux lesson review\` accepts it.`);
}
