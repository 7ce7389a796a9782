import { resolve } from 'node:path';
import { errorMessage } from '../../common/errors.ts';
import { readTasks, stampOf } from '../../tasks/read.ts';
import type { Task } from '../../tasks/task.ts';

/** The backlog's file, which the person may edit during the night. */
export class WatchedFile {
  tasks: Task[] = [];
  private stamp = '';
  private warnings: string[] = [];
  private readonly root: string;
  private readonly file: string;
  private readonly warn: (reason: string) => void;

  /** Throws if the file is wrong. */
  constructor(root: string, file: string, warn: (reason: string) => void) {
    this.root = root;
    this.file = file;
    this.warn = warn;
    this.read();
  }

  /** Gives whether it has been read anew. A file that is wrong, as one may be halfway through an edit, changes nothing. */
  refresh(): boolean {
    try {
      return this.read();
    } catch (error) {
      this.warn(`${errorMessage(error)}; the tasks stay as they were`);
      return false;
    }
  }

  private read(): boolean {
    const stamp = stampOf(resolve(this.root, this.file));
    if (stamp === this.stamp) return false;
    this.stamp = stamp;
    const { tasks, warnings } = readTasks(this.root, this.file);
    for (const warning of new Set(warnings).difference(new Set(this.warnings))) this.warn(warning);
    this.tasks = tasks;
    this.warnings = warnings;
    return true;
  }
}
