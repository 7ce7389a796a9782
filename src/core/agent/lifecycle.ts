import { CANNOT_START } from '../../protocol/status.ts';
import { KINDS } from '../messages/kinds.ts';
import { drop } from '../messages/outbox.ts';
import type { Exit } from '../rules/rule.ts';
import { blankLive, isSupervised, type Phase } from './state.ts';
import type { Step } from './transition.ts';

// Every move of an agent's lifecycle. No other code sets `lifecycle`.
//
//   starting ──launched──▶ running ──exited──▶ exited ──retire──▶ retired
//      ▲                     │                  │  │                 │
//      │                     └──▶ handingOver ◀─┘  │                 │
//      └───────── launch ─────────────┴────────────┴─────────────────┘
//
// From any of these: suspend ──▶ suspended ──restore──▶ where it was; and close ──▶ closed.

/** Ends the process, if there is one, and starts another. With `revival`, in the same conversation. */
export function launch(step: Step, reason: string, revival?: string): Step {
  const { live } = step.state;
  const { spans, sampledAt, sampling, held } = live;
  return step
    .set({
      lifecycle: { phase: 'starting', reason, revival },
      launchId: step.world.newId(16),
      launchUsage: {},
      live: { ...blankLive('starting', reason, step.world.now), spans, sampledAt, sampling, held },
    })
    .when(live.observation.state !== 'starting', tellState, 'starting', reason)
    .perform({ type: 'launch' });
}

export function launched(step: Step): Step {
  return step.set({ lifecycle: { phase: 'running' } });
}

export function failToLaunch(step: Step, reason: string): Step {
  return step.record('agent.failed', { state: 'exited', reason }).pipe(stop, reason, CANNOT_START);
}

/** The process has ended by itself. The rules say what follows: a check, a revival, a handoff or retirement. */
export function exited(step: Step, exit: Exit): Step {
  return step
    .record('agent.exited', { state: 'exited', reason: exit.reason, code: exit.code })
    .pipe(end, { phase: 'exited', exit });
}

/** An exit that looked like the end of the work was not. */
export function refuteExit(step: Step): Step {
  const { lifecycle } = step.state;
  return 'exit' in lifecycle
    ? step.set({ lifecycle: { ...lifecycle, exit: { ...lifecycle.exit, checkFailed: true } } })
    : step;
}

export function beginHandOver(step: Step, reason: string, stop?: string): Step {
  return step.set({ lifecycle: { phase: 'handingOver', reason, stop } }).perform({ type: 'gatherHandoff', reason });
}

export function retire(step: Step): Step {
  const { lifecycle } = step.state;
  return lifecycle.phase === 'exited' ? step.set({ lifecycle: { phase: 'retired', exit: lifecycle.exit } }) : step;
}

/** Ends the process and starts no other. Its last screen stays in the pane. */
export function stop(step: Step, reason: string, code: number = 0): Step {
  return end(step, { phase: 'retired', exit: { code, reason, byPerson: false, finished: false, checkFailed: false } });
}

/** kickmux is stopping. The next `up` takes the agent up where it was. */
export function suspend(step: Step, reason: string): Step {
  const { lifecycle: was } = step.state;
  if (was.phase === 'suspended' || was.phase === 'closed') return step;
  return step
    .set({ lifecycle: { phase: 'suspended', was } })
    .when(!('exit' in was), tellState, 'exited', reason)
    .perform({ type: 'endProcesses' });
}

/** A new supervisor takes over. After `down`, one that failed or that the person ended gets another start. */
export function restore(step: Step): Step {
  const { lifecycle, mark, wasEverReady } = step.state;
  if (lifecycle.phase !== 'suspended') return step;
  const { was } = lifecycle;
  const startsAgain = was.phase === 'retired' && wasEverReady && !mark && (!was.exit.finished || was.exit.checkFailed);
  return step.set({ lifecycle: startsAgain ? { phase: 'running' } : was });
}

/** With `keepMessages`, what people and scripts sent it waits for its next start. */
export function close(step: Step, reason: string, keepMessages: boolean): Step {
  if (!isSupervised(step.state)) return step;
  return step
    .set({ lifecycle: { phase: 'closed' } })
    .pipe(drop, ({ kind }) => !keepMessages || !KINDS[kind].irreplaceable, reason)
    .perform({ type: 'recordContextEnd', context: step.state.context.id, end: 'closed' })
    .perform({ type: 'endProcesses' });
}

function end(step: Step, lifecycle: Extract<Phase, { exit: Exit }>): Step {
  const { reason } = lifecycle.exit;
  const { observation, stateSince, since } = blankLive('exited', reason, step.world.now);
  return step
    .when(step.state.live.observation.state !== 'exited', tellState, 'exited', reason)
    .set({ lifecycle })
    .setLive({ observation, stateSince, since, draftSince: undefined })
    .perform({ type: 'endProcesses' });
}

function tellState(step: Step, state: 'starting' | 'exited', reason: string): Step {
  return step.record('agent.state', { state, signal: 'process', reason });
}
