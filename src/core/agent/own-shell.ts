import { UserError } from '../../common/errors.ts';
import type { AgentConfig } from '../../config/schema.ts';

const SHELL = /(^|\/)(sh|ash|dash|bash|zsh|ksh|mksh|csh|tcsh|fish|nu|elvish|xonsh|pwsh)$/;
/** Options that leave a shell interactive, with no command or script to run. */
const INTERACTIVE = /^(-[ilf]+|--(login|interactive|norc|noprofile|no-rcs|no-config|private))$/;

/** A bare interactive shell that is given nothing of an agent's is the person's own, and has their rights. */
export function isOwnShell({ config }: { config: AgentConfig }): boolean {
  const { command, prompt, profile, ready, automode, skills, tabs, peers, done } = config;
  const [program = '', ...options] = command;
  const isAgent = [prompt, profile, ready, automode, done.check, ...skills, ...tabs, ...peers].some(Boolean);
  return !isAgent && SHELL.test(program) && options.every((option) => INTERACTIVE.test(option));
}

export function refuseForOwnShell(agent: { name: string; config: AgentConfig }): void {
  if (isOwnShell(agent)) throw new UserError(`${agent.name} is the person's own shell, and only they can type into it`);
}
