/** What folding changes or drops: white space, controls, quotes and sigma. Both sides are compared without these. */
const IGNORED = new Uint8Array(0x10000).fill(1, 0, 0x21).fill(1, 0x7f, 0xa1).fill(1, 0x2000, 0x200b);
for (const character of '\'"‘’‚‛ʼ“”„‟σς\u1680\u202f\u205f\u3000\ufeff') IGNORED[character.charCodeAt(0)] = 1;
IGNORED.fill(1, 0x2028, 0x202f).fill(1, 0x2066, 0x206a);

/** The hash shifts four bits for each character, so its low bits tell the last four, and all its bits the last eight. */
const LONG = 8;
const SHORT = 4;
const MIX = 0x9e3779b1 | 0;
const SPREAD = 0x85ebca6b | 0;
const roll = (hash: number, code: number): number => (hash << 4) ^ Math.imul(code, MIX);
const slotOf = (key: number, bits: number): number => Math.imul(key, SPREAD) >>> (32 - bits);

/** Flat, so that it can be saved and used again with no work. */
export interface PhraseTable {
  /** The phrases one after another, less the ignored characters. */
  letters: string;
  /** Where each phrase ends in `letters`. */
  ends: Int32Array;
  /** For each slot, one more than the number of its first phrase; and the same for the phrase after each phrase. */
  first: Int32Array;
  next: Int32Array;
  /** The phrases of which nothing is left, and which are therefore in every text. */
  empty: number[];
  shortest: number;
}

export function indexPhrases(phrases: readonly string[]): PhraseTable {
  const bits = Math.max(15, 34 - Math.clz32(phrases.length));
  const [ends, next] = [new Int32Array(phrases.length), new Int32Array(phrases.length)];
  const table: PhraseTable = { letters: '', ends, next, first: new Int32Array(2 ** bits), empty: [], shortest: LONG };
  for (const [number, phrase] of phrases.entries()) {
    const codes: number[] = [];
    for (let at = 0; at < phrase.length; at++) if (!IGNORED[phrase.charCodeAt(at)]) codes.push(phrase.charCodeAt(at));
    table.letters += String.fromCharCode(...codes);
    ends[number] = table.letters.length;
    const last = codes.at(-1);
    if (last === undefined) {
      table.empty.push(number);
      continue;
    }
    const hash = codes.reduce(roll, 0);
    const slot = slotOf(codes.length >= LONG ? hash : codes.length >= SHORT ? hash & 0xffff : last, bits);
    next[number] = table.first[slot] ?? 0;
    table.first[slot] = number + 1;
    table.shortest = Math.min(table.shortest, codes.length);
  }
  return table;
}

/**
 * The numbers of the phrases that a text in lower case may hold once it is folded. It takes one pass, however many
 * phrases there are, and folding, which is slower, is left to the few texts that hold one.
 */
export function findPhrases(table: PhraseTable, text: string): Set<number> {
  const { first, shortest } = table;
  const drop = Math.clz32(first.length) + 1;
  const found = new Set(table.empty);
  const ignoring = IGNORED;
  const { length } = text;
  let hash = 0;
  // `roll` and `slotOf` are spelt out, and an ignored character takes no branch: this loop sets the pace of a replay.
  for (let at = 0; at < length; at++) {
    const code = text.charCodeAt(at);
    const kept = (ignoring[code] as number) - 1;
    hash = (hash << (4 & kept)) ^ (Math.imul(code, MIX) & kept);
    const long = first[Math.imul(hash, SPREAD) >>> drop] as number;
    const short = first[Math.imul(hash & 0xffff, SPREAD) >>> drop] as number;
    const tiny = shortest < SHORT ? (first[Math.imul(code, SPREAD) >>> drop] as number) : 0;
    if (((long | short | tiny) & kept) === 0) continue;
    collect(table, long, text, at, found);
    collect(table, short, text, at, found);
    collect(table, tiny, text, at, found);
  }
  return found;
}

/** Adds those of a slot's phrases that end at `last`. */
function collect(
  { letters, ends, next }: PhraseTable,
  head: number,
  text: string,
  last: number,
  found: Set<number>,
): void {
  for (let link = head; link > 0; link = next[link - 1] ?? 0) {
    const start = link > 1 ? (ends[link - 2] ?? 0) : 0;
    let letter = (ends[link - 1] ?? 0) - 1;
    for (let at = last; at >= 0 && letter >= start; at--) {
      const code = text.charCodeAt(at);
      if (code === letters.charCodeAt(letter)) letter--;
      else if (!IGNORED[code]) break;
    }
    if (letter < start) found.add(link - 1);
  }
}
