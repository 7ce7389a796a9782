import { stripVTControlCharacters } from 'node:util';

const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Text that no terminal acts on: escape sequences and controls are gone, line feeds and tabs stay. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text.replace(/\r\n?/g, '\n')).replace(CONTROLS, '');
}

/** The first line with any text, cut to `limit` characters. */
export function firstLine(text: string, limit: number = 80): string {
  if (text.length <= limit && /^[ -~]*$/.test(text)) return text.trim();
  const opening = plainText(text.trimStart().slice(0, limit * 8));
  const characters = [...(opening.split('\n', 1)[0] ?? '').replaceAll('\t', ' ').trim()];
  return characters.length > limit ? `${characters.slice(0, limit - 1).join('')}…` : characters.join('');
}

/** The last `count` lines that have any text. */
export function lastLines(text: string, count: number): string {
  return (text.match(/^.*\S/gm) ?? []).slice(-count).join('\n');
}

/** In the end of a check's output, they would crowd out the line that says what failed. */
export function withoutStackFrames(text: string): string {
  return text.replace(/^[ \t]+at .*\d+:\d+\)?\n?/gm, '');
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatBytes(bytes: number): string {
  if (bytes >= 1024 ** 2) return `${Math.round((bytes / 1024 ** 2) * 10) / 10} MB`;
  return bytes >= 1024 ? `${Math.ceil(bytes / 1024)} KB` : plural(bytes, 'byte');
}

/** One word for a POSIX shell, whatever it contains. */
export function shellWord(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
