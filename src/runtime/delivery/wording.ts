import type { Profile } from '../../clis/profile.ts';
import type { Message } from '../../core/messages/message.ts';

/** A first character that some CLI reads as a command or a mode. */
const ACTIVE_START = /^[!/#$&?]/;
/** Where a CLI sees a file to attach. */
const MENTION = { 'word-start': /(?<![!-~])@(?=\S)/g, anywhere: /(?<!\\)@/g };

/** A paste that holds an image's whole path would attach the image, and half a surrogate pair is no character. */
const CUT_BEFORE = /(?<=\.)(png|jpe?g|gif|webp)\b|[\ud800-\udbff]$/i;

/** Ends each message. Seen in a prompt hook or a transcript, it is the receipt. */
export function marker({ kind, id }: Message): string {
  return `[kickmux ${kind} ${id}]`;
}

export function withMarker(message: Message, text: string): string {
  return `${text}${text.includes('\n') ? '\n' : ' '}${marker(message)}`;
}

/** Text that the CLI takes as words: it runs nothing, attaches nothing, and leaves Enter free to submit. */
export function defuse(text: string, { mentions }: Profile['input']): string {
  const inert = mentions ? text.replace(MENTION[mentions], '\\@') : text;
  return `${ACTIVE_START.test(inert) ? 'Message: ' : ''}${inert} `;
}

/** The pastes that make up a text, each small enough for the CLI to take as the user's own words. */
export function cutIntoPastes(text: string, { piece, leadIn }: Profile['input']): string[] {
  if (!piece) return [text];
  const pastes: string[] = [];
  for (let start = 0; start < text.length;) {
    const stretch = text.slice(start, start + piece.characters);
    const lines = stretch.split('\n', piece.lines).join('\n');
    const cut = lines.search(CUT_BEFORE);
    const paste = (cut > 0 ? lines.slice(0, cut) : lines) || '\n';
    pastes.push(paste);
    start += paste.length;
  }
  return leadIn && pastes.length > 1 ? [leadIn, ...pastes] : pastes;
}
