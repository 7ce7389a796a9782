import type { Command } from 'commander';
import { UsageError } from '../common/errors.ts';
import type { Project } from '../common/project.ts';
import { VERSION } from '../package.ts';
import { COMMANDS, type CommandName, GROUPS } from './command-table.ts';
import { baseProgram } from './execute.ts';
import { example, projectOf } from './helpers.ts';
import { beforeDashes, type CommandLine } from './words.ts';

/** What bare `kickmux` and `kickmux -- COMMAND` do. */
export type Attach = (project: Project, command: string[]) => Promise<void>;

const attachHere: Attach = async (project, command) => {
  const { startAndAttach } = await import('./attach.ts');
  await startAndAttach(project, command, async () =>
    (await import('./welcome.ts')).welcome(project, (chosen) => startAndAttach(project, chosen)),
  );
};

/** The command line. Only the command that `line` names is loaded, which keeps start-up short. */
export async function createProgram(line: CommandLine, attach: Attach = attachHere): Promise<Command> {
  const { name, words, asksAbout } = line;
  const program = baseProgram()
    .description(
      'Runs AI coding agents in terminal panes and keeps them on task.\nWith no command, it starts the agents of kickmux.yaml if needed, and attaches.',
    )
    .usage('[options] [command]\n       kickmux [options] -- COMMAND...')
    .version(VERSION);
  if (isCommand(name)) {
    await define(addCommand(program, name));
    return program;
  }
  if (name !== undefined && name !== 'help') throw await unknownCommand(name);
  if (name || asksAbout) return withAllCommands(program, words);

  // With no commands listed, what follows `--` is a program even if it has the name of one.
  return program.allowExcessArguments().action(() => attach(projectOf(program), program.args));
}

async function withAllCommands(program: Command, words: string[]): Promise<Command> {
  // Listed for help alone. It is taken out before parsing, so that a command's own `--host` stays its own.
  program.option('--host <host[:dir]>', 'run on another machine over SSH; give it before the command');
  for (const [group, names] of Object.entries(GROUPS)) {
    for (const name of names) {
      const command = addCommand(program, name).helpGroup(`${group}:`);
      if (words.includes(name)) await define(command);
    }
  }
  const [, topic] = beforeDashes(words).slice(words.indexOf('help'));
  if (words.includes('help') && topic && !topic.startsWith('-') && !isCommand(topic)) throw await unknownCommand(topic);
  program.commandsGroup('Help:').helpCommand('help [command]', 'Show help for a command, with an example');
  program.configureHelp({ subcommandTerm: (command) => command.name() });
  return example(program, 'kickmux demo', 'kickmux -- claude', 'kickmux run --prompt "Fix the failing test" -- claude');
}

function isCommand(name: string | undefined): name is CommandName {
  return name !== undefined && Object.hasOwn(COMMANDS, name);
}

function addCommand(program: Command, name: CommandName): Command {
  return program.command(name).description(COMMANDS[name].summary);
}

async function define(command: Command): Promise<void> {
  (await COMMANDS[command.name() as CommandName].load()).define(command, createProgram);
  for (const argument of command.registeredArguments)
    if (argument.name() === 'agent') argument.description ||= "default: the pane's own agent, or the only one";
}

async function unknownCommand(name: string): Promise<UsageError> {
  const { suggestion } = await import('../common/suggestion.ts');
  const asAgent = `; to run it as an agent, write \`kickmux -- ${name}\``;
  return new UsageError(
    `unknown command "${name}"${suggestion(name, Object.keys(COMMANDS)).replace(/; expected.*/, () => asAgent)}`,
  );
}
