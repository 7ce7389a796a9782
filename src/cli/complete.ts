import type { Argument, Command, Option } from 'commander';
import { findProject, type Project } from '../common/project.ts';
import { MESSAGE_KINDS } from '../protocol/events.ts';
import { AGENT_MARKS, AGENT_STATES } from '../protocol/status.ts';
import { callServer } from './connect.ts';
import type { CreateProgram } from './quick-commands.ts';
import { readCommandLine } from './words.ts';

export type Completion = [word: string, description?: string];

type Source = (project: Project) => Promise<readonly string[]> | readonly string[];

/** By the name of an argument or an option. */
const SOURCES: Record<string, Source> = {
  agent: (project) => namesOf(project, 'agents'),
  // The first of `send`'s words.
  words: (project) => namesOf(project, 'agents'),
  tab: (project) => namesOf(project, 'tabs'),
  state: () => [...AGENT_STATES, ...AGENT_MARKS],
  type: () => MESSAGE_KINDS,
  shell: () => ['bash', 'zsh', 'fish'],
  profile: async () => [...Object.keys((await import('../clis/registry.ts')).KNOWN_CLIS), 'generic'],
};

/** What may stand in place of the last word, which is being typed. With none, the shell offers files. */
export async function complete(typed: string[], createProgram: CreateProgram): Promise<Completion[]> {
  const [before, partial] = [typed.slice(0, -1), typed.at(-1) ?? ''];
  if (before.includes('--')) return [];
  const { name, words, host } = readCommandLine(before);
  const program = await createProgram({ name: undefined, words: name ? [name] : [], host, asksAbout: true });
  const { command, position, awaiting, config } = walk(program, name === 'help' ? [] : words);
  const valuesOf = async (slot: Argument | Option | undefined): Promise<Completion[]> => {
    // This machine's agents say nothing about another's.
    const source = host ? undefined : SOURCES[slot?.name() ?? ''];
    return (slot?.argChoices ?? (await source?.(findProject(config))) ?? []).map((word) => [word]);
  };
  const help = command.createHelp();
  const candidates: Completion[] = awaiting
    ? await valuesOf(awaiting)
    : partial.startsWith('-')
      ? help.visibleOptions(command).map(({ long = '', description }) => [long, description])
      : command.commands.length > 0
        ? help.visibleCommands(command).map((each) => [each.name(), each.description()])
        : await valuesOf(command.registeredArguments[position]);
  return candidates.filter(([word]) => word.startsWith(partial));
}

interface Place {
  command: Command;
  /** How many of its arguments are given. */
  position: number;
  /** An option whose value comes next. */
  awaiting?: Option;
  config?: string;
}

function walk(program: Command, words: string[]): Place {
  const place: Place = { command: program, position: 0 };
  for (const word of words) {
    const { command, awaiting } = place;
    const subcommand = command.commands.find((each) => each.name() === word);
    place.awaiting = undefined;
    if (awaiting?.long === '--config') place.config = word;
    if (awaiting) continue;
    if (subcommand) place.command = subcommand;
    else if (!/^-./.test(word)) place.position++;
    else
      place.awaiting = [...command.options, ...program.options].find(
        ({ long, short, required }) => required && (word === long || word === short),
      );
  }
  return place;
}

/** Those that run, or else those of the config. */
async function namesOf(project: Project, kind: 'agents' | 'tabs'): Promise<string[]> {
  const status = await callServer(project, 'status', null).catch(() => undefined);
  if (status) return status[kind].map(({ name }) => name);
  return Object.keys((await import('../config/load.ts')).loadConfig(project.configFile)[kind]);
}
