import { EXIT } from '../common/errors.ts';
import { isTaskAgent } from '../core/backlog/crew-member.ts';
import { nextRunStep, type RunEnd } from '../core/run-end.ts';
import type { Outcome } from '../tasks/summary.ts';
import type { Server } from './server.ts';

/** Waits until a headless run is over: every agent has finished one way or another, or one is blocked. */
export function endOfRun(server: Server): Promise<RunEnd> {
  const { agents, clock } = server.services;
  const { promise, resolve } = Promise.withResolvers<RunEnd>();
  let queued = false;
  const review = (): void => {
    queued = false;
    if (server.stopping) return;
    const runners = [...agents.values()].filter(({ state }) => !isTaskAgent(state));
    const { backlog } = server.services;
    const step = nextRunStep(
      runners.map(({ state }) => state),
      clock.now(),
    );
    if (backlog?.state.busy && step.next !== 'blocked') return;
    if (step.next === 'end') resolve(backlog ? withBacklog(step, backlog.outcome()) : step);
    else if (step.next === 'wait') clock.wakeAt(step.until ?? Number.POSITIVE_INFINITY, review);
    else if (step.next !== 'blocked') for (const runner of runners) runner.dispatch({ type: step.next });
    else {
      const screen = agents.get(step.agent)?.launch?.session.terminal.text();
      resolve({ exitCode: EXIT.needsPerson, reason: `${step.agent} needs a person: ${step.reason}\n${screen}` });
    }
  };
  server.onStopped = () => resolve({ exitCode: EXIT.failure, reason: 'the run was stopped' });
  server.onChange = () => {
    if (!queued) setImmediate(review);
    queued = true;
  };
  server.onChange();
  return promise;
}

function withBacklog(agents: RunEnd, { exitCode, text }: Outcome): RunEnd {
  return agents.exitCode === EXIT.ok ? { exitCode, reason: text } : { ...agents, reason: `${agents.reason}; ${text}` };
}
