import type { Command } from 'commander';
import { EXIT } from '../../common/errors.ts';
import { installation } from '../../common/installation.ts';
import { VERSION } from '../../package.ts';
import { callServer } from '../connect.ts';
import { example, print, projectOf, warn } from '../helpers.ts';

export function define(command: Command): void {
  example(command, '$EDITOR kickmux.yaml && kickmux reload').action(async () => {
    const project = projectOf(command);
    const named = command.optsWithGlobals().config !== undefined;
    const { upgraded } = await callServer(project, 'upgrade', installation());
    const { started, failures, notes } = await callServer(project, 'reload', {
      configFile: project.configFile,
      named,
      env: process.env,
    });
    if (upgraded) print(`upgraded to kickmux ${VERSION}; the agents went on`);
    print(['reloaded', ...started.map((name) => `started ${name}`), ...notes].join('\n'));
    for (const failure of failures) warn(failure);
    if (failures.length > 0) process.exitCode = EXIT.failure;
  });
}
