import { basename } from 'node:path';
import type { AgentSession } from '../../clis/session.ts';
import { errorMessage } from '../../common/errors.ts';
import { CANNOT_START } from '../../protocol/status.ts';
import { followSession, observe } from './activity.ts';
import { type Agent, liveFrom } from './agent.ts';
import { Launch } from './launch.ts';
import { onPersonInput } from './steering.ts';
import { openWorktree } from './worktree.ts';

/**
 * Ends the agent's process, if it has one, and starts another. `started` runs before anything is delivered to it.
 * Gives the reason if it could not start.
 */
export function relaunch(
  agent: Agent,
  reason: string,
  started?: (session: AgentSession) => void,
): Promise<string | undefined> {
  const previous = agent.launch;
  const ended = previous?.end();
  agent.saved.exit = null;
  agent.saved.retired = false;
  agent.launch = undefined;
  const { state } = agent.live.observation;
  agent.live = liveFrom({ state: 'starting', signal: 'process', reason, composer: 'none' }, agent.services.clock.now());
  if (state !== 'starting') agent.record('agent.state', { state: 'starting', signal: 'process', reason });

  const generation = ++agent.generation;
  const isWanted = (): boolean => !agent.closed && generation === agent.generation;
  const result = Promise.all([agent.lifecycle, ended])
    .then(async () => {
      if (isWanted()) await openWorktree(agent);
      if (isWanted()) start(agent, reason, started);
      return undefined;
    })
    .catch((error) => failToStart(agent, `cannot start: ${errorMessage(error)}`))
    .finally(() => previous?.session.dispose());
  agent.lifecycle = result;
  return result;
}

function failToStart(agent: Agent, failure: string): string {
  agent.services.panes.remove(agent.saved.name);
  agent.record('agent.failed', { state: 'exited', reason: failure });
  retire(agent, CANNOT_START, failure);
  return `${agent.saved.name}: ${failure}`;
}

function start(agent: Agent, reason: string, started: ((session: AgentSession) => void) | undefined): void {
  const { saved, services } = agent;
  agent.launch = new Launch(agent, (session) => {
    followSession(agent, session);
    started?.(session);
  });
  const { session } = agent.launch;
  services.panes.attach(saved.name, session.terminal, (data, typed) => onPersonInput(agent, data, typed));
  agent.record('agent.started', {
    state: 'starting',
    reason,
    pid: session.terminal.pid,
    program: basename(saved.config.command[0] ?? ''),
    cwd: saved.cwd,
    session: saved.context.id,
    automode: agent.automode,
    cost: saved.cost ?? undefined,
  });
  observe(agent, session.observation);
}

/** Ends the process and starts no other. Its last screen stays in the pane. */
export function retire(agent: Agent, code: number, reason: string): void {
  agent.saved.exit = { code, reason, byPerson: false, checkFailed: false };
  agent.saved.retired = true;
  agent.generation++;
  agent.lifecycle = Promise.all([agent.lifecycle, agent.launch?.end()]);
  observe(agent, { state: 'exited', signal: 'process', reason, composer: 'none' });
}
