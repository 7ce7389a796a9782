import { rmSync } from 'node:fs';
import { UsageError } from '../common/errors.ts';
import { suggestion } from '../common/suggestion.ts';
import { endProcesses } from '../platform/process-tree.ts';
import { recordOutcome } from '../store/ledger.ts';
import { readState } from '../store/state-file.ts';
import { recordUsage } from './agent/activity.ts';
import { Agent } from './agent/agent.ts';
import { begin, newContext, revive } from './agent/contexts.ts';
import { claimDone } from './agent/done.ts';
import { type AgentSpec, agentFile, type SavedAgent } from './agent/saved.ts';
import { claimSlot, releaseSlot } from './agent/slot.ts';
import { closeWorktree, workplace } from './agent/worktree.ts';
import { emptyOutbox } from './delivery/outbox.ts';
import type { Services } from './services.ts';

// The set of agents: adding, restoring and closing them.

const MAX_AGENTS = 256;

/** With no name, the only agent. */
export function agentNamed({ agents }: Services, name: string | undefined): Agent {
  const names = [...agents.keys()];
  const agent = agents.get(name ?? (names.length === 1 ? (names[0] as string) : ''));
  if (agent) return agent;
  if (names.length === 0) throw new UsageError('no agent is running; start one with `kickmux up` or `kickmux add`');
  throw new UsageError(
    name === undefined ? `name an agent: ${names.join(', ')}` : `no agent is named "${name}"${suggestion(name, names)}`,
  );
}

/** Starts an agent on its first context. Gives the reason if its program could not start. */
export function addAgent(services: Services, spec: AgentSpec): Promise<string | undefined> {
  const { name, config } = spec;
  if (services.agents.has(name)) throw new UsageError(`an agent named "${name}" exists already`);
  if (services.agents.size >= MAX_AGENTS) throw new UsageError(`one server runs at most ${MAX_AGENTS} agents`);
  const now = services.clock.now();
  const slot = claimSlot(services, name);
  const agent = enrol(services, {
    ...spec,
    active: true,
    addedAt: Math.max(Date.now(), ...[...services.agents.values()].map(({ saved }) => saved.addedAt + 1)),
    slot,
    ...workplace(services.root, slot, config),
    task: config.prompt,
    automode: {},
    mark: null,
    spent: { since: now, wakeups: 0, asks: 0, cost: 0 },
    cost: null,
    exit: null,
    retired: false,
    wasEverReady: false,
    context: newContext(services, name),
    rules: {},
    // What was accepted before `down` is still owed.
    outbox: readState<SavedAgent>(agentFile(services.paths, name))?.outbox ?? emptyOutbox(),
  });
  return agent.atomically(() => begin(agent));
}

/** Takes up an agent that an earlier server left. Its process is started by `resume`. */
export function restoreAgent(services: Services, saved: SavedAgent): Agent {
  if (saved.slot === saved.name) claimSlot(services, saved.name);
  return enrol(services, saved);
}

export async function resume(agent: Agent, reason: string): Promise<string | undefined> {
  if (agent.saved.checkId) void claimDone(agent, 'the check was interrupted');
  agent.wake();
  return agent.saved.exit ? undefined : revive(agent, reason);
}

function enrol(services: Services, saved: SavedAgent): Agent {
  const agent = new Agent(services, saved);
  services.agents.set(saved.name, agent);
  watchSkills(services);
  services.changed();
  return agent;
}

export function watchSkills({ skills, agents }: Services): void {
  skills.watch([...new Set([...agents.values()].flatMap(({ saved }) => saved.config.skills))]);
}

/** Ends what the agent's launch and done check have left running. */
export async function endSurvivors({ launchId, checkId }: SavedAgent): Promise<void> {
  await Promise.all([launchId, checkId].map((marker) => marker && endProcesses({ marker })));
}

/** Ends supervision, and then the agent's processes. */
function halt(agent: Agent): Promise<unknown> {
  agent.closed = true;
  agent.services.clock.cancel(agent.wake);
  const ended = agent.launch?.end();
  agent.save();
  return Promise.all([
    agent.lifecycle,
    ended,
    endSurvivors(agent.saved),
    agent.spool.close(),
    agent.handoffFile.close(),
  ]);
}

/** Ends an agent's processes and keeps its state, for the next server to resume. */
export async function suspendAgent(agent: Agent, reason: string): Promise<void> {
  await (agent.closed ? agent.lifecycle : halt(agent));
  if (!agent.saved.exit) agent.record('agent.state', { state: 'exited', signal: 'process', reason });
}

/** Ends an agent. With `keepMessages`, what people and scripts sent it waits for its next start. */
export async function closeAgent(
  agent: Agent,
  reason: string,
  { keepMessages }: { keepMessages: boolean },
): Promise<void> {
  const { services, saved, outbox } = agent;
  if (agent.closed) return void (await agent.lifecycle);
  saved.active = false;
  agent.lifecycle = halt(agent).then(() => closeWorktree(agent));
  await agent.lifecycle;

  outbox.drop(({ kind }) => !keepMessages || (kind !== 'send' && kind !== 'nudge'), reason);
  if (outbox.messages.length === 0) rmSync(agentFile(services.paths, saved.name), { force: true });
  if (saved.cost !== null) recordUsage(agent);
  recordOutcome(services.root, saved.context.id, 'closed');
  agent.record('agent.closed', { state: 'exited', reason });
  services.agents.delete(saved.name);
  services.panes.remove(saved.name);
  agent.launch?.session.dispose();
  releaseSlot(services, saved.name);
  services.changed();
}
