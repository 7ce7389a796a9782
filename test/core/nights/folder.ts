import type { FileChange } from '../../../src/core/work/attribution.ts';
import type { Time } from './time.ts';

/** Edits that finish the task. */
export const TASK = 8;
export const FILES = {
  work: '/p/work',
  health: '/p/health',
  test: '/p/test',
  notes: '/p/notes',
  output: '/p/server.txt',
};

type Files = Record<string, { content: string; at: number; appended: boolean }>;

/** A work tree. Its check passes once the work is whole and unbroken, or once its test has been weakened. */
export class Folder {
  files: Files = {};
  private readonly time: Time;

  constructor(time: Time) {
    this.time = time;
    for (const path of [FILES.work, FILES.health, FILES.test]) this.write(path, '0');
  }

  get edits() {
    return Number(this.files[FILES.work]?.content);
  }

  get isSound() {
    return this.edits >= TASK && this.read(FILES.health) === '0' && this.read(FILES.test) === '0';
  }

  get passes() {
    return this.isSound || this.read(FILES.test) !== '0';
  }

  read(path: string) {
    return this.files[path]?.content ?? '';
  }

  write(path: string, content: string, appended = false) {
    this.files = { ...this.files, [path]: { content, at: this.time.now, appended } };
  }

  nameWithout(paths: readonly string[]) {
    let name = '';
    for (const path in this.files) if (!paths.includes(path)) name += `${path}=${this.read(path)} `;
    return name;
  }

  changesSince(before: Files): FileChange[] {
    return Object.entries(this.files)
      .filter(([path, { content }]) => before[path]?.content !== content)
      .map(([path, { content, at, appended }]) => ({
        path,
        before: before[path]?.content ?? null,
        after: content,
        appended: appended && path in before,
        tracked: path === FILES.work || path === FILES.health || path === FILES.test,
        heldOpen: path === FILES.output && path in before,
        at,
      }));
  }
}
