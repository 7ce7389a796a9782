import { pageRoom } from '../../components/page.ts';
import type { BrowseAction } from '../protocol/view.ts';
import { CANCEL, clamp, closes, cycled, edited, stepOf, type Typed } from './editing.ts';
import { launchKey } from './launch-form.ts';
import { filterLog, LOG_TOPICS, type LogFilter } from './log-filter.ts';
import { conversationKey, searchConversation } from './pages/conversation.ts';
import { inboxItemKey, inboxKey } from './pages/inbox.ts';
import { overviewKey } from './pages/overview.ts';
import { projectsKey } from './pages/projects.ts';
import { taskBoardKey } from './pages/task-board.ts';
import { browse, type Session } from './session.ts';
import type { Dialog, Scrolling } from './store.ts';

export function dialogKey(session: Session, dialog: Dialog, key: Typed): void {
  const { store } = session;
  const next = dialogAfter(session, dialog, key);
  // The key may have opened another dialog.
  if (store.getState().dialog === dialog) store.setState({ dialog: next });
}

function dialogAfter(session: Session, dialog: Dialog, key: Typed): Dialog | undefined {
  switch (dialog.type) {
    case 'launch':
      return launchKey(session, dialog, key);
    case 'log':
      return logKey(session, dialog, key);
    case 'overview':
      return overviewKey(session, dialog, key);
    case 'inbox':
      return inboxKey(session, dialog, key);
    case 'inboxItem':
      return inboxItemKey(session, dialog, key);
    case 'conversation':
      return conversationKey(session, dialog, key);
    case 'tasks':
      return taskBoardKey(session, dialog, key);
    case 'projects':
      return projectsKey(session, dialog, key);
    default:
      if (dialog.type === 'confirm' && key.name.toLowerCase() === 'y') dialog.proceed();
      return key.name ? undefined : dialog;
  }
}

function logKey({ store }: Session, log: Dialog & { type: 'log' }, key: Typed): Dialog | undefined {
  const { status, events, size } = store.getState();
  const { filter } = log;
  const filtered = (change: Partial<LogFilter>): Dialog => ({ ...log, filter: { ...filter, ...change }, offset: 0 });
  if (log.typing) {
    if (key.name === 'Enter') return { ...log, typing: false };
    if (CANCEL.includes(key.name)) return { ...log, filter: { ...filter, text: '' }, typing: false };
    return filtered({ text: edited(filter.text, key) });
  }
  if (closes(key)) return undefined;
  if (key.name === '/') return { ...log, typing: true };
  if (key.name === 'a')
    return filtered({ agent: cycled([undefined, ...status.agents.map(({ name }) => name)], filter.agent, 1) });
  if (key.name === 't')
    return filtered({ topic: cycled(Object.keys(LOG_TOPICS) as LogFilter['topic'][], filter.topic, 1) });
  const { height } = pageRoom(size);
  return { ...log, offset: clamp(log.offset - stepOf(key, height), filterLog(events, filter).length - height) };
}

const move = (x: number, y: number): BrowseAction => ({ type: 'move', x, y });
const SCROLL_KEYS: [keys: string[], action: BrowseAction][] = [
  [['Up', 'k'], move(0, -1)],
  [['Down', 'j'], move(0, 1)],
  [['Left', 'h'], move(-1, 0)],
  [['Right', 'l'], move(1, 0)],
  [['PageUp', 'Ctrl+B', 'b'], { type: 'scroll', pages: -1 }],
  [['PageDown', 'Ctrl+F', 'f'], { type: 'scroll', pages: 1 }],
  [['Ctrl+U'], { type: 'scroll', pages: -0.5 }],
  [['Ctrl+D'], { type: 'scroll', pages: 0.5 }],
  [['g'], { type: 'top' }],
  [['G'], { type: 'bottom' }],
  [['Home', '0'], { type: 'lineStart' }],
  [['End', '$'], { type: 'lineEnd' }],
  [['v', 'Space'], { type: 'select' }],
  [['y', 'Enter'], { type: 'copy' }],
  [[...CANCEL, 'q'], { type: 'leave' }],
];

export function scrollKey(session: Session, scrolling: Scrolling, key: Typed): void {
  const { search, backwards, typing } = scrolling;
  const update = (change: Partial<Scrolling>): void =>
    session.store.setState({ scrolling: { ...scrolling, ...change } });
  const find = (reversed: boolean): void => {
    if (search) browse(session, { type: 'search', text: search, backwards: backwards !== reversed });
  };
  if (typing) {
    update(key.name === 'Enter' || CANCEL.includes(key.name) ? { typing: false } : { search: edited(search, key) });
    if (key.name === 'Enter') find(false);
  } else if (key.name === '/' || key.name === '?') update({ search: '', backwards: key.name === '/', typing: true });
  else if (key.name === 'n' || key.name === 'N') find(key.name === 'N');
  else if (key.name === 'c' && search) searchConversation(session, search);
  else {
    const action = SCROLL_KEYS.find(([keys]) => keys.includes(key.name))?.[1];
    if (action) browse(session, action);
  }
}
