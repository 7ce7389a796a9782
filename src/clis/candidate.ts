import { realpathSync } from 'node:fs';
import type { Place } from './adapter.ts';
import { readCommand } from './command.ts';
import type { Candidate } from './preflight.ts';
import type { Profile } from './profile.ts';
import { cliOf } from './registry.ts';

/** The CLI's arguments and variables, once its launchers have done their part. */
export function candidateOf(command: string[], { cwd, env }: Place): Candidate {
  const { args, variables } = readCommand(command, env);
  return { cwd, env: { ...env, ...variables }, args };
}

/** kickmux reads no file for an agent that the agent's CLI would keep from it, under either of the file's names. */
export function ruleAgainstReading(
  file: string,
  profile: Profile,
  command: string[],
  place: Place,
): string | undefined {
  const candidate = candidateOf(command, place);
  const ruleFor = (path: string, cwd: string): string | undefined =>
    cliOf(profile)?.ruleAgainstReading?.(path, { ...candidate, cwd });
  return ruleFor(file, place.cwd) ?? ruleFor(realpathSync(file), realpathSync(place.cwd));
}
