import { isFromTimer } from '../../core/rules/gate.ts';
import { type Action, type Mark, whyNotWake } from '../../core/rules/rule.ts';
import { recordOutcome } from '../../store/ledger.ts';
import type { Message } from '../delivery/outbox.ts';
import type { Agent } from './agent.ts';
import { handOver, revive } from './contexts.ts';
import { claimDone } from './done.ts';
import { factsOf } from './facts.ts';
import { type IsNotWork, workFingerprint } from './progress.ts';
import { handoffRequest, improveMessage, refreshMessages } from './prompts.ts';

/** Carries out what a rule decided. */
export function act(agent: Agent, action: Action): void {
  switch (action.do) {
    case 'send':
      agent.outbox.add({ kind: action.kind, text: action.text, wakes: action.wakes });
      break;
    case 'refresh':
      queueRefresh(agent, action.afterCompaction, mayWake(agent));
      break;
    case 'improve':
      agent.outbox.add({ kind: 'improve', text: improveMessage(agent), wakes: mayWake(agent) });
      break;
    case 'askForHandoff':
      agent.outbox.add({ kind: 'handoff', text: handoffRequest(agent, action.reason, action.written), wakes: true });
      break;
    case 'withdraw':
      agent.outbox.drop(({ kind, opening }) => kind === action.kind && !opening, action.reason);
      break;
    case 'sampleWork':
      void sampleWork(agent);
      break;
    case 'stall':
      setMark(agent, { kind: 'stalled', reason: action.reason }, 'stalled');
      break;
    case 'handOver':
      handOver(agent, action.reason, action.stop);
      break;
    case 'revive':
      void revive(agent, action.reason);
      break;
    case 'retire':
      agent.saved.retired = true;
      break;
    case 'check':
      void claimDone(agent, action.claim);
      break;
    case 'record':
      agent.save();
      agent.record(action.type, action.details);
  }
}

function mayWake(agent: Agent): boolean {
  return !whyNotWake(factsOf(agent));
}

/** A refresh replaces one that still waits, so it keeps that one's reminder of the task. */
export function queueRefresh(agent: Agent, afterCompaction: boolean, wakes: boolean): Message[] {
  const waiting = agent.outbox.messages.some(({ kind }) => kind === 'refresh');
  agent.live.refreshAfterCompaction = afterCompaction || (waiting && agent.live.refreshAfterCompaction);
  return refreshMessages(agent, agent.live.refreshAfterCompaction ?? false).flatMap(
    (text, part) => agent.outbox.add({ kind: 'refresh', text, wakes, continues: part > 0 }) ?? [],
  );
}

/** Takes back what timers have queued, once they may no longer wake the agent. Its refresh waits for its next prompt. */
export function withdrawTimers(agent: Agent, reason: string): void {
  const { outbox } = agent;
  const owesRefresh = outbox.messages.some(({ kind, wakes, flight }) => kind === 'refresh' && wakes && !flight);
  outbox.drop(({ kind, wakes, opening }) => wakes && !opening && isFromTimer(kind), reason);
  if (owesRefresh) queueRefresh(agent, agent.live.refreshAfterCompaction ?? false, false);
}

export function setMark(agent: Agent, mark: Mark, outcome: Parameters<typeof recordOutcome>[2]): void {
  agent.saved.mark = mark;
  agent.save();
  agent.record(`agent.${mark.kind}`, { state: agent.live.observation.state, reason: mark.reason });
  withdrawTimers(agent, `the agent is ${mark.kind}`);
  recordOutcome(agent.services.root, agent.saved.context.id, outcome);
  agent.wake();
}

export function reopen({ saved, record }: Agent, cause: string): void {
  if (saved.mark) record('agent.reopened', { reason: `it was ${saved.mark.kind}, and ${cause}` });
  saved.mark = null;
}

async function sampleWork(agent: Agent): Promise<void> {
  const { live } = agent;
  if (live.samplingWork) return;
  live.samplingWork = true;
  const at = agent.services.clock.now();
  const isNotWork: IsNotWork = (file, stats) =>
    file === agent.handoffFile.path || agent.services.ownLogs.includes(file, stats);
  live.work = { fingerprint: await workFingerprint(agent.saved.cwd, isNotWork), at };
  live.samplingWork = false;
  agent.supervise();
}
