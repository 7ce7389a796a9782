import type { AgentStatus } from '../../protocol/status.ts';
import type { Agent } from './agent.ts';

export function agentStatus(agent: Agent): AgentStatus {
  const { saved, live, outlook, services } = agent;
  const { offset } = services.clock;
  const { state, signal, reason } = live.observation;
  const { redactor } = services.journal;
  return {
    name: saved.name,
    state,
    pid: saved.exit ? null : (agent.launch?.session.terminal.pid ?? null),
    automode: agent.automode,
    profile: saved.profile.name,
    exitCode: saved.exit?.code ?? null,
    since: live.stateSince + offset,
    signal,
    reason: redactor.redact(reason),
    mark: saved.mark?.kind ?? (services.saved.paused ? 'paused' : null),
    markReason: saved.mark && redactor.redact(saved.mark.reason),
    needsPerson: outlook.needsPerson ? redactor.redact(outlook.needsPerson) : null,
    session: saved.context.id,
    contextPercent: live.contextUsed === undefined ? null : Math.round(live.contextUsed * 100),
    cost: saved.cost,
    tabs: saved.config.tabs,
    messages: agent.outbox.waiting().map((message) => ({ ...message, summary: redactor.redact(message.summary) })),
    next: outlook.upcoming
      .map(({ what, from, at }) => ({ what, from: from + offset, at: at + offset }))
      .sort((a, b) => a.at - b.at),
  };
}
