import { SECOND } from '../common/duration.ts';
import { Desktop } from '../platform/desktop.ts';
import type { AgentStatus } from '../protocol/status.ts';
import type { Services } from './services.ts';
import { serverStatus } from './status.ts';

function hasWorkAhead({ state, automode, mark, ownShell }: AgentStatus): boolean {
  if (ownShell) return false;
  if (state === 'working' || state === 'waiting') return true;
  return automode && mark === null && state !== 'exited';
}

/** Keeps the machine from sleeping while any agent is at work, or will be kicked back to it. */
export function keepAwake(services: Services): void {
  let hold: Disposable | undefined;
  let timer: NodeJS.Timeout | undefined;
  const review = (): void => {
    timer = undefined;
    const isAtWork = services.backlog?.state.busy || serverStatus(services).agents.some(hasWorkAhead);
    if (services.saved.config.keepAwake !== false && isAtWork) hold ??= new Desktop().stayAwake();
    else {
      hold?.[Symbol.dispose]();
      hold = undefined;
    }
  };
  services.journal.on('event', () => {
    if (!timer) timer = setTimeout(review, SECOND).unref();
  });
}
