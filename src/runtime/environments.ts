import { hash } from 'node:crypto';
import { outsidePane } from '../common/environment.ts';
import { randomId } from '../common/ids.ts';
import type { Journal } from '../store/journal.ts';
import type { HostLink } from './host-link.ts';

// An agent keeps the environment of the command that started it. Only the host's memory holds that across supervisors.

export type Environment = Record<string, string | undefined>;

interface Services {
  host: HostLink;
  journal: Journal;
}

/** These tell one shell, window or login from another, and say nothing about the work. */
const OF_THE_MOMENT =
  /^(_|(OLD)?PWD|SHLVL|PS\d|LINES|COLUMNS|(COLOR)?TERM|STY|WINDOW(ID)?|GPG_TTY|SSH_(TTY|CLIENT|CONNECTION|AUTH_SOCK|AGENT_PID)|XDG_SESSION_\w+|(TERM|TMUX|ZELLIJ|KITTY|WEZTERM|ITERM|KONSOLE|VTE|WT|GNOME_TERMINAL|ALACRITTY|VSCODE)(_\w+)?|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|SECURITYSESSIONID)$/;
const SUPERVISOR = 'environment';

const noteOf = (agent: string): string => `environment of ${agent}`;

/** All that is saved of an environment: enough to know it again. */
export function digestOf(environment: Environment, salt: string = randomId(16)): string {
  // The keeper's shell drops names that are not words.
  const lasting = Object.entries(outsidePane(environment)).filter(
    ([name]) => /^\w+$/.test(name) && !OF_THE_MOMENT.test(name),
  );
  return `${salt}:${hash('sha256', JSON.stringify([salt, lasting.sort(([one], [other]) => (one < other ? -1 : 1))]))}`;
}

/** State from a release that saved no digest matches any. */
export function matchesDigest(environment: Environment, digest: string | undefined): boolean {
  return digest === undefined || digestOf(environment, digest.split(':')[0]) === digest;
}

export function keepEnvironment({ host, journal }: Services, agent: string, environment: Environment | null): void {
  if (environment) journal.redactor.learn(environment);
  host.note(noteOf(agent), environment && outsidePane(environment));
}

export function keptEnvironment({ host }: Services, agent: string): Environment | undefined {
  return host.notes[noteOf(agent)] as Environment | undefined;
}

/** Tabs and notifications run in the supervisor's own environment, which `up` and `reload` add to. */
export function extendOwnEnvironment({ host, journal }: Services, added?: Environment): void {
  const given = added ?? (host.notes[SUPERVISOR] as Environment | undefined);
  Object.assign(process.env, given && outsidePane(given));
  journal.redactor.learn(process.env);
  if (added) host.note(SUPERVISOR, process.env);
}

export function whyItWaits(agent: string): string {
  return `the environment that it was started with is gone; run \`kickmux restart ${agent}\` where its variables are set`;
}
