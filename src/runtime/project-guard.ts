import { type FSWatcher, watch } from 'node:fs';
import { basename } from 'node:path';
import { everySecond } from '../common/beat.ts';
import { EXCHANGE } from '../common/exchange.ts';
import { folderIdentity } from '../common/project-state.ts';
import type { Journal } from '../store/journal.ts';
import { followMove } from '../store/moved-project.ts';
import { linkWorktrees, openRecords, reconcileRecords } from '../store/records.ts';
import { CommitRecorder } from './commit-recorder.ts';

/** For the owner of the state folder, before it reads any state. */
export function openProject(root: string, run: string | undefined): void {
  try {
    reconcileRecords(root);
  } catch {
    // A project that cannot be written to fails where that matters, with its own message.
  }
  if (!run) followMove(root);
}

/** Records commits, puts `.kickmux/` back when it is deleted, and calls `onMoved` if the project leaves its place. */
export function guardProject(root: string, journal: Journal, onMoved: (reason: string) => void): void {
  const identity = folderIdentity(root);
  let wasDeleted = false;
  const stop = (): void => {
    stopLooking();
    watcher?.close();
  };
  const look = (): void => {
    if (folderIdentity(root) !== identity) {
      stop();
      const reason = `${root} was moved or deleted; run \`kickmux up\` where it is now to go on`;
      journal.record('server.error', { reason });
      onMoved(reason);
      return;
    }
    try {
      // What was put back while the deleting still went on may be gone again, so a second look compares every file.
      wasDeleted = openRecords(root, wasDeleted) && !wasDeleted;
      linkWorktrees(root);
    } catch {
      // The next look tries again.
    }
  };
  const stopLooking = everySecond(look);
  new CommitRecorder(root, journal);
  journal.on('event', ({ type }) => /^worktree\.|^agent\.started/.test(type) && linkWorktrees(root));
  journal.on('event', ({ type }) => type === 'server.stopped' && stop());
  let watcher: FSWatcher | undefined;
  try {
    watcher = watch(root, (_, name) => (name === EXCHANGE || name === basename(root)) && look());
    watcher.on('error', () => {}).unref();
  } catch {
    // The timer alone does, a second later.
  }
}
