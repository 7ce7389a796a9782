import { errorMessage } from '../../common/errors.ts';
import { randomId } from '../../common/ids.ts';
import { isInside } from '../../common/is-inside.ts';
import { nextCronTime } from '../../config/cron.ts';
import type { World } from '../../core/agent/effects.ts';
import type { AgentRunner } from './runner.ts';

/** What the core may know of the world around one agent, at this moment. */
export function worldOf(runner: AgentRunner): World {
  const { services, launch, handoffFile } = runner;
  const { name, config, cwd } = runner.state;
  const now = services.clock.now();
  const { offset } = services.clock;
  const others = (): AgentRunner[] => [...services.agents.values()].filter((other) => other !== runner);
  return {
    now,
    clockOffset: offset,
    headless: services.run !== undefined,
    paused: services.saved.paused,
    delivering: launch?.courier.busy ?? false,
    lastOutputAt: launch ? launch.session.terminal.lastOutputAt - offset : 0,
    handoffFile: handoffFile.path,
    handoffBeingWritten: handoffFile.settlesAt !== undefined,
    newId: randomId,
    nextCronTime,
    redact: (text) => services.journal.redactor.redact(text),
    // A skill that was deleted during the night must not stop a restart.
    skill: (skill, form) => {
      try {
        return services.skills[form](skill);
      } catch (error) {
        queueMicrotask(() => runner.record('skill.error', { skill, reason: errorMessage(error) }));
        return undefined;
      }
    },
    tabs: () =>
      services.tabs
        .status()
        .filter((tab) => config.tabs.includes(tab.name))
        .map((tab) => ({ ...tab, since: tab.since - offset })),
    openQuestions: () => services.tabs.openQuestions(name),
    team: () => ({
      improvePhase: Math.max(0, [...services.agents.keys()].indexOf(name)) / Math.max(1, services.agents.size),
      skillsInUse: others().some(
        ({ state }) =>
          state.rules.improve?.openSince && state.config.skills.some((skill) => config.skills.includes(skill)),
      ),
    }),
    neighbourIsWorking: () =>
      others().some(
        ({ state }) =>
          state.live.observation.state === 'working' &&
          state.worktree?.folder === runner.state.worktree?.folder &&
          (isInside(state.cwd, cwd) || isInside(cwd, state.cwd)),
      ),
  };
}
