import { statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import type { TranscriptRow } from '../clis/activity.ts';
import type { Place } from '../clis/adapter.ts';
import { knownClis } from '../clis/registry.ts';
import { UserError } from '../common/errors.ts';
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

/** The transcripts of what any supported CLI did in a project or its worktrees, the newest first. */
export async function projectTranscripts(root: string, most: number = Infinity): Promise<string[]> {
  const folders = [root, join(projectStateFolder(root), WORKTREES)];
  const named = knownClis().flatMap(({ adapter }) =>
    folders.flatMap((folder) => adapter.pastTranscripts?.(placeAt(folder)) ?? []),
  );
  const candidates = [...new Set(named)]
    .map((path) => ({ path, stats: statSync(path, { throwIfNoEntry: false }) }))
    .filter(({ stats }) => stats?.isFile())
    .sort((a, b) => (b.stats?.mtimeMs ?? 0) - (a.stats?.mtimeMs ?? 0));
  const found: string[] = [];
  for (const { path } of candidates) {
    if (found.length >= most) break;
    if (await wasHeldIn(folders, path).catch(() => false)) found.push(path);
  }
  return found;
}

async function wasHeldIn(folders: string[], path: string): Promise<boolean> {
  await using file = await open(path);
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(HEAD_BYTES));
  const cwd = /"cwd": ?("(?:[^"\\]|\\.)*")/.exec(buffer.toString('utf8', 0, bytesRead))?.[1];
  return !cwd || folders.some((folder) => `${JSON.parse(cwd)}/`.startsWith(`${folder}/`));
}

/** Hands over each step of a transcript, in bounded memory. False if no supported CLI wrote it. */
export async function readConversation(
  path: string,
  take: (step: Happening) => void,
  maxBytes: number = Infinity,
): Promise<boolean> {
  let readers = knownClis().map(({ adapter }) => adapter.rowReader(placeAt(process.cwd())));
  let known = false;
  const calls = new Map<string | undefined, Happening>();
  let lastReply = '';

  const takeRow = ({ heard, activities = [] }: TranscriptRow): void => {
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
