import { foldId } from './task.ts';

// Ids and dependencies as people write them in a line of Markdown.

const NUMBER = String.raw`\d+(?:\.\d+)*[a-z]?`;
/** `T001`, `T1.1`, `US-004`, `task-12`, `1.2`, `#12`, or a lone number with its full stop. */
const ID = String.raw`(?:[A-Z]{1,12}(?:-[A-Z]{1,12})*[-_]?|[Tt]ask-|[A-Za-z]{1,12}-(?=\d+\S*:)|#)${NUMBER}|\d+(?:\.\d+)+[a-z]?|\d{1,4}(?=[.):]\s)`;
const LEADING_ID = new RegExp(
  String.raw`^(?:Task\s+(?=\d+\S*:))?[*_\`[(]{0,3}(${ID})[.:]?[*_\`\])]{0,3}[.:]?(?:\s+[-–—:|])?\s+(?=\S)`,
);
/** These open a sentence, and only look like ids. */
const TERM =
  /^(?:UTF-?(?:8|16|32)|SHA-?(?:1|256|512)|ISO-?\d{4,}|RFC-?\d{3,}|MD5|S3|EC2|MP[34]|ES\d+|HTML5|CSS3|HTTP[23]|P[0-4]|V\d.*)$/;

/** The id that a line opens with, and the rest of it. */
export function splitId(line: string): [id: string | undefined, rest: string] {
  const [opening = '', id] = LEADING_ID.exec(line) ?? [];
  return id && !TERM.test(id) ? [id.replace('#', ''), line.slice(opening.length)] : [undefined, line];
}

const CUE =
  /\b(?:depends?[ _-]?(?:on|upon)|blocked[ _-]?by|dependenc(?:y|ies)|depends|deps|prerequisites?|needs|requires|after)\b/gi;
const MAX_RANGE = 1000;
const MAX_LIST = 1000;

export const mayNameDependencies = (text: string): boolean => text.search(CUE) !== -1;

/**
 * The ids that a task's text says it depends on. "Depends on the weather" and "needs 2 reviewers" name none.
 * A word that is no task's id is given only if it has the form of one, so that a slip is reported.
 */
export function dependenciesIn(text: string, known: KnownIds): string[] {
  const found: string[] = [];
  for (const cue of text.matchAll(CUE)) {
    const [rest = '', ...below] = text.slice(cue.index + cue[0].length, cue.index + MAX_LIST).split('\n');
    const before = text.slice(Math.max(0, cue.index - 2), cue.index);
    const labelled = /^[*_]*:/.test(rest) || /[([]$/.test(before) || (before === '# ' && !rest.trim());
    if (!labelled && !/on$|by$/i.test(cue[0])) continue;
    const named = rest.replace(/^[*_:\s]+/, '');
    for (const line of named ? [named] : listAtTopOf(below)) found.push(...idsOpening(line, known));
  }
  return found;
}

/** The items of the list that follows a label or a heading. A box is a step or another task, and ends it. */
function listAtTopOf(lines: string[]): string[] {
  const items = lines.slice(lines[0]?.trim() ? 0 : 1).map((line) => /^\s*[-*+]\s+(?!\[.?\] )(.*)/.exec(line)?.[1]);
  return items.slice(0, items.includes(undefined) ? items.indexOf(undefined) : undefined) as string[];
}

function idsOpening(line: string, known: KnownIds): string[] {
  const found: string[] = [];
  const words = line.split(/[\s,&]+/);
  for (const [index, written] of words.entries()) {
    if (/^[*_]*(?:and|tasks?|steps?)$/i.test(written)) continue;
    const word = written.replace(/^[#[`*]+/, '').replace(/\]\(.*|[)\]`*_.;:]+$/, '');
    const counts = /^\d+$/.test(written) && /^(?!and$)[a-z]/.test(words[index + 1] ?? '') && index === 0;
    const ids = counts ? [] : known.resolve(word);
    found.push(...ids);
    if (ids.length === 0 || /[)\].;:]$/.test(written)) break;
  }
  return found;
}

const formOf = (id: string): string => foldId(id).replace(/\d.*/, '0');

export class KnownIds {
  private readonly places: Map<string, number>;
  private readonly forms: Set<string>;
  private readonly ids: string[];

  constructor(ids: string[]) {
    this.ids = ids;
    this.places = new Map(ids.map((id, place) => [foldId(id), place]));
    this.forms = new Set(ids.map(formOf));
  }

  /** The ids that a word stands for: itself, a range such as `T014-T016`, or none. */
  resolve(word: string): string[] {
    if (this.places.has(foldId(word))) return [word];
    for (const { index } of word.matchAll(/[-–]/g)) {
      const [first, last] = [word.slice(0, index), word.slice(index + 1)].map((end) => this.places.get(foldId(end)));
      if (first !== undefined && last !== undefined && last - first < MAX_RANGE) return this.ids.slice(first, last + 1);
    }
    return /\d/.test(word) && this.forms.has(formOf(word)) ? [word] : [];
  }
}
