import { boardTasks, hasWork, mayRetry, maySkip } from '../../../components/task-board.ts';
import type { TaskOrder } from '../../protocol/tasks.ts';
import { CANCEL, closes, edited, type Typed } from '../editing.ts';
import { confirm, focus, report, type Session } from '../session.ts';
import type { Dialog } from '../store.ts';
import { itemAfter } from './list.ts';

export function openTaskBoard({ store }: Session): void {
  store.setState({ dialog: { type: 'tasks', selected: boardTasks(store.getState().status.backlog)[0]?.id } });
}

export function taskBoardKey(session: Session, page: Dialog & { type: 'tasks' }, key: Typed): Dialog | undefined {
  const { selected, note } = page;
  const give = (order: TaskOrder): void =>
    report(
      session,
      session.peer.call('task', order).then(({ text }) => text),
    );
  if (note !== undefined && selected !== undefined) {
    if (key.name === 'Enter') give({ do: 'retry', id: selected, note: note.trim() || undefined });
    return { ...page, note: key.name === 'Enter' || CANCEL.includes(key.name) ? undefined : edited(note, key) };
  }
  if (closes(key)) return undefined;
  const tasks = boardTasks(session.store.getState().status.backlog);
  const task = itemAfter(session, tasks, ({ id }) => id, selected, key);
  if (!task) return page;
  if (key.name === 'Enter' && task.agent) {
    focus(session, task.agent);
    return undefined;
  }
  if (key.name === 'v' && hasWork(task)) session.showDiff(task.agent ?? task.id);
  if (key.name === 'r' && mayRetry(task)) give({ do: 'retry', id: task.id });
  if (key.name === 'a' && mayRetry(task)) return { ...page, selected: task.id, note: '' };
  if (key.name === 's' && maySkip(task))
    confirm(session, `Skip ${task.id}?`, task.title, () => {
      give({ do: 'skip', id: task.id });
      session.store.setState({ dialog: { ...page, selected: task.id } });
    });
  return { ...page, selected: task.id };
}
