import { AGENT_COMMANDS } from '../adapter.ts';
import { isOwnCommand } from '../own-command.ts';

type Rules = string | Record<string, string>;
/** OpenCode's `permission` setting. Of the rules that match, the last one wins. */
export type Permissions = Record<string, Rules>;

/** The patterns to allow, for each kind of permission. */
export type Grants = Record<string, string[]>;

export const OWN_COMMANDS: string[] = AGENT_COMMANDS.map((command) => `${command} *`);

/**
 * Puts `grants` right after the user's catch-all, where that one asks. So they never undo a deny, and any narrower
 * rule of the user's still wins. `fallbacks` is what OpenCode does for a kind when no rule is given, if not to allow.
 */
export function withGrants(permissions: Permissions, grants: Grants, fallbacks: Permissions = {}): Permissions {
  const granted = Object.entries(grants).flatMap(([kind, patterns]) => {
    const given = permissions[kind];
    const rules = Object.entries(typeof given === 'string' ? { '*': given } : (given ?? {}));
    const catchAll = rules.findIndex(([pattern]) => pattern === '*');
    if ((rules[catchAll]?.[1] ?? permissions['*'] ?? fallbacks[kind]) !== 'ask') return [];
    const added = patterns.filter((pattern) => !rules.some(([own]) => own === pattern));
    const allowed = added.map((pattern): [string, string] => [pattern, 'allow']);
    return [[kind, Object.fromEntries(rules.toSpliced(catchAll + 1, 0, ...allowed))]];
  });
  return { ...permissions, ...Object.fromEntries(granted) };
}

/**
 * OpenCode matches a rule against each command in a line, and overlooks redirections and assignments. Where those
 * could ride on the grant, this adds a command that does nothing and that no grant covers, so the person is asked.
 */
export function withoutFreeRide(command: string): string {
  const rides =
    /[>=\\$`]|--f/.test(command.replace(/['"]/g, '')) &&
    AGENT_COMMANDS.some((own) => command.includes(own)) &&
    !isOwnCommand(command);
  return rides ? `: more than a kickmux command; ${command}` : command;
}
