import { UsageError } from '../common/errors.ts';
import { suggestion } from '../common/suggestion.ts';

/** What the keys after the prefix do. The names are those of `keys:` in the config. */
export const ACTIONS = {
  kick: { key: 'k', does: 'kick now' },
  refresh: { key: 'f', does: 'refresh skills' },
  improve: { key: 'i', does: 'self-improve' },
  restart: { key: 'r', does: 'restart through a handoff' },
  restartNow: { key: 'R', does: 'restart now' },
  automode: { key: 'a', does: 'automode on or off' },
  pause: { key: 'p', does: 'pause all automation' },
  new: { key: 'c', does: 'new agent' },
  shell: { key: '!', does: 'new shell of your own' },
  close: { key: 'x', does: 'close agent' },
  quit: { key: 'q', does: 'stop everything' },
  next: { key: 'n', does: 'next agent' },
  previous: { key: 'b', does: 'previous agent' },
  attention: { key: 'w', does: 'next that needs you' },
  overview: { key: 'o', does: 'overview of all agents' },
  find: { key: '/', does: 'find an agent' },
  diff: { key: 'v', does: 'view its changes' },
  inbox: { key: 'm', does: 'inbox: read and answer' },
  tasks: { key: 't', does: 'task board' },
  projects: { key: 'P', does: 'switch project' },
  grid: { key: 'g', does: 'grid or single pane' },
  zoom: { key: 'z', does: 'zoom' },
  panels: { key: 's', does: 'side panels' },
  scroll: { key: '[', does: 'scroll, search and copy' },
  log: { key: 'l', does: 'log' },
  detach: { key: 'd', does: 'detach' },
  help: { key: '?', does: 'help' },
} as const;
export type KeyAction = keyof typeof ACTIONS;

export interface Bindings {
  prefix: string;
  /** An action has no key once another action was given its default one. */
  keys: Partial<Record<KeyAction, string>>;
}

const NAMED_KEYS = [
  ...'Space Enter Tab Escape Backspace Insert Delete Up Down Left Right Home End PageUp PageDown'.split(' '),
  ...Array.from({ length: 12 }, (_, index) => `F${index + 1}`),
];
const WRITTEN_KEY = /^((?:(?:ctrl|control|c|alt|meta|m)[+-]|\^)*)(.+)$/iu;
/** Most terminals send these exactly as they send Tab, Enter, Escape or Backspace, or not at all. */
const AMBIGUOUS = /Ctrl\+(Alt\+)?([HIJM]|[^A-Z\\\]^_])$|Alt\+[[\]OP_]$/u;

/** The one spelling of a key, as in `k`, `R`, `Ctrl+Q`, `Alt+x` or `F2`. */
export function keyName(base: string, ctrl: boolean, alt: boolean): string {
  const key = base === ' ' ? 'Space' : base;
  return `${ctrl ? 'Ctrl+' : ''}${alt ? 'Alt+' : ''}${ctrl && key.length === 1 ? key.toUpperCase() : key}`;
}

function parseKey(written: string, place: string): string {
  const [, modifiers = '', rest = ''] = WRITTEN_KEY.exec(written.trim() || written) ?? [];
  const named = NAMED_KEYS.find((name) => name.toLowerCase() === rest.toLowerCase());
  if (!named && !/^\P{C}$/u.test(rest))
    throw new UsageError(`${place}: "${written}" is not a key; write it like k, Ctrl+A, Alt+x or F2`);
  const name = keyName(named ?? rest, /[c^]/i.test(modifiers), /alt|m/i.test(modifiers));
  if (AMBIGUOUS.test(name)) throw new UsageError(`${place}: terminals cannot tell ${name} from other keys`);
  return name;
}

export function resolveBindings(writtenPrefix: string, written: Record<string, string>): Bindings {
  const prefix = parseKey(writtenPrefix, 'prefix');
  if (!/^(Ctrl\+.|Alt\+.|F\d)/.test(prefix))
    throw new UsageError(`prefix: ${prefix} is needed for typing; choose a key with Ctrl or Alt, or a function key`);
  const owners = new Map<string, string>([...'123456789'].map((digit) => [digit, `switches to agent ${digit}`]));
  owners.set(prefix, 'is the prefix');
  const keys: Bindings['keys'] = {};
  const actions = Object.keys(ACTIONS) as KeyAction[];
  for (const [name, writtenKey] of Object.entries(written)) {
    const action = actions.find((known) => known.toLowerCase() === name.toLowerCase());
    if (!action) throw new UsageError(`keys: unknown action "${name}"${suggestion(name, actions)}`);
    const key = parseKey(writtenKey, `keys.${name}`);
    if (owners.has(key)) throw new UsageError(`keys.${name}: ${key} ${owners.get(key)}`);
    owners.set(key, `is also given to ${name}`);
    keys[action] = key;
  }
  for (const action of actions) if (!owners.has(ACTIONS[action].key)) keys[action] ??= ACTIONS[action].key;
  return { prefix, keys };
}

/** Throws a UsageError for a wrong `prefix:` or `keys:`. */
export function checkKeys(prefix: string, keys: Record<string, string>): void {
  resolveBindings(prefix, keys);
}
