import { isDeepStrictEqual } from 'node:util';
import { errorMessage } from '../common/errors.ts';
import type { Config } from '../config/schema.ts';
import { type AgentSpec, exitOf, type SavedAgent } from '../core/agent/state.ts';
import { isTaskAgent } from '../core/backlog/crew-member.ts';
import { LessonLibrary } from '../lessons/library.ts';
import type { LaunchResult } from '../protocol/methods.ts';
import { SkillLibrary } from '../skills/library.ts';
import type { StoredAgent } from '../store/agent-file.ts';
import type { Journal } from '../store/journal.ts';
import { acceptConfig } from './accept-config.ts';
import type { AgentRunner } from './agent/runner.ts';
import { workplace } from './agent/worktree.ts';
import { closeBacklog, openBacklog } from './backlog/desk.ts';
import { type Environment, whyItWaits } from './environments.ts';
import { addAgent, agentsLeftBehind, closeAgent, restoreAgent, resume, watchSkills } from './roster.ts';
import type { Services } from './services.ts';

const LAUNCH_SETTINGS = ['command', 'profile', 'ready', 'cwd', 'env', 'worktree'] as const;

export function openLibraries(root: string, config: Config, { record }: Journal): Pick<Services, 'skills' | 'lessons'> {
  const lessons = new LessonLibrary({ root, config: config.lessons, record });
  lessons.watch();
  return { lessons, skills: new SkillLibrary({ root, dirs: config.skills.dirs, record }) };
}

/**
 * Takes up the agents that were left, and starts the configured ones that are not running.
 * The file is read again only while there are no agents.
 */
export async function up(
  services: Services,
  configFile: string | undefined,
  { once, fresh, env = process.env }: { once?: boolean; fresh?: boolean; env?: Environment },
): Promise<LaunchResult> {
  const { saved, agents, unreadable } = services;
  if (once && saved.launched && (agents.size > 0 || services.backlog)) return { started: [], failures: [], notes: [] };
  if (fresh) saved.paused = false;
  if (fresh || agents.size === 0 || !saved.launched) adopt(services, configFile);
  const [failures, notes]: [string[], string[]] = [[], []];
  // Its agents are about to be closed, which would park their tasks.
  if (fresh) await closeBacklog(services);
  const takeUp = async (stored: StoredAgent): Promise<void> => {
    const { name } = stored;
    const spec = saved.specs.find((each) => each.name === name);
    const runner = restoreAgent(services, stored, takesNewEnvironment(stored) ? { given: env } : { ifSame: env });
    if (fresh) return;
    if (stored.configured && !spec) {
      notes.push(`closed ${name}`);
      return closeAgent(runner, 'it was removed from the config', { keepMessages: false });
    }
    if (spec && (!stored.configured || spec.config.prompt !== stored.config.prompt || neverRan(runner)))
      return closeAgent(runner, 'it starts anew', { keepMessages: true });
    if (spec) update(runner, spec);
    const failure = await resume(runner, 'the server had stopped');
    if (failure) failures.push(failure);
    else if (runner.environmentIsLost) notes.push(`${name} waits: ${whyItWaits(name)}`);
    else
      notes.push(
        exitOf(runner.state) ? `${name} has ended; \`kickmux restart ${name}\` starts it again` : `resumed ${name}`,
      );
  };
  await Promise.all(
    agentsLeftBehind(services).map((stored) =>
      takeUp(stored).catch((error) => failures.push(`${stored.name}: cannot start: ${errorMessage(error)}`)),
    ),
  );
  if (fresh)
    await Promise.all([...agents.values()].map((each) => closeAgent(each, 'it starts anew', { keepMessages: true })));
  for (const runner of agents.values()) {
    if (!takesNewEnvironment(runner.state) || !runner.environmentIsLost) continue;
    runner.takeEnvironment(env);
    runner.dispatch({ type: 'forced', what: 'restart', byPerson: false });
    notes.push(`resumed ${runner.state.name}`);
  }
  const result = await startMissing(services, env);
  try {
    const progress = await openBacklog(services, { byPerson: true });
    if (progress) notes.push(progress);
  } catch (error) {
    if (agents.size === 0) throw error;
    failures.push(errorMessage(error));
  }
  if (saved.paused) notes.push('automation is paused; `kickmux pause --off` lets it go on');
  const warnings = [...unreadable].filter((problem) => !result.failures.some((failure) => failure.endsWith(problem)));
  unreadable.clear();
  return { started: result.started, failures: [...failures, ...result.failures], notes, warnings };
}

