import { hash } from 'node:crypto';
import { join } from 'node:path';

interface Project {
  home: string;
  root: string;
}

export const stateFolderOf = ({ home, root }: Project) =>
  join(home, '.local/state/kickmux', hash('sha256', root).slice(0, 16));

export const stateFileOf = (project: Project, agent: string) => join(stateFolderOf(project), 'agents', `${agent}.json`);
