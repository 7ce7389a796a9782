import { MINUTE } from '../../common/duration.ts';
import { type Agent, exitOf } from '../agent/state.ts';
import { turnIsOver } from '../rules/rule.ts';
import type { CrewMember } from './state.ts';

export const TASK_VARIABLE: string = 'KICKMUX_TASK';

/** The time that a declined dialog has to close. */
const DECLINE_MARGIN = MINUTE;

export function isTaskAgent({ config, configured }: Pick<Agent, 'config' | 'configured'>): boolean {
  return !configured && TASK_VARIABLE in config.env;
}

export interface Surroundings {
  now: number;
  headless: boolean;
  /** How long a dialog waits before it is declined, if it ever is. */
  patience: number | undefined;
}

/** What an agent's state means for its task. */
export function memberOf(agent: Agent, surroundings: Surroundings): CrewMember {
  const [standing, reason = ''] = standingOf(agent, surroundings);
  return { standing, reason, cost: agent.usage.cost ?? 0, tokens: agent.usage.tokens ?? 0 };
}

function standingOf(agent: Agent, { now, headless, patience }: Surroundings): [CrewMember['standing'], string?] {
  const { mark, live, lifecycle, check, messages, wasEverReady } = agent;
  const { state } = live.observation;
  const need = live.outlook.needsPerson;
  const cause = agent.rules.attention?.told;
  const hasRetired = lifecycle.phase === 'retired';
  if (mark?.kind === 'done' && !mark.outdated && !check) {
    // Until its turn is over it may still change its files.
    const isAtRest =
      hasRetired ||
      need !== undefined ||
      ((turnIsOver(state) || state === 'limited') && !messages.some(({ wakes }) => wakes));
    return isAtRest ? ['done', mark.reason.replace(/^(?:claimed|checked): /, '')] : ['working'];
  }
  if (hasRetired && !mark && !check) {
    const reason = need ?? exitOf(agent)?.reason;
    return wasEverReady
      ? ['stuck', `its agent ended: ${reason}`]
      : ['broken', `the agent ended before its first prompt: ${reason}`];
  }
  if (!need) return [state === 'limited' ? 'limited' : 'working'];
  // Trust, a login, a limit or an outage. Where the person can come and see to it, its pane stays open for them.
  const isCommon = !wasEverReady || state === 'limited' || state === 'error';
  if (isCommon) return headless || mark ? ['broken', `${agent.name} needs a person: ${need}`] : ['limited'];
  const isAboutToPass =
    cause === 'draft' ||
    (cause === 'blocked' && patience !== undefined && now < live.stateSince + patience + DECLINE_MARGIN);
  return isAboutToPass && !(headless && cause === 'draft') ? ['working'] : ['stuck', need];
}
