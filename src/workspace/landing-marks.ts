import { tryGit } from './git.ts';

// Git is the record of what has landed: a line in a commit's message, which a merge, a rebase and a squash all keep.

export interface TaskMark {
  id: string;
  key: string;
  title: string;
}

const LABEL = 'Kickmux-Task';

export const markOpening = (id: string): string => `${LABEL}: ${id} (`;
export const markLine = ({ id, key }: TaskMark): string => `${markOpening(id)}${key})`;

/** The keys of the tasks in the history of these revisions. One that does not exist has none. */
export async function markedTasks(cwd: string, ...revisions: string[]): Promise<Set<string>> {
  const messages = await tryGit(
    cwd,
    'rev-list',
    '--ignore-missing',
    `--grep=${LABEL}: `,
    '--format=%B',
    ...revisions,
    '--',
  );
  return new Set(messages?.matchAll(/Kickmux-Task: .* \(([\da-f]{12})\)$/gm).map(([, key]) => key as string));
}
