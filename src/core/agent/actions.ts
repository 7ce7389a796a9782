import { drop, queue } from '../messages/outbox.ts';
import { handoffRequest, improveMessage } from '../messages/prompts.ts';
import { type Action, whyNotWake } from '../rules/rule.ts';
import { claimDone } from '../work/done.ts';
import { handOver, revive } from './contexts.ts';
import { retire } from './lifecycle.ts';
import { queueRefresh, setMark } from './marks.ts';
import { isAutomode } from './state.ts';
import type { Step } from './transition.ts';

/** Carries out what a rule decided. */
export function act(step: Step, action: Action): Step {
  switch (action.do) {
    case 'send':
      return queue(step, { kind: action.kind, text: action.text, wakes: action.wakes });
    case 'refresh':
      return queueRefresh(step, { afterCompaction: action.afterCompaction, wakes: mayWake(step) });
    case 'improve':
      return queue(step, { kind: 'improve', text: improveMessage(step), wakes: mayWake(step) });
    case 'askForHandoff':
      return queue(step, { kind: 'handoff', text: handoffRequest(step, action.reason, action.written), wakes: true });
    case 'withdraw':
      return drop(step, ({ kind, opening }) => kind === action.kind && !opening, action.reason);
    case 'sampleWork':
      return step.state.live.sampling ? step : step.setLive({ sampling: true }).perform({ type: 'sampleWork' });
    case 'sampleJobs':
    case 'interrupt':
      return step.perform({ type: action.do });
    case 'decline':
      return step.perform({ type: 'decline', id: action.id, reason: action.reason });
    case 'stall':
      return setMark(step, { kind: 'stalled', reason: action.reason }, 'stalled');
    case 'handOver':
      return handOver(step, action.reason, action.stop);
    case 'revive':
      return revive(step, action.reason);
    case 'retire':
      return retire(step);
    case 'check':
      return claimDone(step, action.claim);
    case 'record':
      return step.record(action.type, action.details);
  }
}

function mayWake({ state, world }: Step): boolean {
  return !whyNotWake({ automode: isAutomode(state), paused: world.paused, mark: state.mark });
}
