import { readdirSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import type { TranscriptRow } from '../clis/activity.ts';
import type { ConversationDatabase, Place } from '../clis/adapter.ts';
import { textOf } from '../clis/hooks.ts';
import { knownClis } from '../clis/registry.ts';
import { UsageError, UserError } from '../common/errors.ts';
import { WORKTREES } from '../common/exchange.ts';
import { projectStateFolder } from '../common/project-state.ts';
import type { Happening } from './event.ts';

const CHUNK_BYTES = 1024 * 1024;
/** A longer row, such as one with an image in it, is skipped. */
const MAX_ROW_BYTES = 32 * 1024 * 1024;
const MAX_OPEN_CALLS = 1000;
/** The CLIs name the working folder in one of their first rows. */
const HEAD_BYTES = 64 * 1024;
/** Input that nobody typed: the CLI's own notes and instruction files, and what kickmux sent. */
const NOT_A_PROMPT = /^\s*(?:<[\w-]+[ >]|# AGENTS\.md)|Lesson \([^)\n]+\):|Digest of the skill "/;

function placeAt(cwd: string): Place {
  return { cwd, env: process.env as Record<string, string> };
}

export interface PastConversation {
  path: string;
  /** Where the file is a database of many. */
  stored?: { id: string; database: ConversationDatabase };
}

/** What any supported CLI did in a project or its worktrees, the newest first. */
export async function projectConversations(root: string, most: number = Infinity): Promise<PastConversation[]> {
  const folders = [root, join(projectStateFolder(root), WORKTREES)];
  const transcripts = knownClis().flatMap(({ adapter }) =>
    folders.flatMap((folder) => adapter.pastTranscripts?.(placeAt(folder)) ?? []),
  );
  const candidates: (PastConversation & { changedAt: number; cwd?: string })[] = [
    ...[...new Set(transcripts)].flatMap((path) => {
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats?.isFile() ? { path, changedAt: stats.mtimeMs } : [];
    }),
    ...databases().flatMap((database) => storedIn(database.fileOf(placeAt(root)), database)),
  ];
  const found: PastConversation[] = [];
  for (const candidate of candidates.sort((a, b) => b.changedAt - a.changedAt)) {
    if (found.length >= most) break;
    const cwd = candidate.cwd ?? (await folderNamedIn(candidate.path).catch(() => '')) ?? root;
    if (folders.some((folder) => `${cwd}/`.startsWith(`${folder}/`))) found.push(candidate);
  }
  return found;
}

/** The conversations in a file that a person names, or in all that lies below a folder. */
export function conversationsAt(path: string): PastConversation[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UsageError(`${path}: no such transcript`);
  const inFile = (file: string): PastConversation[] =>
    /\.jsonl$/i.test(file) ? [{ path: file }] : databases().flatMap((database) => storedIn(file, database));
  if (stats.isDirectory())
    return readdirSync(path, { recursive: true, encoding: 'utf8' })
      .filter((name) => /\.(?:jsonl|db)$/i.test(name))
      .flatMap((name) => inFile(join(path, name)));
  const known = stats.isFile() ? inFile(path) : [];
  return known.length > 0 ? known : [{ path }];
}

export function nameOf({ path, stored }: PastConversation): string {
  return stored ? `${path}#${stored.id}` : path;
}

function databases(): ConversationDatabase[] {
  return knownClis().flatMap(({ adapter }) => adapter.database ?? []);
}

function storedIn(
  path: string,
  database: ConversationDatabase,
): (PastConversation & { changedAt: number; cwd: string })[] {
  return database
    .conversations(path)
    .map(({ id, cwd, changedAt }) => ({ path, stored: { id, database }, cwd, changedAt }));
}

async function folderNamedIn(transcript: string): Promise<string | undefined> {
  await using file = await open(transcript);
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(HEAD_BYTES));
  const cwd = /"cwd": ?("(?:[^"\\]|\\.)*")/.exec(buffer.toString('utf8', 0, bytesRead))?.[1];
  return cwd && JSON.parse(cwd);
}

/** Hands over each step of a conversation, in bounded memory. False if no supported CLI wrote it. */
export async function readConversation(
  { path, stored }: PastConversation,
  take: (step: Happening) => void,
  maxBytes: number = Infinity,
): Promise<boolean> {
  const takeRow = stepReader(take);
  if (!stored) return readTranscript(path, takeRow, maxBytes);
  let size = 0;
  for (const row of stored.database.rows(path, stored.id)) {
    takeRow(row);
    size += textOf(row).length;
    if (size > maxBytes) break;
  }
  return size > 0;
}

/** Turns one conversation's rows into steps, with each tool result joined to its call. */
function stepReader(take: (step: Happening) => void): (row: TranscriptRow) => void {
  const calls = new Map<string | undefined, Happening>();
  let lastReply = '';

  return ({ heard, activities = [] }) => {
    if (heard && !activities.some((activity) => 'text' in activity) && !NOT_A_PROMPT.test(heard))
      take({ type: 'prompt', text: heard });
    for (const step of activities) {
      if (!('text' in step)) continue;
      if (step.type === 'tool-call') {
        if (calls.size >= MAX_OPEN_CALLS) calls.clear();
        calls.set(step.callId, step);
      }
      // A reply's row may be written several times.
      if (step.type === 'reply' && (!step.text || step.text === lastReply)) continue;
      if (step.type === 'reply') lastReply = step.text;
      if (step.type !== 'tool-result') take(step);
      else {
        const call = calls.get(step.callId);
        calls.delete(step.callId);
        take({ ...step, tool: step.tool || call?.tool || 'tool', command: step.command ?? call?.command });
      }
    }
  };
}

async function readTranscript(path: string, takeRow: (row: TranscriptRow) => void, maxBytes: number): Promise<boolean> {
  let readers = knownClis().map(({ adapter }) => adapter.rowReader(placeAt(process.cwd())));
  let known = false;
  await forEachLine(path, maxBytes, (line) => {
    const parsed = attempt(() => JSON.parse(line) as never);
    for (const reader of readers) {
      const row = attempt(() => reader(parsed as never));
      if (!row?.heard && !row?.activities?.some((activity) => 'text' in activity && activity.text)) continue;
      // The first reader that understands a row is that of the file's CLI.
      if (!known) readers = [reader];
      known = true;
      takeRow(row);
      break;
    }
  });
  return known;
}

/** A torn row, or one of another shape, says nothing. */
function attempt<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

async function forEachLine(path: string, maxBytes: number, take: (line: string) => void): Promise<void> {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new UserError(`${path}: no such transcript`);
  await using file = await open(path);
  let begun: Buffer[] = [];
  const finish = (rest: Buffer): void => {
    if (begun.length * CHUNK_BYTES <= MAX_ROW_BYTES)
      take((begun.length > 0 ? Buffer.concat([...begun, rest]) : rest).toString().trimStart());
    begun = [];
  };
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let read = 0; read < maxBytes; read += CHUNK_BYTES) {
    const chunk = buffer.subarray(0, (await file.read(buffer)).bytesRead);
    if (chunk.length === 0) return finish(chunk);
    let start = 0;
    for (let end = chunk.indexOf(10); end !== -1; start = end + 1, end = chunk.indexOf(10, start))
      finish(chunk.subarray(start, end));
    if (begun.length * CHUNK_BYTES <= MAX_ROW_BYTES) begun.push(Buffer.from(chunk.subarray(start)));
  }
}
