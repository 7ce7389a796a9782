import { join } from 'node:path';
import { UsageError } from '../common/errors.ts';
import { EXCHANGE } from '../common/exchange.ts';
import { suggestion } from '../common/suggestion.ts';
import { type AgentSpec, blankLive, exitOf, isSupervised, newAgent, type SavedAgent } from '../core/agent/state.ts';
import { KINDS } from '../core/messages/kinds.ts';
import { namesCollide } from '../platform/file-names.ts';
import { endProcesses } from '../platform/process-tree.ts';
import { CANNOT_START } from '../protocol/status.ts';
import { readAgent, removeAgent, type StoredAgent, storedAgents } from '../store/agent-file.ts';
import { gitNow } from '../workspace/git.ts';
import { namedHandoffFile } from './agent/handoff-file.ts';
import { discardTerminal } from './agent/launch.ts';
import { AgentRunner } from './agent/runner.ts';
import { claimHandoffFile, claimSlot, releaseClaims } from './agent/slot.ts';
import { closeWorktree, workplace } from './agent/worktree.ts';
import { type Environment, keepEnvironment, keptEnvironment, matchesDigest, whyItWaits } from './environments.ts';
import type { HostLink } from './host-link.ts';
import type { Services } from './services.ts';

// The set of agents: adding, restoring and closing them.

const MAX_AGENTS = 256;

/** With no name, the only agent. */
export function agentNamed({ agents }: Services, name: string | undefined): AgentRunner {
  const names = [...agents.keys()];
  const agent = agents.get(name ?? (names.length === 1 ? (names[0] as string) : ''));
  if (agent) return agent;
  if (names.length === 0) throw new UsageError('no agent is running; start one with `kickmux up` or `kickmux add`');
  throw new UsageError(
    name === undefined ? `name an agent: ${names.join(', ')}` : `no agent is named "${name}"${suggestion(name, names)}`,
  );
}

/** Starts an agent on its first context. Gives the reason if its program could not start. */
export function addAgent(
  services: Services,
  spec: AgentSpec,
  environment: Environment = process.env,
): Promise<string | undefined> {
  const { name, config } = spec;
  if (services.agents.has(name)) throw new UsageError(`an agent named "${name}" exists already`);
  const twin = services.agents.keys().find((other) => namesCollide(name, other, join(services.root, EXCHANGE)));
  if (twin)
    throw new UsageError(`this disk takes "${name}" and "${twin}" for one name, so they would share files; rename one`);
  if (services.agents.size >= MAX_AGENTS) throw new UsageError(`one server runs at most ${MAX_AGENTS} agents`);
  // What people and scripts sent to an earlier agent of this name is still owed.
  const { messages = [], sources = [] } = readAgent(services.paths, name, problemTeller(services)) ?? {};
  const slot = claimSlot(services, name);
  const place = workplace(services.root, slot, config);
  const state = newAgent(
    {
      ...spec,
      ...place,
      startCommit: place.worktree ? undefined : gitNow(place.cwd, 'rev-parse', '--verify', '--quiet', 'HEAD').trim(),
      slot,
      addedAt: Math.max(Date.now(), ...[...services.agents.values()].map((other) => other.state.addedAt + 1)),
      messages: messages.flatMap((message) =>
        KINDS[message.kind].irreplaceable ? { ...message, remembered: false } : [],
      ),
      sources,
    },
    services.clock.now(),
  );
  const runner = enrol(services, state);
  runner.takeEnvironment(environment);
  runner.dispatch({ type: 'begun', earlierHandoff: runner.handoffFile.archiveUnseen() });
  runner.open();
  return whyNotStarted(runner);
}

/** The agents that an earlier supervisor left and this one has not taken up. */
export function agentsLeftBehind(services: Services): StoredAgent[] {
  return storedAgents(services.paths, problemTeller(services)).filter(
    ({ lifecycle, name }) => lifecycle.phase !== 'closed' && !services.agents.has(name),
  );
}

/**
 * Takes up an agent that an earlier supervisor left, with its process if that has lived on. Otherwise `resume` starts one.
 * Where the host no longer has its environment, it takes the `given` one, or another `ifSame` as its own was.
 */
