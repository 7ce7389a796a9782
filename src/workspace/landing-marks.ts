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

/** The lines that name tasks in the history of these revisions, by key. One that does not exist has none. */
export async function marksIn(cwd: string, ...revisions: string[]): Promise<Map<string, string>> {
  const messages = await tryGit(
    cwd,
    'rev-list',
    '--ignore-missing',
    `--grep=${LABEL}: `,
    '--format=%B',
    ...revisions,
    '--',
  );
  const marks = messages?.matchAll(/Kickmux-Task: .* \(([\da-f]{12})\)$/gm);
  return new Map(marks?.map(([line, key]) => [key as string, line]));
}

export async function markedTasks(cwd: string, ...revisions: string[]): Promise<Set<string>> {
  return new Set((await marksIn(cwd, ...revisions)).keys());
}

/** A commit that changes no file, such as one that only remembers tasks, is nothing to take. */
export async function hasWorkToTake(cwd: string, branch: string): Promise<boolean> {
  return Boolean(await tryGit(cwd, 'rev-list', '--max-count=1', `HEAD..refs/heads/${branch}`, '--', ':/'));
}
