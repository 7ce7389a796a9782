import { statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { taskFilesIn, taskFolder, tasksInFolder } from './from-folder.ts';
import { linkTasks, type TaskFile } from './link.ts';
import { formatOf, readTaskFile } from './read-file.ts';

/** Reads a backlog in any of its formats. `file` is a path from `root`. Nothing in it is run. */
export function readTasks(root: string, file: string): TaskFile {
  if (formatOf(resolve(root, file)) !== 'folder') return readTaskFile(root, file);
  const folder = taskFolder(resolve(root, file));
  const name = relative(root, folder) || '.';
  return linkTasks(name, 'folder', () => tasksInFolder(folder, name));
}

/** Changes whenever the backlog is saved. */
export function stampOf(path: string): string {
  const folder = formatOf(path) === 'folder' && taskFolder(path);
  return [path, ...(folder ? taskFilesIn(folder).map((file) => join(folder, file)) : [])]
    .map((file) => {
      const stats = statSync(file, { throwIfNoEntry: false });
      return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
    })
    .join();
}
