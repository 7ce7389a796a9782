import { itemLines } from '../../../components/inbox.ts';
import { pageRoom } from '../../../components/page.ts';
import type { Answer } from '../../protocol/inbox.ts';
import { CANCEL, clamp, closes, edited, stepOf, type Typed } from '../editing.ts';
import { failWith, focus, report, type Session, tell } from '../session.ts';
import type { Dialog } from '../store.ts';
import { itemAfter } from './list.ts';

export function inboxKey(session: Session, page: Dialog & { type: 'inbox' }, key: Typed): Dialog | undefined {
  if (closes(key)) return undefined;
  const { store, peer } = session;
  const chosen = itemAfter(session, store.getState().status.inbox, ({ id }) => id, page.selected, key);
  if (!chosen) return page;
  if (key.name !== 'Enter') return { ...page, selected: chosen.id };
  peer.call('inbox', {}).then(({ items }) => {
    const item = items.find(({ id }) => id === chosen.id);
    if (!item) tell(session, 'That no longer waits for you.', true);
    else if (store.getState().dialog === page) store.setState({ dialog: { type: 'inboxItem', item, offset: 0 } });
  }, failWith(session));
  return page;
}

/** Every answer names the item on the screen, and leads back to the list, where no key answers anything. */
export function inboxItemKey(session: Session, open: Dialog & { type: 'inboxItem' }, key: Typed): Dialog | undefined {
  const { item, offset, reply } = open;
  const list: Dialog = { type: 'inbox', selected: item.id };
  const send = (answer: Answer): Dialog => {
    if (!item.answers.includes(answer.type)) return open;
    report(
      session,
      session.peer.call('answer', { id: item.id, answer, by: 'screen' }).then(({ text }) => text),
    );
    return list;
  };
  if (reply !== undefined) {
    if (CANCEL.includes(key.name)) return { ...open, reply: undefined };
    if (key.name !== 'Enter') return { ...open, reply: edited(reply, key) };
    return reply.trim() ? send({ type: 'reply', text: reply }) : open;
  }
  const { height, lastOffset } = itemLines(open, pageRoom(session.store.getState().size));
  if (closes(key)) return list;
  if (key.name === 'y' && offset >= lastOffset) return send({ type: 'allow' });
  if (key.name === 'n') return send({ type: 'deny' });
  if (key.name === 'r' && item.answers.includes('reply')) return { ...open, reply: '' };
  if (key.name === 'a' && item.agent) {
    focus(session, item.agent);
    return undefined;
  }
  if (key.name === 't' && item.kind === 'task') {
    const tasks = session.store.getState().status.backlog?.tasks;
    return { type: 'tasks', selected: tasks?.find(({ id }) => item.id === `task-${id}`)?.id };
  }
  return { ...open, offset: clamp(offset + stepOf(key, height), lastOffset) };
}
