import { join, resolve } from 'node:path';
import { homeOf, type Place } from '../adapter.ts';

export function dataFolder(place: Place): string {
  return join(place.env.XDG_DATA_HOME || join(homeOf(place), '.local/share'), 'opencode');
}

const HEARD = `
  select 1 from part join message on message.id = part.message_id
  where part.session_id = ? and instr(
    iif(message.data ->> 'role' = 'user', part.data ->> 'text', part.data ->> '$.state.output'), ?)`;

/** Whether a query finds a row in OpenCode's database. Undefined if that cannot be read. */
function finds(place: Place, query: string, ...values: string[]): boolean | undefined {
  // Loaded only here, since few launches ever need it.
  const { DatabaseSync } = process.getBuiltinModule('node:sqlite');
  try {
    const file = resolve(dataFolder(place), place.env.OPENCODE_DB || 'opencode.db');
    using database = new DatabaseSync(file, { readOnly: true, timeout: 500 });
    return database.prepare(query).get(...values) !== undefined;
  } catch {
    return undefined;
  }
}

export function hasConversation(id: string, place: Place): boolean {
  return finds(place, 'select 1 from session where id = ?', id) === true;
}

export function findHeard(id: string, needles: string[], place: Place): string[] {
  return needles.filter((needle) => finds(place, HEARD, id, needle));
}
