import { SECOND } from '../common/duration.ts';
import type { AgentStatus } from '../protocol/status.ts';
import { layOut } from './layout.ts';
import type { Session } from './session.ts';
import { isPage, type UiState } from './store.ts';

/** How often the overview counts the changes of an agent that is at work. One at rest is counted once. */
const RECOUNT = 10 * SECOND;

function inSight(state: UiState): string[] {
  return state.windowFocused && !isPage(state.dialog) ? layOut(state).tiles.map(({ agent }) => agent) : [];
}

/** Tells the server which ended turns the person has seen, and announces those that end out of sight. */
export function watchTurns(session: Session, announce: (news: string) => void): void {
  const reported = new Map<string, number>();
  session.store.subscribe((state, before) => {
    for (const { name, unseen, turnEndedAt, mark, needsPerson, lastWords } of state.status.agents) {
      if (!unseen || !turnEndedAt) continue;
      if (inSight(state).includes(name)) {
        if (reported.get(name) === turnEndedAt) continue;
        reported.set(name, turnEndedAt);
        session.peer.call('seen', { agent: name, turnEndedAt }).catch(() => reported.delete(name));
        continue;
      }
      const sameProject = before.status.server.root === state.status.server.root;
      const isNews = sameProject && !before.status.agents.find((agent) => agent.name === name)?.unseen;
      // Being done and needing the person are announced by their events.
      if (isNews && !mark && !needsPerson) announce(`${name} ended its turn${lastWords ? `: ${lastWords}` : ''}`);
    }
  });
}

/** While the overview is open, keeps its counts of changed lines fresh, one agent at a time. */
export function watchDiffstats(session: Session): void {
  const { store } = session;
  const counted = new Map<string, { since: number; at: number }>();
  let busy = false;
  const isStale = ({ name, since, state }: AgentStatus): boolean => {
    const last = counted.get(name);
    return last?.since !== since || (state === 'working' && performance.now() - last.at > RECOUNT);
  };
  const countNext = async (): Promise<void> => {
    const { dialog, status } = store.getState();
    if (dialog?.type !== 'overview') return counted.clear();
    const agent = busy ? undefined : status.agents.find(isStale);
    if (!agent) return;
    busy = true;
    const diffstat = await session.peer.call('diffstat', { agent: agent.name }).catch(() => null);
    counted.set(agent.name, { since: agent.since, at: performance.now() });
    busy = false;
    store.setState(({ diffstats }) => ({ diffstats: new Map(diffstats).set(agent.name, diffstat) }));
  };
  store.subscribe(() => void countNext());
  setInterval(countNext, RECOUNT).unref();
}
