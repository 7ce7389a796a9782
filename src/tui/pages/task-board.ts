import { boardTasks, hasWork, mayRetry, maySkip } from '../../../components/task-board.ts';
import { closes, type Typed } from '../editing.ts';
import { confirm, focus, report, type Session } from '../session.ts';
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
  const order = (what: 'retry' | 'skip'): void =>
    report(
      session,
      session.peer.call('task', { do: what, id: task.id }).then(({ text }) => text),
    );
  if (key.name === 'v' && hasWork(task)) session.showDiff(task.agent ?? task.id);
  if (key.name === 'r' && mayRetry(task)) order('retry');
  if (key.name === 's' && maySkip(task))
    confirm(session, `Skip ${task.id}?`, task.title, () => {
      order('skip');
      session.store.setState({ dialog: { ...page, selected: task.id } });
    });
  return { ...page, selected: task.id };
}
