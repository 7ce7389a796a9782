import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

const SQLITE_BUSY = 5;
/** A database that is collected lets go of its lock. */
const held = new Set<DatabaseSync>();

/**
 * Makes this process the one owner of a state folder, and returns what lets go of it. Undefined if another has it.
 * SQLite is Node's only way to a lock of the kernel's, which ends with its process and which no cleaner of /tmp removes.
 */
export function lockStateFolder(folder: string): (() => void) | undefined {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Of two that ask at the same moment, one has to wait for the other to back off.
  const database = new DatabaseSync(join(folder, 'owner.lock'), { timeout: 50 });
  try {
    database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    database.close();
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
  held.add(database);
  return () => {
    if (held.delete(database)) database.close();
  };
}
