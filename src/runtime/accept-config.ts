import { basename, relative, resolve, sep } from 'node:path';
import { loadProfile, screenPattern } from '../clis/profile.ts';
import { errorMessage, UsageError } from '../common/errors.ts';
import { EXCHANGE, WORKTREES } from '../common/exchange.ts';
import { expandHome, splitCommand } from '../config/command-line.ts';
import { loadConfig, readConfigFile } from '../config/load.ts';
import { type AgentConfig, agentConfig, type Config, NAME, NAME_RULE } from '../config/schema.ts';
import type { TasksConfig } from '../config/tasks.ts';
import type { AgentSpec } from '../core/agent/state.ts';
import { checkKeys } from '../protocol/keys.ts';
import type { Params } from '../protocol/peer.ts';
import { MAX_MESSAGE_BYTES } from '../protocol/requests.ts';
import { SkillLibrary } from '../skills/library.ts';

export interface AcceptedConfig {
  config: Config;
  specs: AgentSpec[];
}

/** Runs a check, and blames its failure on a key of the config. */
type Blame = <Result>(key: string[], check: () => Result) => Result;

/** Reads the config and checks what the schema cannot: profiles, skills, patterns and keys. */
export function acceptConfig(root: string, file: string | undefined): AcceptedConfig {
  if (!file) return { config: loadConfig(undefined), specs: [] };
  const { value: config, problem } = readConfigFile(file);
  const blame: Blame = (key, check) => {
    try {
      return check();
    } catch (error) {
      throw problem(key, errorMessage(error));
    }
  };
  blame(['prefix'], () => checkKeys(config.prefix, {}));
  blame(['keys'], () => checkKeys(config.prefix, config.keys));
  const skills = new SkillLibrary({ root, dirs: config.skills.dirs });
  const handoffOwners = new Map<string, string>();
  const specs = Object.entries(config.agents).map(([name, agent]) => {
    const blameAgent: Blame = (key, check) => blame(['agents', name, ...key], check);
    for (const skill of agent.skills) blameAgent(['skills'], () => skills.fullText(skill));
    if (agent.handoff.file) {
      const file = resolve(
        root,
        agent.worktree ? `${EXCHANGE}/${WORKTREES}/${name}` : expandHome(agent.cwd),
        agent.handoff.file,
      );
      const owner = handoffOwners.get(file);
      blameAgent(['handoff', 'file'], () =>
        refuseIf(owner !== undefined, `is ${owner}'s too, and each agent needs its own`),
      );
      handoffOwners.set(file, name);
    }
    return { ...specOf(root, name, agent, blameAgent), configured: true };
  });
  if (config.tasks) {
    const { worker, reviewer } = acceptBacklog(root, config.tasks, blame);
    for (const { name, config: agent } of reviewer ? [worker, reviewer] : [worker])
      for (const skill of agent.skills) blame(['tasks', name, 'skills'], () => skills.fullText(skill));
  }
  return { config, specs };
}

const blameKey: Blame = (key, check) => {
  try {
    return check();
  } catch (error) {
    throw new UsageError(`${key.join('.')}: ${errorMessage(error)}`);
  }
};

export function acceptBacklog(
  root: string,
  tasks: TasksConfig<AgentConfig>,
  blame: Blame = blameKey,
): TasksConfig<AgentSpec> {
  const accept = (role: string, agent: AgentConfig): AgentSpec => {
    const blameRole: Blame = (key, check) => blame(['tasks', role, ...key], check);
    blameRole(['cwd'], () =>
      refuseIf(
        relative(root, resolve(root, expandHome(agent.cwd))).split(sep)[0] === '..',
        'must be inside the project',
      ),
    );
    return specOf(root, role, agent, blameRole);
  };
  const worker = accept('worker', tasks.worker);
  for (const [key, isReported] of [
    ['cost', worker.profile.reportsCost],
    ['tokens', worker.profile.reportsTokens],
  ] as const)
    blame(['tasks', 'budget', key], () =>
      refuseIf(Boolean(tasks.budget[key]) && !isReported, `${worker.profile.name} reports no ${key}; use time:`),
    );
  return {
    ...tasks,
    file: expandHome(tasks.file),
    worker,
    reviewer: tasks.reviewer && accept('reviewer', tasks.reviewer),
  };
}

/** An agent that is given on the command line or in the TUI. `taken` are the names that a made-up one must avoid. */
export function adHocSpec(
  root: string,
  { name, command, cwd, prompt, profile, automode, worktree, check, setup }: Params<'add'>,
  taken: string[],
): AgentSpec {
  if (name !== undefined && !NAME.test(name)) throw new UsageError(`"${name}": ${NAME_RULE}`);
  const words = blameKey(['command'], () => splitCommand(command));
  const stem =
    basename(words[0] as string)
      .replace(/\..*/, '')
      .replace(/[^\p{L}\p{N}_]+/gu, '_')
      .slice(0, 30) || 'agent';
  let free = stem;
  for (let number = 2; taken.includes(free); number++) free = `${stem}-${number}`;
  return specOf(
    root,
    name ?? free,
    agentConfig({ command: words, cwd, prompt, profile, automode, worktree, setup, done: { check } }),
    blameKey,
  );
}

function specOf(root: string, name: string, config: AgentConfig, blame: Blame): AgentSpec {
  const profile = blame(['profile'], () => loadProfile(config.profile, config.command, root));
  const badPattern = screenPattern.optional().safeParse(config.ready).error?.issues[0]?.message;
  blame(['ready'], () => refuseIf(badPattern !== undefined, badPattern ?? ''));
  blame(['prompt'], () =>
    refuseIf(Buffer.byteLength(config.prompt ?? '') > MAX_MESSAGE_BYTES, 'is over the limit of 256 KB'),
  );
  blame(['budget', 'cost'], () =>
    refuseIf(
      config.budget.cost !== undefined && !profile.reportsCost,
      `${profile.name} reports no cost; use time: and wakeups:`,
    ),
  );
  blame(['budget', 'tokens'], () =>
    refuseIf(
      Boolean(config.budget.tokens) && !profile.reportsTokens,
      `${profile.name} reports no tokens; use time: and wakeups:`,
    ),
  );
  return { name, config, profile, configured: false };
}

function refuseIf(wrong: boolean, message: string): void {
  if (wrong) throw new UsageError(message);
}
