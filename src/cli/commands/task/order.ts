import type { Command } from 'commander';
import { EMPTY_BACKLOG } from '../../../core/backlog/state.ts';
import { stepAtRest } from '../../../core/backlog/step.ts';
import { dial, greet } from '../../../protocol/dial.ts';
import type { TaskOrder } from '../../../protocol/tasks.ts';
import { Journal } from '../../../store/journal.ts';
import { eventFor } from '../../../tasks/orders.ts';
import { saveBacklog } from '../../../tasks/saved.ts';
import { findTask, surveyBacklog } from '../../../tasks/survey.ts';
import { requirePerson } from '../../for-the-person.ts';
import { print, projectOf, textArgument } from '../../helpers.ts';

/** `task retry` and `task skip`. The state has one writer: the supervisor that works on it, or else this command. */
export async function run(command: Command): Promise<void> {
  requirePerson(`\`task ${command.name()}\``);
  const project = projectOf(command);
  const [id = '', ...words] = command.args;
  const order: TaskOrder = { do: command.name() as TaskOrder['do'], id, note: await textArgument(words) };
  const { file, branch, tasks, written, saved, landed } = await surveyBacklog(project, command.opts().file);
  const socket = saved?.owner && (await dial(saved.owner.socket));
  if (socket) {
    const peer = await greet(socket);
    return print((await peer.call('task', order).finally(() => peer.close())).text);
  }
  const task = findTask(written, id);
  const backlog = saved?.backlog ?? EMPTY_BACKLOG;
  const { event, text } = eventFor(order, task, { state: tasks[written.indexOf(task)]?.state, isHeld: !!backlog.hold });
  const { state, effects } = stepAtRest(backlog, event, { tasks: written, landed, now: Date.now() });
  saveBacklog(project.root, saved ?? { file, branch }, state, null);
  const journal = new Journal(project.root, undefined);
  for (const effect of effects) if (effect.do === 'record') journal.record(effect.type, effect.details);
  print(order.do === 'retry' ? `${text}; \`kickmux up\` or \`kickmux run\` starts it` : text);
}
