import { UserError } from '../../common/errors.ts';
import { exitOf, isSupervised } from '../../core/agent/state.ts';
import { isTaskAgent, memberOf, TASK_VARIABLE } from '../../core/backlog/crew-member.ts';
import { patienceWithDialogs } from '../../core/rules/decline.ts';
import type { AgentRunner } from '../agent/runner.ts';
import { addAgent, closeAgent } from '../roster.ts';
import type { Services } from '../services.ts';
import type { BacklogPlan } from './plan.ts';
import type { Crew } from './workshop.ts';

export function taskAgents({ agents }: Services): AgentRunner[] {
  return [...agents.values()].filter(({ state }) => isTaskAgent(state));
}

/** Workers and reviewers are ordinary agents in automode, with every mechanism. */
export function crewOf(services: Services, plan: BacklogPlan): Crew {
  const headless = services.run !== undefined;
  const named = (name: string): AgentRunner | undefined =>
    taskAgents(services).find(({ state }) => state.name === name);
  return {
    members: () =>
      new Map(
        taskAgents(services)
          .filter(({ state }) => isSupervised(state))
          .map(({ state }) => {
            const patience = patienceWithDialogs({ config: state.config, automode: true, headless });
            return [state.name, memberOf(state, { now: services.clock.now(), headless, patience })];
          }),
      ),
    hire: async ({ role, name, task, cwd, prompt }) => {
      const { config, profile } = plan[role] ?? plan.worker;
      const env = { ...config.env, [TASK_VARIABLE]: task };
      const own = {
        cwd,
        prompt,
        env,
        automode: true,
        worktree: false,
        improve: config.improve ?? (headless ? false : undefined),
      };
      const failure = await addAgent(services, { name, profile, configured: false, config: { ...config, ...own } });
      if (failure) throw new UserError(`the ${role} ${failure.replace(`${name}: `, '')}`);
    },
    sendBack: (name, text) => {
      const agent = named(name);
      if (!agent || exitOf(agent.state) || !isSupervised(agent.state)) return false;
      agent.dispatch({ type: 'workReturned', text });
      return true;
    },
    dismiss: async (name, reason) => {
      const agent = named(name);
      if (agent) await closeAgent(agent, reason, { keepMessages: false });
    },
  };
}
