#!/usr/bin/env node
// The installed command. It loads nothing until it knows that this Node can run the rest.

const OLDEST_NODE = 26;

if (Number.parseInt(process.versions.node, 10) < OLDEST_NODE) {
  console.error(`kickmux: needs Node ${OLDEST_NODE} or later, and this is Node ${process.versions.node}`);
  process.exitCode = 1;
} else {
  // Node's default folder is in /tmp, where another user could leave code for us to run.
  process.getBuiltinModule('node:module').enableCompileCache(`${__dirname}/compiled`);
  const hookOptions = lessonHookOptions(process.argv.slice(2));
  if (hookOptions) require(`${__dirname}/lesson-hook.cjs`).runHook(hookOptions);
  else require(`${__dirname}/dispatch.cjs`);
}

/** `lesson hook` starts for every tool call, and has no time for the parser of command lines. */
function lessonHookOptions([command, subcommand, ...rest]: string[]): Record<string, string> | undefined {
  if (command !== 'lesson' || subcommand !== 'hook') return undefined;
  const options: Record<string, string> = {};
  while (rest.length > 0) {
    const [name = '', value] = rest.splice(0, 2);
    if (value === undefined || !/^--(dir|config|category)$/.test(name)) return undefined;
    options[name.slice(2)] = value;
  }
  return options;
}
