export const MAX_TRIGGER_LENGTH: number = 500;

const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]`;
const WORD_CHARACTER = String.raw`[\p{L}\p{M}\p{N}_]`;
const SPACED_WORD = `(?:(?!${UNSPACED})${WORD_CHARACTER})`;

/** A test at one place in a text. Compiling Unicode's classes takes milliseconds, so ASCII does without them. */
interface Probe {
  ascii: RegExp;
  unicode: string;
  compiled?: RegExp;
}

const WORD: Probe = { ascii: /\w/y, unicode: WORD_CHARACTER };
const INSIDE_WORD: Probe = { ascii: /(?<=\w)\w/y, unicode: `(?<=${SPACED_WORD})${SPACED_WORD}` };
const INSIDE_NUMBER: Probe = { ascii: /(?<=\d)\d/y, unicode: String.raw`(?<=\p{Nd})\p{Nd}` };

/** Text as keywords see it: lower case, straight quotes, and one space for any run of white space. */
export function fold(text: string): string {
  return text
    .toLowerCase()
    .normalize()
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .replace(/[‘’‚‛ʼ]/g, "'")
    .replace(/[“”„‟]/g, '"')
    .replaceAll('ς', 'σ');
}

export interface Keyword {
  written: string;
  /** The literal text between wildcards, folded. Empty at an end that has a wildcard. */
  parts: string[];
}

/** Undefined for a keyword that would match any text, or that is over the limit. */
export function parseKeyword(written: string): Keyword | undefined {
  if (written.length > MAX_TRIGGER_LENGTH || !/[^*\s]/.test(written)) return undefined;
  return { written, parts: fold(written).trim().split(/\*+/) };
}

export function isSingleWord(written: string): boolean {
  return !/\S\s+\S/.test(written) && !new RegExp(UNSPACED, 'u').test(written);
}

/** Whether the folded text holds the keyword. Each part takes one pass, whatever the wildcards. */
export function keywordMatches({ parts }: Keyword, text: string): boolean {
  const openStart = parts[0] === '';
  const [first = '', ...rest] = openStart ? parts.slice(1) : parts;
  const endsWell = (end: number): boolean => parts.at(-1) === '' || !holdsAt(INSIDE_NUMBER, text, end);
  let ends: number[] = [];
  for (let at = text.indexOf(first); at !== -1; at = text.indexOf(first, at + 1)) {
    if (!openStart && holdsAt(INSIDE_WORD, text, at)) continue;
    if (rest.length === 0 && endsWell(at + first.length)) return true;
    ends.push(at + first.length);
  }
  for (const part of rest) ends = acrossWildcard(text, ends, part);
  return ends.some(endsWell);
}

/** Where `part` can end, if it follows one of `starts` after any number of word characters. */
function acrossWildcard(text: string, starts: number[], part: string): number[] {
  const ends: number[] = [];
  let reached = -1;
  for (const start of starts) {
    if (start <= reached) continue;
    for (reached = start; ; reached += (text.codePointAt(reached) ?? 0) > 0xffff ? 2 : 1) {
      if (text.startsWith(part, reached)) ends.push(reached + part.length);
      if (!holdsAt(WORD, text, reached)) break;
    }
  }
  return ends;
}

function holdsAt(probe: Probe, text: string, offset: number): boolean {
  const isAscii = (text.charCodeAt(offset - 1) | text.charCodeAt(offset)) < 0x80;
  if (!isAscii) probe.compiled ??= new RegExp(probe.unicode, 'uy');
  const sticky = (!isAscii && probe.compiled) || probe.ascii;
  sticky.lastIndex = offset;
  return sticky.test(text);
}
