import type { Command } from 'commander';
import { paint } from '../../common/paint.ts';
import { firstLine } from '../../common/text.ts';
import { projectFacts, projectName, projectNeeds } from '../../protocol/describe-project.ts';
import { listProjects } from '../../protocol/projects.ts';
import { example, printJson, warn } from '../helpers.ts';

const MAX_NEEDS = 10;

export function define(command: Command): void {
  command.option('--json', 'print JSON').action(async ({ json }: { json?: boolean }) => {
    const { projects, problems } = await listProjects();
    for (const problem of problems) warn(problem);
    if (json) return printJson(projects);
    const lines = projects.flatMap((project) => {
      const needs = projectNeeds(project);
      return [
        `${paint('bold', firstLine(projectName(project), 500))}  ${projectFacts(project)}`,
        ...needs.slice(0, MAX_NEEDS).map((need) => `  ${paint('yellow', 'needs you')}  ${firstLine(need, 200)}`),
        ...(needs.length > MAX_NEEDS ? [`  and ${needs.length - MAX_NEEDS} more`] : []),
      ];
    });
    process.stdout.write(`${lines.join('\n') || 'nothing is running'}\n`);
  });
  example(command, 'kickmux ls');
}
