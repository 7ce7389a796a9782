import { pageRoom } from '../../../components/page.ts';
import { wrapped } from '../../../components/reader.ts';
import { clamp, closes, stepOf, type Typed } from '../editing.ts';
import { browse, failWith, type Session, tell } from '../session.ts';
import type { Dialog } from '../store.ts';

/** Shows the focused agent's message that holds the text, after `skip` newer ones. */
export function searchConversation(session: Session, search: string, skip: number = 0): void {
  const { store, peer } = session;
  const { focused: agent, dialog: before } = store.getState();
  if (!agent) return;
  peer.call('searchConversation', { agent, text: search, skip }).then((match) => {
    const { focused, dialog, scrolling, size } = store.getState();
    // The person may have gone on to something else, such as typing to the agent.
    if (focused !== agent || (before ? dialog?.type !== 'conversation' : dialog || !scrolling)) return;
    if (!match) return tell(session, `"${search}" is not in the scrollback or the conversation.`, true);
    const { width, height } = pageRoom(size);
    const above = wrapped(match.lines.slice(0, match.at).join('\n'), width).length;
    const lines = wrapped(match.lines.join('\n'), width);
    // A long line takes several rows.
    const row = lines.findIndex(
      (line, index) => index >= above - 1 && line.toLowerCase().includes(search.toLowerCase()),
    );
    const offset = clamp(Math.max(row, above) - (height >> 1), lines.length - height);
    if (scrolling) browse(session, { type: 'leave' });
    store.setState({ dialog: { type: 'conversation', agent, search, match, offset } });
  }, failWith(session));
}

export function conversationKey(
  session: Session,
  page: Dialog & { type: 'conversation' },
  key: Typed,
): Dialog | undefined {
  const { search, match, offset } = page;
  if (closes(key)) return undefined;
  if (key.name === 'n' || key.name === 'N')
    searchConversation(session, search, (match.skip + (key.name === 'n' ? 1 : match.total - 1)) % match.total);
  const { width, height } = pageRoom(session.store.getState().size);
  return {
    ...page,
    offset: clamp(offset + stepOf(key, height), wrapped(match.lines.join('\n'), width).length - height),
  };
}
