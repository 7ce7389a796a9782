import { listProjects } from '../../protocol/projects.ts';
import { closes, type Typed } from '../editing.ts';
import { failWith, type Session, tell } from '../session.ts';
import type { Dialog } from '../store.ts';
import { itemAfter } from './list.ts';

export function openProjects(session: Session): void {
  const { store, host } = session;
  if (host) {
    tell(session, `Projects are listed only on this machine; try \`kickmux --host ${host} ls\`.`, true);
    return;
  }
  store.setState({ dialog: { type: 'projects', list: undefined, selected: undefined } });
  listProjects().then((list) => {
    if (store.getState().dialog?.type === 'projects')
      store.setState({ dialog: { type: 'projects', list, selected: undefined } });
  }, failWith(session));
}

export function projectsKey(session: Session, page: Dialog & { type: 'projects' }, key: Typed): Dialog | undefined {
  if (closes(key)) return undefined;
  const project = itemAfter(session, page.list?.projects ?? [], ({ socket }) => socket, page.selected, key);
  if (!project) return page;
  if (key.name !== 'Enter') return { ...page, selected: project.socket };
  session.switchTo(project).catch(failWith(session));
  return undefined;
}
