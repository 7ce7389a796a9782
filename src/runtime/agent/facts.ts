import { createTask } from 'node-cron';
import { DAY } from '../../common/duration.ts';
import type { Facts } from '../../core/rules/rule.ts';
import type { Agent } from './agent.ts';

export function factsOf(agent: Agent): Facts {
  const { saved, live, services, launch } = agent;
  const { config, context } = saved;
  const { observation } = live;
  const { offset } = services.clock;
  // A spinner keeps drawing while a turn hangs, so output counts only where there are no hooks to go by.
  const lastOutputAt = live.lastToolCallAt === undefined && launch ? launch.session.terminal.lastOutputAt - offset : 0;
  return {
    config,
    automode: agent.automode,
    paused: services.saved.paused,
    mark: saved.mark,
    spent: saved.spent,

    state: observation.state,
    reason: observation.reason,
    since: live.since,
    lastSignOfLife: Math.max(live.since, live.lastActivityAt, lastOutputAt),
    draftSince: live.draftSince && Math.max(live.draftSince, live.personTypedAt),
    resetAt: observation.resetAt && observation.resetAt - offset,
    showsPrompt: observation.composer !== 'none',
    selfResumes: observation.selfResumes ?? false,
    exit: saved.exit,
    retired: saved.retired,
    revivable: saved.wasEverReady && (context.conversation !== undefined || agent.automode),

    waking: agent.outbox.messages.filter(({ wakes }) => wakes).map(({ kind }) => kind),
    delivering: observation.state !== 'exited' && (launch?.courier.busy ?? false),
    lastToolCallAt: live.lastToolCallAt,
    hurry: live.hurry,
    work: live.work,
    checking: saved.checkId !== undefined,

    contextStartedAt: context.startedAt,
    contextUsed: live.contextUsed,
    compactions: context.compactions,
    handoffWrittenAt: context.handoff?.writtenAt,
    handoffBeingWritten: agent.handoffFile.settlesAt !== undefined,
    restartAsked: context.restartAsked,

    ...tabFacts(agent),
    ...improveFacts(agent),
    clockOffset: offset,
    nextCronTime,
  };
}

function tabFacts({ saved, services }: Agent): Pick<Facts, 'tabs' | 'openQuestions'> {
  if (saved.config.tabs.length === 0) return { tabs: [], openQuestions: 0 };
  const own = services.tabs.status().filter(({ name }) => saved.config.tabs.includes(name));
  return {
    tabs: own.map(({ name, state, since }) => ({ name, state, since: since - services.clock.offset })),
    openQuestions: services.tabs.openQuestions(saved.name).length,
  };
}

function improveFacts(agent: Agent): Pick<Facts, 'improvePhase' | 'skillsInUse'> {
  const { skills } = agent.saved.config;
  if (skills.length === 0) return { improvePhase: 0, skillsInUse: false };
  const all = [...agent.services.agents.values()];
  const isImproving = ({ saved }: Agent): boolean =>
    Boolean(saved.rules.improve?.openSince) && saved.config.skills.some((skill) => skills.includes(skill));
  return {
    improvePhase: Math.max(0, all.indexOf(agent)) / all.length,
    skillsInUse: all.some((other) => other !== agent && isImproving(other)),
  };
}

/** node-cron only says when; it runs nothing, because it would skip a run that is late. */
function nextCronTime(expression: string, after: number): number {
  const task = createTask(expression, () => {});
  const next = task.getNextRuns(2).find((run) => run.getTime() > after);
  void task.destroy();
  return next?.getTime() ?? after + DAY;
}
