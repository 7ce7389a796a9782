import { MINUTE, SECOND } from '../common/duration.ts';
import { EXIT } from '../common/errors.ts';
import type { Cause } from '../core/rules/attention.ts';
import { turnIsOver } from '../core/rules/rule.ts';
import type { Agent } from './agent/agent.ts';
import type { Server } from './server.ts';

/** How long the last turn may go on once every agent has finished, and one that a nudge began after that. */
const LAST_TURN = { own: 30 * SECOND, woken: 30 * MINUTE };
/** Only a person at the keyboard can end these. */
const BLOCKING: readonly Cause[] = ['blocked', 'draft', 'unreadable'];

export interface RunEnd {
  exitCode: number;
  reason: string;
}

/** Waits until a headless run is over: every agent has finished one way or another, or one is blocked. */
export function endOfRun(server: Server): Promise<RunEnd> {
  const { agents } = server.services;
  let lastTurn: { limit: number; timer: NodeJS.Timeout } | undefined;
  return new Promise((resolve) => {
    server.onStopped = () => resolve({ exitCode: EXIT.failure, reason: 'the run was stopped' });
    server.onChange = () => {
      if (server.stopping) return;
      const all = [...agents.values()];
      const blocked = all.find(isBlocked);
      if (blocked) {
        const screen = blocked.launch?.session.terminal.text(false).trimEnd();
        resolve({
          exitCode: EXIT.needsPerson,
          reason: `${blocked.saved.name} needs a person: ${blocked.outlook.needsPerson}\n${screen}`,
        });
        return;
      }
      const finished = all.every(({ saved }) => (saved.mark || saved.retired) && !saved.checkId);
      const limit = finished ? LAST_TURN[all.some(wasWokenAfterDone) ? 'woken' : 'own'] : undefined;
      if (limit !== lastTurn?.limit) {
        clearTimeout(lastTurn?.timer);
        lastTurn = limit ? { limit, timer: setTimeout(() => resolve(verdict(all)), limit).unref() } : undefined;
      }
      if (finished && all.every(isAtRest)) resolve(verdict(all));
    };
    server.onChange();
  });
}

function isBlocked({ saved }: Agent): boolean {
  return BLOCKING.some((cause) => cause === saved.rules.attention?.told) && saved.mark?.kind !== 'done';
}

function wasWokenAfterDone({ saved, live }: Agent): boolean {
  return live.observation.state === 'working' && live.stateSince > (saved.rules.recheck?.doneAt ?? Infinity);
}

function isAtRest({ saved, live, outbox, outlook }: Agent): boolean {
  // One that needs the person has not finished until the person has been told.
  if (saved.mark?.kind === 'stalled' && !outlook.needsPerson) return false;
  // What the sample shows may call for the check again.
  if (live.samplingWork) return false;
  return saved.retired || (turnIsOver(live.observation.state) && !outbox.messages.some(({ wakes }) => wakes));
}

function verdict(agents: Agent[]): RunEnd {
  const unfinished = agents.filter(({ saved }) => saved.mark?.kind !== 'done');
  if (unfinished.length === 0) return { exitCode: EXIT.ok, reason: 'every agent is done' };
  const reason = unfinished
    .map(({ saved, outlook }) => `${saved.name}: ${saved.mark?.reason ?? outlook.needsPerson ?? saved.exit?.reason}`)
    .join('; ');
  return { exitCode: unfinished.some(({ saved }) => saved.mark) ? EXIT.needsPerson : EXIT.failure, reason };
}
