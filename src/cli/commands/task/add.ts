import { relative, resolve } from 'node:path';
import type { Command } from 'commander';
import { addTask } from '../../../tasks/add.ts';
import { locateBacklog } from '../../../tasks/survey.ts';
import { requirePerson } from '../../for-the-person.ts';
import { print, projectOf, textArgument } from '../../helpers.ts';

export async function run(command: Command): Promise<void> {
  requirePerson(`\`task ${command.name()}\``);
  const project = projectOf(command);
  const { file = 'BACKLOG.md' } = await locateBacklog(project, command.opts().file);
  const { id } = addTask(project.root, file, await textArgument(command.args));
  print(`added ${id} to ${relative('.', resolve(project.root, file))}`);
}
