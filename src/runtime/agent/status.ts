import { firstLine } from '../../common/text.ts';
import { isOwnShell } from '../../core/agent/own-shell.ts';
import { exitOf, isAutomode } from '../../core/agent/state.ts';
import type { AgentStatus } from '../../protocol/status.ts';
import type { AgentRunner } from './runner.ts';

/** Redaction must see a secret whole, and no secret is longer than this. */
const REDACTED_LENGTH = 8000;

export function agentStatus({ state: agent, services, launch }: AgentRunner): AgentStatus {
  const { live, context, usage } = agent;
  const { outlook } = live;
  const { offset } = services.clock;
  const { state, signal, reason } = live.observation;
  const redact = (text: string): string => services.journal.redactor.redact(text);
  const headline = (text: string | undefined): string | null =>
    text === undefined ? null : firstLine(redact(text.slice(0, REDACTED_LENGTH)), 200);
  const exit = exitOf(agent);
  // Done is not said of a tree that has changed since its check.
  const mark = agent.mark?.kind === 'done' && agent.mark.outdated ? null : agent.mark;
  const ownShell = isOwnShell(agent);
  const awaitsPerson = state === 'idle' && !ownShell && (!isAutomode(agent) || mark?.kind === 'done');
  return {
    name: agent.name,
    state,
    pid: exit ? null : (launch?.session.terminal.pid ?? null),
    automode: isAutomode(agent),
    profile: agent.profile.name,
    exitCode: exit?.code ?? null,
    since: live.stateSince + offset,
    signal,
    reason: redact(reason),
    mark: mark?.kind ?? (services.saved.paused ? 'paused' : null),
    markReason: mark && redact(mark.reason),
    needsPerson: outlook.needsPerson ? redact(outlook.needsPerson) : null,
    session: context.id,
    contextPercent: live.contextUsed === undefined ? null : Math.round(live.contextUsed * 100),
    cost: usage.cost ?? null,
    tokens: usage.tokens ?? null,
    task: headline(agent.instructions.findLast(({ isTask, afterDone }) => isTask || afterDone)?.text),
    lastWords: headline(agent.lastWords),
    checkedTree: (mark?.kind === 'done' && mark.tree) || null,
    cwd: agent.cwd,
    worktree: agent.worktree ?? null,
    transcript: context.conversation?.transcript ?? null,
    startedAt: agent.addedAt,
    turnEndedAt: agent.turnEndedAt === undefined ? null : agent.turnEndedAt + offset,
    unseen: awaitsPerson && (agent.turnEndedAt ?? 0) > (services.saved.seenUntil?.[agent.name] ?? 0),
    ownShell,
    tabs: agent.config.tabs,
    messages: agent.messages.map(({ id, kind, summary = '' }) => ({ id, kind, summary, held: live.held[id] ?? null })),
    next: outlook.upcoming
      .map(({ what, from, at }) => ({ what, from: from + offset, at: at + offset }))
      .sort((a, b) => a.at - b.at),
  };
}
