import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { plainText } from '../common/text.ts';
import type { ConversationMatch } from '../protocol/inspection.ts';
import type { TranscriptRow } from './activity.ts';

// A CLI on the alternate screen leaves no scrollback, so its conversation is read from its transcript.

export interface TranscriptFile {
  path: string;
  readRow(row: never): TranscriptRow;
}

/** How much of the transcript's end is given as text. A search reads all of it. */
const TAIL_BYTES = 8 * 1024 * 1024;
const LINES_AROUND = 200;
const MAX_LINE = 2000;
/** Every JSON writer leaves these as they are, so a row that lacks them need not be parsed. */
const NEVER_ESCAPED = /^[\w .,:;!?()[\]{}*#@$%^~|-]+$/;

/** The end of the conversation, with a blank line between its messages. */
export async function conversationText(file: TranscriptFile): Promise<string> {
  const { size } = await stat(file.path);
  const messages: string[] = [];
  for await (const row of rowsOf(file, Math.max(0, size - TAIL_BYTES))) messages.push(...messagesIn(file, row));
  return messages.join('\n\n');
}

/** The line that holds `text`, in any letter case, after `skip` newer ones. Undefined if no line does. */
export async function searchConversation(
  file: TranscriptFile,
  text: string,
  skip: number,
): Promise<ConversationMatch | undefined> {
  const wanted = new RegExp(RegExp.escape(text), 'i');
  const mayHold = NEVER_ESCAPED.test(text) ? wanted : /./;
  let total = 0;
  let newest: { lines: string[]; at: number }[] = [];
  for await (const row of rowsOf(file, 0)) {
    for (const message of mayHold.test(row) ? messagesIn(file, row) : []) {
      const lines = wanted.test(message) ? message.split('\n') : [];
      for (const [at, line] of lines.entries()) {
        if (!wanted.test(line)) continue;
        newest.push({ lines, at });
        total++;
      }
    }
    if (newest.length > 2 * skip + 100) newest = newest.slice(-skip - 1);
  }
  const place = Math.min(skip, total - 1);
  const match = newest.at(-place - 1);
  if (!match) return undefined;
  const first = Math.max(0, match.at - LINES_AROUND);
  const lines = match.lines.slice(first, match.at + LINES_AROUND).map((line) => {
    const from = Math.max(0, line.search(wanted) - MAX_LINE / 2);
    return line.length > MAX_LINE ? `${from ? '…' : ''}${line.slice(from, from + MAX_LINE)}…` : line;
  });
  return { lines, at: match.at - first, skip: place, total };
}

function rowsOf({ path }: TranscriptFile, start: number): AsyncIterable<string> {
  return createInterface({ input: createReadStream(path, { start, highWaterMark: 256 * 1024 }), crlfDelay: Infinity });
}

function messagesIn({ readRow }: TranscriptFile, row: string): string[] {
  try {
    const { heard, activities = [] } = readRow(JSON.parse(row) as never);
    const told = activities.map((activity) => {
      if (activity.type === 'tool-call') return `${activity.tool}: ${activity.text}`;
      return activity.type === 'reply' || activity.type === 'tool-result' ? activity.text : '';
    });
    return [heard && `> ${heard}`, ...told].flatMap((message) => (message ? plainText(message) : []));
  } catch {
    // The row was cut, or is of a kind that the adapter does not know.
    return [];
  }
}
