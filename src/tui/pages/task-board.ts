import { boardTasks } from '../../../components/task-board.ts';
import { closes, type Typed } from '../editing.ts';
import { focus, type Session } from '../session.ts';
import type { Dialog } from '../store.ts';
import { itemAfter } from './list.ts';

export function openTaskBoard({ store }: Session): void {
  store.setState({ dialog: { type: 'tasks', selected: boardTasks(store.getState().status.backlog)[0]?.id } });
}

export function taskBoardKey(session: Session, page: Dialog & { type: 'tasks' }, key: Typed): Dialog | undefined {
  if (closes(key)) return undefined;
  const tasks = boardTasks(session.store.getState().status.backlog);
  const task = itemAfter(session, tasks, ({ id }) => id, page.selected, key);
  if (!task) return page;
  if (key.name === 'Enter' && task.agent) {
    focus(session, task.agent);
    return undefined;
  }
  return { ...page, selected: task.id };
}
