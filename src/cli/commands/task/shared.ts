import type { Command } from 'commander';
import { UserError } from '../../../common/errors.ts';
import type { Project } from '../../../common/project.ts';
import { paneAgent } from '../../connect.ts';
import { projectOf } from '../../helpers.ts';

/** These commands need no server, so they refuse an agent by themselves. */
export function personsProject(command: Command): Project {
  const project = projectOf(command);
  const pane = paneAgent(project);
  if (pane) throw new UserError(`\`task ${command.name()}\` is for the person; run it outside ${pane}'s pane`);
  return project;
}
