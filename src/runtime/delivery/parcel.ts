import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { ReplyLimits } from '../../clis/adapter.ts';
import { DAY } from '../../common/duration.ts';
import { exchangeFolder } from '../../common/exchange.ts';
import { firstLine } from '../../common/text.ts';
import type { Message } from '../../core/messages/message.ts';
import { placeRecord, removeRecord } from '../../store/records.ts';
import { withMarker } from './wording.ts';

const KEEP_FILES = 7 * DAY;

/** What a route can carry at once. */
export interface Capacity extends ReplyLimits {
  /** The program takes one line, whose size is in bytes, and a line break would submit it. */
  singleLine?: boolean;
  /** An opening message goes whole, whatever its size. */
  stretches?: boolean;
  /** Receipts can be read, so messages carry their markers. */
  marked: boolean;
}

export interface Parcel {
  messages: Message[];
  text: string;
}

/** As many of the messages as fit, in order. One that is too big alone, or that the route would change, goes as a file with a pointer. */
export function pack(candidates: Message[], capacity: Capacity, root: string): Parcel {
  const { size, inBytes, unsafe, singleLine, stretches, marked } = capacity;
  const shape = (message: Message, text: string): string => {
    const whole = marked ? withMarker(message, text) : text;
    return singleLine ? whole.replace(/\s*[\n\t]\s*/g, ' ') : whole;
  };
  const fits = (text: string): boolean => (singleLine || inBytes ? Buffer.byteLength(text) : text.length) <= size;
  const parcel: Parcel = { messages: [], text: '' };
  for (const message of candidates) {
    const whole = shape(message, message.text);
    const goesWhole = (fits(whole) || (message.opening && stretches)) && !unsafe?.test(whole);
    const part = goesWhole ? whole : shape(message, pointTo(message, root, unsafe));
    const joined = parcel.text ? `${parcel.text}${singleLine ? ' ' : '\n\n'}${part}` : part;
    if (parcel.text && !fits(joined)) break;
    parcel.messages.push(message);
    parcel.text = joined;
  }
  return parcel;
}

function pointTo({ id, text }: Message, root: string, unsafe: RegExp | undefined): string {
  const folder = exchangeFolder(root, 'messages');
  for (const old of readdirSync(folder)) {
    const stats = lstatSync(join(folder, old));
    if (stats.isFile() && Date.now() - stats.mtimeMs > KEEP_FILES) removeRecord(root, 'messages', old);
  }
  const file = placeRecord(root, 'messages', `${id}.md`, `${text}\n`);
  const beginning = firstLine(unsafe ? (text.split(unsafe, 1)[0] ?? '') : text);
  const why = unsafe?.test(text) ? 'cannot be sent here unchanged' : 'is too long to send here';
  return `Read all of ${file} now and act on it. It is a message for you that ${why}. It begins: ${beginning}`;
}
