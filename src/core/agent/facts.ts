import type { RuleFacts } from '../rules/rule.ts';
import type { World } from './effects.ts';
import { type Agent, exitOf, isAutomode } from './state.ts';

const ALONE = { improvePhase: 0, skillsInUse: false };

export function factsOf(agent: Agent, world: World): RuleFacts {
  const { config, context, live, lifecycle, check } = agent;
  const { observation } = live;
  const automode = isAutomode(agent);
  const hasTabs = config.tabs.length > 0;
  const { improvePhase, skillsInUse } = config.skills.length > 0 ? world.team() : ALONE;
  // A spinner keeps drawing while a turn hangs, so output counts only where there are no hooks to go by.
  const lastOutputAt = live.lastToolCallAt === undefined ? world.lastOutputAt : 0;
  return {
    config,
    automode,
    headless: world.headless,
    paused: world.paused,
    mark: agent.mark,
    spent: agent.spent,

    state: observation.state,
    reason: observation.reason,
    since: live.since,
    lastSignOfLife: Math.max(live.since, live.lastActivityAt, lastOutputAt),
    draftSince: live.draftSince && Math.max(live.draftSince, live.personTypedAt),
    resetAt: observation.resetAt && observation.resetAt - world.clockOffset,
    cure: observation.cure,
    dialog: live.dialog && { ...live.dialog, touched: live.dialog.touched || live.personTypedAt > live.dialog.since },
    showsPrompt: observation.composer !== 'none',
    selfResumes: observation.selfResumes ?? false,
    exit: exitOf(agent),
    retired: lifecycle.phase === 'retired',
    revivable: agent.wasEverReady && (context.conversation !== undefined || automode),

    waking: agent.messages.filter(({ wakes }) => wakes).map(({ kind }) => kind),
    delivering: observation.state !== 'exited' && world.delivering,
    lastToolCallAt: live.lastToolCallAt,
    repetition: live.calls.repetition,
    hurry: live.hurry,
    work: live.sampledAt === undefined ? undefined : { progress: agent.work.progress, at: live.sampledAt },
    jobs: live.jobs,
    checking: check !== undefined && check.phase !== 'due',
    checkDue: check?.phase === 'due' ? check.claim : undefined,
    setback: agent.setback,
    confirmAfter: live.confirmAfter,
    neighbourIsWorking: agent.mark?.kind === 'done' && world.neighbourIsWorking(),

    contextStartedAt: context.startedAt,
    contextUsed: live.contextUsed,
    compactions: context.compactions,
    handoffWrittenAt: context.handoff?.writtenAt,
    handoffBeingWritten: world.handoffBeingWritten,
    restartAsked: context.restartAsked,

    tabs: hasTabs ? world.tabs() : [],
    openQuestions: hasTabs ? world.openQuestions().length : 0,
    improvePhase,
    skillsInUse,
    clockOffset: world.clockOffset,
    nextCronTime: world.nextCronTime,
    hold: undefined,
  };
}
