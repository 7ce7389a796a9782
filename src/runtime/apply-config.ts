import { isDeepStrictEqual } from 'node:util';
import { errorMessage } from '../common/errors.ts';
import type { Config } from '../config/schema.ts';
import { LessonLibrary } from '../lessons/library.ts';
import type { LaunchResult } from '../protocol/methods.ts';
import { SkillLibrary } from '../skills/library.ts';
import type { Journal } from '../store/journal.ts';
import { acceptConfig } from './accept-config.ts';
import { withdrawTimers } from './agent/actions.ts';
import type { Agent } from './agent/agent.ts';
import { type AgentSpec, savedAgents } from './agent/saved.ts';
import { stepIn } from './agent/steering.ts';
import { workplace } from './agent/worktree.ts';
import { addAgent, closeAgent, restoreAgent, resume, watchSkills } from './roster.ts';
import type { Services } from './services.ts';

const LAUNCH_SETTINGS = ['command', 'profile', 'ready', 'cwd', 'env', 'worktree'] as const;

export function openLibraries(root: string, config: Config, { record }: Journal): Pick<Services, 'skills' | 'lessons'> {
  const lessons = new LessonLibrary({ root, config: config.lessons, record });
  lessons.watch();
  return { lessons, skills: new SkillLibrary({ root, dirs: config.skills.dirs, record }) };
}

/** Starts the configured agents that are not running. The file is read again only while there are no agents. */
export async function up(services: Services, configFile: string | undefined, once: boolean): Promise<LaunchResult> {
  const { saved, agents } = services;
  if (once && saved.launched && agents.size > 0) return { started: [], failures: [], notes: [] };
  const leftBehind = savedAgents(services.paths).filter(({ active, name }) => active && !agents.has(name));
  const resumed = leftBehind.map((state) => restoreAgent(services, state));
  try {
    if (agents.size === resumed.length || !saved.launched) adopt(services, configFile);
  } finally {
    for (const agent of resumed) stepIn(agent, { reopens: false });
  }
  const [revivals, result] = await Promise.all([
    Promise.all(resumed.map((agent) => resume(agent, 'the server had stopped'))),
    startMissing(services),
  ]);
  result.failures.push(...revivals.filter((failure) => failure !== undefined));
  result.notes.push(...resumed.map(({ saved: { name } }) => `resumed ${name}`));
  return result;
}

/** Applies the config file as it is now. */
export async function reload(services: Services, configFile: string | undefined): Promise<LaunchResult> {
  const notes = adopt(services, configFile);
  const removed = [...services.agents.values()].filter(
    ({ saved }) => saved.configured && !(saved.name in services.saved.config.agents),
  );
  await Promise.all(
    removed.map((agent) => closeAgent(agent, 'it was removed from the config', { keepMessages: false })),
  );
  services.journal.record('server.reloaded');
  const result = await startMissing(services);
  return { ...result, notes: [...notes, ...removed.map(({ saved }) => `closed ${saved.name}`)] };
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

function update(agent: Agent, spec: AgentSpec): string[] {
  const { saved, services } = agent;
  const changed = (key: keyof AgentSpec['config']): boolean => !isDeepStrictEqual(saved.config[key], spec.config[key]);
  const deferred: string[] = [...LAUNCH_SETTINGS, 'prompt' as const].filter(changed);
  const movedHandoff = saved.config.handoff.file !== spec.config.handoff.file;
  if (changed('prompt')) saved.task = spec.config.prompt;
  if (changed('automode')) saved.automode = {};
  if (changed('cwd') || changed('worktree')) Object.assign(saved, workplace(services.root, saved.slot, spec.config));
  Object.assign(saved, spec);
  if (!agent.automode) withdrawTimers(agent, 'automode is off');
  agent.wake();
  return [
    ...(deferred.length > 0 && !saved.exit
      ? [`${spec.name}: the new ${deferred.join(', ')} takes effect at \`kickmux restart ${spec.name}\``]
      : []),
    ...(movedHandoff ? [`${spec.name}: the new handoff.file takes effect once it is closed and started again`] : []),
  ];
}

/** One agent that cannot start does not stop the others. */
export async function startAgents(services: Services, specs: AgentSpec[]): Promise<LaunchResult> {
  const result: LaunchResult = { started: [], failures: [], notes: [] };
  await Promise.all(
    specs.map(async (spec) => {
      try {
        const failure = await addAgent(services, spec);
        if (failure) result.failures.push(failure);
        else result.started.push(spec.name);
      } catch (error) {
        result.failures.push(`${spec.name}: cannot start: ${errorMessage(error)}`);
      }
    }),
  );
  return result;
}

async function startMissing(services: Services): Promise<LaunchResult> {
  const { agents, saved } = services;
  const neverRan = [...agents.values()].filter(
    (agent) => agent.saved.configured && agent.saved.retired && !agent.saved.wasEverReady && agent.saved.exit?.code,
  );
  await Promise.all(neverRan.map((agent) => closeAgent(agent, 'it is being started again', { keepMessages: true })));
  return startAgents(
    services,
    saved.specs.filter(({ name }) => !agents.has(name)),
  );
}