export function restoreAgent(
  services: Services,
  stored: StoredAgent,
  { given, ifSame = process.env }: { given?: Environment; ifSame?: Environment } = {},
): AgentRunner {
  const { savedAt, ...saved } = stored;
  if (saved.slot === saved.name) claimSlot(services, saved.name);
  // The project's folder may have moved.
  const place = workplace(services.root, saved.slot, saved.config);
  const runner = enrol(services, { ...saved, ...place });
  const environment =
    keptEnvironment(services, saved.name) ?? given ?? (matchesDigest(ifSame, saved.environmentDigest) && ifSame);
  if (environment) runner.takeEnvironment(environment);
  runner.dispatch({ type: 'restored', savedAt });
  const held = services.host.unclaimed.get(saved.launchId ?? '');
  if (held) runner.launcher.adopt(held);
  runner.open();
  return runner;
}

/** Gives the reason if its program could not start. */
export function resume(runner: AgentRunner, reason: string): Promise<string | undefined> {
  if (runner.launcher.wasAdopted) return Promise.resolve(undefined);
  const hadEnded = exitOf(runner.state) !== null;
  const withheld = runner.environmentIsLost ? whyItWaits(runner.state.name) : undefined;
  runner.dispatch({ type: 'resumed', reason, withheld });
  return hadEnded ? Promise.resolve(undefined) : whyNotStarted(runner);
}

export function watchSkills({ skills, agents }: Services): void {
  skills.watch([...new Set([...agents.values()].flatMap(({ state }) => state.config.skills))]);
}

/** Ends what an earlier supervisor left running, but for the launches of these agents that the host still holds. */
export async function endSurvivors(host: HostLink, agents: SavedAgent[]): Promise<void> {
  const stray = [...host.unclaimed.values()].filter(({ id }) => !agents.some(({ launchId }) => launchId === id));
  const markers = agents.flatMap(({ launchId = '', check }) => [!host.unclaimed.has(launchId) && launchId, check?.id]);
  await Promise.all([
    ...markers.map((marker) => marker && endProcesses({ marker })),
    ...stray.map((held) => discardTerminal(host, held)),
  ]);
}

/** Ends an agent's processes and keeps its state, for the next `up`. With `tidy`, a worktree that holds nothing goes. */
export async function suspendAgent(runner: AgentRunner, reason: string, { tidy }: { tidy: boolean }): Promise<void> {
  const wasSupervised = isSupervised(runner.state);
  // No launch would make its worktree again, and its check may have to run there.
  const needsItsTree = exitOf(runner.state) !== null && runner.state.mark !== null;
  runner.dispatch({ type: 'suspended', reason });
  await runner.halted();
  if (tidy && wasSupervised && !needsItsTree) await closeWorktree(runner);
  releaseClaims(runner.services, runner.state.name, runner.handoffFile.path);
}

/** Ends an agent. With `keepMessages`, what people and scripts sent it waits for its next start. */
export async function closeAgent(
  runner: AgentRunner,
  reason: string,
  { keepMessages }: { keepMessages: boolean },
): Promise<void> {
  const { services } = runner;
  const { name } = runner.state;
  const wasSupervised = isSupervised(runner.state);
  runner.dispatch({ type: 'closed', reason, keepMessages });
  await runner.halted();
  if (!wasSupervised) return;
  await closeWorktree(runner);
  if (runner.state.messages.length === 0) removeAgent(services.paths, name);
  runner.record('agent.closed', { state: 'exited', reason });
  services.agents.delete(name);
  keepEnvironment(services, name, null);
  runner.launch?.session.dispose();
  releaseClaims(services, name, runner.handoffFile.path);
  services.changed();
}

function enrol(services: Services, saved: SavedAgent): AgentRunner {
  const handoffFile = namedHandoffFile(saved);
  if (handoffFile) claimHandoffFile(services, handoffFile);
  const live = blankLive('starting', 'launching', services.clock.now());
  const runner = new AgentRunner(services, { ...saved, live });
  services.agents.set(saved.name, runner);
  watchSkills(services);
  return runner;
}

async function whyNotStarted(runner: AgentRunner): Promise<string | undefined> {
  await runner.launcher.settled;
  const exit = exitOf(runner.state);
  return exit?.code === CANNOT_START && !runner.launch ? `${runner.state.name}: ${exit.reason}` : undefined;
}

export function problemTeller({ journal, unreadable }: Services): (reason: string) => void {
  return (reason) => {
    if (!unreadable.has(reason)) journal.record('server.error', { reason });
    unreadable.add(reason);
  };
}
