import { overviewAgents } from '../../../components/overview.ts';
import { CANCEL, closes, edited, type Typed } from '../editing.ts';
import { focus, type Session } from '../session.ts';
import type { Dialog } from '../store.ts';
import { itemAfter } from './list.ts';

/** With a `query`, even an empty one, it is the finder. */
export function openOverview({ store }: Session, query?: string): void {
  const selected = overviewAgents(store.getState().status.agents, query)[0]?.name;
  store.setState({ dialog: { type: 'overview', selected, query } });
}

export function overviewKey(session: Session, page: Dialog & { type: 'overview' }, key: Typed): Dialog | undefined {
  const { query, selected } = page;
  if (query === undefined ? closes(key) : CANCEL.includes(key.name)) return undefined;
  if (query === undefined && key.name === '/') return { ...page, query: '' };
  if (query !== undefined && edited(query, key) !== query)
    return { ...page, query: edited(query, key).slice(0, 100), selected: undefined };
  const agents = overviewAgents(session.store.getState().status.agents, query);
  const agent = itemAfter(session, agents, ({ name }) => name, selected, key)?.name;
  if (!agent) return page;
  if (key.name === 'v' && query === undefined) session.showDiff(agent);
  if (key.name !== 'Enter') return { ...page, selected: agent };
  focus(session, agent);
  return undefined;
}
