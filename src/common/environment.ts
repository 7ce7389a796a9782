const PANE_VARIABLES = /^KICKMUX_(AGENT|DIR|LAUNCH|REQUESTS|RUN|SHELL|HOOK\w*)$/;

/** An environment without the variables that tie a process to a pane. */
export function outsidePane(env: Record<string, string | undefined>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).filter(
      (entry): entry is [string, string] => entry[1] !== undefined && !PANE_VARIABLES.test(entry[0]),
    ),
  );
}

/** Whether this process runs in one of the project's panes, where its screen would show itself without end. */
export function isInPaneOf(root: string): boolean {
  const { KICKMUX_AGENT, KICKMUX_DIR, KICKMUX_SHELL } = process.env;
  return KICKMUX_SHELL === root || (KICKMUX_DIR === root && Boolean(KICKMUX_AGENT));
}

/** The person's own shell in a pane carries a launch's marker too, and is no agent. */
export function isInAgentsPane(): boolean {
  return Boolean(process.env.KICKMUX_LAUNCH) && !process.env.KICKMUX_SHELL;
}

/** What agents, and the commands that they can change, start from. The phone's token would let them answer for the person. */
export function forAgents(env: Record<string, string | undefined>): Record<string, string> {
  return outsidePane({ ...env, NTFY_TOKEN: undefined });
}