/** Applies the config file as it is now. */
export async function reload(
  services: Services,
  configFile: string | undefined,
  env?: Environment,
): Promise<LaunchResult> {
  const notes = adopt(services, configFile);
  const removed = [...services.agents.values()].filter(
    ({ state }) => state.configured && !(state.name in services.saved.config.agents),
  );
  await Promise.all(
    removed.map((agent) => closeAgent(agent, 'it was removed from the config', { keepMessages: false })),
  );
  services.journal.record('server.reloaded');
  const result = await up(services, configFile, { env });
  return { ...result, notes: [...notes, ...result.notes, ...removed.map(({ state }) => `closed ${state.name}`)] };
}

/** Makes the file the accepted config. Nothing changes if it is wrong. */
function adopt(services: Services, configFile: string | undefined): string[] {
  const { root, saved, journal } = services;
  const { config, specs } = acceptConfig(root, configFile);
  if (!isDeepStrictEqual([config.skills, config.lessons], [saved.config.skills, saved.config.lessons])) {
    void Promise.all([services.skills.close(), services.lessons.close()]);
    Object.assign(services, openLibraries(root, config, journal));
  }
  Object.assign(saved, { config, specs, configFile, launched: true });
  services.save();
  const notes = specs.flatMap((spec) => {
    const agent = services.agents.get(spec.name);
    return agent ? update(agent, spec) : [];
  });
  watchSkills(services);
  services.tabs.configure(config.tabs);
  return notes;
}

function update(runner: AgentRunner, spec: AgentSpec): string[] {
  const { state, services } = runner;
  const changed = (key: keyof AgentSpec['config']): boolean => !isDeepStrictEqual(state.config[key], spec.config[key]);
  const deferred: string[] = [...LAUNCH_SETTINGS, 'prompt' as const].filter(changed);
  const movedHandoff = state.config.handoff.file !== spec.config.handoff.file;
  runner.dispatch({ type: 'reconfigured', spec, place: workplace(services.root, state.slot, spec.config) });
  return [
    ...(deferred.length > 0 && !exitOf(state)
      ? [`${spec.name}: the new ${deferred.join(', ')} takes effect at \`kickmux restart ${spec.name}\``]
      : []),
    ...(movedHandoff ? [`${spec.name}: the new handoff.file takes effect once it is closed and started again`] : []),
  ];
}

/** One agent that cannot start does not stop the others. */
export async function startAgents(services: Services, specs: AgentSpec[], env?: Environment): Promise<LaunchResult> {
  const result: LaunchResult = { started: [], failures: [], notes: [] };
  await Promise.all(
    specs.map(async (spec) => {
      try {
        const failure = await addAgent(services, spec, env);
        if (failure) result.failures.push(failure);
        else result.started.push(spec.name);
      } catch (error) {
        result.failures.push(`${spec.name}: cannot start: ${errorMessage(error)}`);
      }
    }),
  );
  return result;
}

async function startMissing(services: Services, env: Environment): Promise<LaunchResult> {
  const { agents, saved } = services;
  const failed = [...agents.values()].filter((runner) => runner.state.configured && neverRan(runner));
  await Promise.all(failed.map((runner) => closeAgent(runner, 'it is being started again', { keepMessages: true })));
  // One that an earlier supervisor left is for `up` to take up, and must not be overwritten.
  const left = agentsLeftBehind(services).map(({ name }) => name);
  return startAgents(
    services,
    saved.specs.filter(({ name }) => !agents.has(name) && !left.includes(name)),
    env,
  );
}

/** What the config starts runs in the environment of whoever brings it up. An added pane had one of its own. */
function takesNewEnvironment(agent: SavedAgent): boolean {
  return agent.configured || isTaskAgent(agent);
}

function neverRan({ state }: AgentRunner): boolean {
  return state.lifecycle.phase === 'retired' && !state.wasEverReady && !state.mark && !state.lifecycle.exit.finished;
}
