import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { DatabaseSync } from 'node:sqlite';
import type { TranscriptRow } from '../activity.ts';
import { type ConversationDatabase, homeOf, type Place } from '../adapter.ts';
import { commandOf, textOf } from '../hooks.ts';

export function dataFolder(place: Place): string {
  return join(place.env.XDG_DATA_HOME || join(homeOf(place), '.local/share'), 'opencode');
}

const HEARD = `
  select 1 from part join message on message.id = part.message_id
  where part.session_id = ? and instr(
    iif(message.data ->> 'role' = 'user', part.data ->> 'text', part.data ->> '$.state.output'), ?) limit 1`;

const CONVERSATIONS = 'select id, directory as cwd, time_updated as changedAt from session where parent_id is null';

const PARTS = `
  select message.data ->> 'role' as role, part.data from message join part on part.message_id = message.id
  where message.session_id = ? order by message.time_created, message.id, part.id`;

interface StoredPart {
  type: string;
  text?: string;
  synthetic?: boolean;
  tool?: string;
  state?: { input?: unknown; output?: string; error?: string };
}

function open(file: string): DatabaseSync {
  // Loaded only here, since few launches ever need it.
  return new (process.getBuiltinModule('node:sqlite').DatabaseSync)(file, { readOnly: true, timeout: 500 });
}

/** What a query finds in OpenCode's database. Nothing if that cannot be read. */
function found<Row>(file: string, query: string, ...values: string[]): Row[] {
  if (!existsSync(file)) return [];
  try {
    using connection = open(file);
    return connection.prepare(query).all(...values) as Row[];
  } catch {
    return [];
  }
}

function fileOf(place: Place): string {
  return resolve(dataFolder(place), place.env.OPENCODE_DB || 'opencode.db');
}

export function hasConversation(id: string, place: Place): boolean {
  return found(fileOf(place), 'select 1 from session where id = ?', id).length > 0;
}

export function findHeard(id: string, needles: string[], place: Place): string[] {
  return needles.filter((needle) => found(fileOf(place), HEARD, id, needle).length > 0);
}

export const database: ConversationDatabase = {
  fileOf,
  conversations: (file: string) => found(file, CONVERSATIONS),
  *rows(file: string, id: string): Iterable<TranscriptRow> {
    using connection = open(file);
    for (const { role, data } of connection.prepare(PARTS).iterate(id))
      yield rowOf(JSON.parse(String(data)), role === 'user');
  },
};

function rowOf({ type, text = '', synthetic, tool = '', state }: StoredPart, byUser: boolean): TranscriptRow {
  if (type === 'text' && !synthetic) return byUser ? { heard: text } : { activities: [{ type: 'reply', text }] };
  if (type !== 'tool' || !state) return {};
  return {
    activities: [
      { type: 'tool-call', tool, text: textOf(state.input), command: commandOf(state.input) },
      { type: 'tool-result', tool, text: state.output ?? state.error ?? '' },
    ],
  };
}
