import { UserError } from '../common/errors.ts';

/** Refuses a command in any agent's pane, of this project or of another. */
export function requirePerson(what: string): void {
  const { KICKMUX_AGENT: agent } = process.env;
  if (agent) throw new UserError(`${what} is for the person; run it outside ${agent}'s pane`);
}
