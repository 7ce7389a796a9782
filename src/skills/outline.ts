import { type Block, headingsOf, type Item } from '../common/markdown.ts';
import { firstLine } from '../common/text.ts';
import { type Sentence, sentencesOf } from './sentences.ts';
import { countWords } from './words.ts';

/** What a digest keeps longest comes first. */
export const RANK = {
  boldRule: 0,
  stressedRule: 1,
  rule: 2,
  majorHeading: 3,
  bold: 4,
  minorHeading: 5,
  prose: 6,
  listItem: 7,
  fragment: 8,
} as const;

/** One line that a digest may keep. */
export interface Entry {
  kind: 'heading' | 'rule' | 'sentence';
  line: string;
  /** Of a bold rule in a long sentence, the part that stays when there is no room for all of it. */
  gist?: string;
  rank: number;
  /** Breaks ties in rank, so that a cut thins every section and does not drop the last ones. */
  order: number;
}

/** The words that introduce a list, and the rank that its items have at least for them. */
interface LeadIn {
  text: string;
  rank: number;
}

/** The first few major headings say what the skill is about, and stay as long as an unstressed rule does. */
const FRAME_HEADINGS = 3;
const MAX_RULE = 600;
const MAX_LEAD_IN = 48;
/** What a gist may keep on each side of the bold words. */
const MAX_SURROUNDINGS = 100;
const CLAUSE_BREAK = /\s[—–-]\s|[;:]\s|\s\(|[；：（]/g;
const RULE = /\b(?:never|must|always|do not|don['’]t)\b(?!-)|必须|必須|禁止|严禁|绝不|永远|始终|务必|不得|切勿/i;
const SHOUTED = /\b(?:NEVER|MUST|ALWAYS|DO NOT|DON'T|CRITICAL|IMPORTANT)\b/;
/** One line of capitals, fenced for emphasis. */
const BANNER = /^(?:NO|NEVER|ALWAYS|DO NOT) [A-Z ,.'-]+\n$/;
const PROHIBITION = /^\W*avoid\b|不要|避免/i;

/** The headings and the notable sentences of a skill's body, in the order of the text. */
export function outlineOf(blocks: readonly Block[]): Entry[] {
  const entries = new Map<string, Entry>();
  const majorDepth = majorHeadingDepth(blocks);
  /** What introduces the list that is open under each item, or at the top. */
  const leadIns = new Map<Item | undefined, LeadIn | undefined>();
  let order = 0;
  let majorHeadings = 0;

  const addSentence = (text: string, rank: number, gist?: string): void => {
    const kind = rank <= RANK.rule ? 'rule' : 'sentence';
    // Cutting off the end of a very long sentence could cut off the rule.
    const line = asLine(gist && text.length > MAX_RULE ? gist : text, kind === 'rule' ? MAX_RULE : 200);
    if (rank < (entries.get(line)?.rank ?? Infinity))
      entries.set(line, { kind, line, gist: gist && asLine(gist, MAX_RULE), rank, order: order++ });
  };

  for (const [index, block] of blocks.entries()) {
    const { kind, text, parent } = block;
    if (kind !== 'item') leadIns.delete(parent);
    if (kind === 'code' && BANNER.test(text)) addSentence(text, RANK.stressedRule);
    else if (kind === 'row') {
      const rank = Math.min(...sentencesOf(text).map((cells) => rankOfRule(cells) ?? Infinity));
      // A table holds more statements than rules, so an unstressed row is the lesser kind.
      if (rank <= RANK.rule) addSentence(tableRow(text), rank === RANK.rule ? RANK.bold : rank);
    } else if (kind === 'heading' && !parent && !block.quoted) {
      const line = `${'#'.repeat(block.depth)} ${firstLine(text, 200)}`;
      const isMajor = block.depth <= majorDepth;
      const isFrame = isMajor && majorHeadings++ < FRAME_HEADINGS;
      const asHeading = isFrame ? RANK.rule : isMajor ? RANK.majorHeading : RANK.minorHeading;
      const rank = Math.min(asHeading, ...sentencesOf(text).map((sentence) => rankOfRule(sentence) ?? asHeading));
      entries.set(`${index}`, { kind: 'heading', line, rank, order: isFrame ? -1 : block.depth });
      if (RULE.test(text) || PROHIBITION.test(text))
        leadIns.set(parent, asLeadIn({ text, prose: text, bold: '', stresses: [] }));
      order = 0;
    } else if (kind === 'paragraph' || kind === 'item' || kind === 'heading') {
      const sentences = joinRunInHeading(sentencesOf(text));
      const holder = kind === 'item' ? block : parent;
      const next = blocks[index + 1];
      const last = sentences.at(-1);
      const opensList = next?.kind === 'item' && next.parent === holder && last && /[:：]$/.test(last.text);
      if (opensList && leadIns.set(holder, asLeadIn(last)).get(holder)) sentences.pop();
      // "Push to main" under "Never:" must not come out as advice.
      const leadIn = kind === 'item' ? leadIns.get(parent) : undefined;
      for (const [position, sentence] of sentences.entries()) {
        const rank = rankOf(sentence, position === 0, holder !== undefined);
        const gist = rank === RANK.boldRule ? gistOf(sentence) : undefined;
        if (leadIn && position === 0) {
          const led = (words: string): string => `${leadIn.text}: ${words}`;
          addSentence(led(sentence.text), Math.min(rank ?? RANK.fragment, leadIn.rank), gist && led(gist));
        } else if (rank !== undefined) addSentence(sentence.text, rank, gist);
      }
    }
  }
  return [...entries.values()];
}

function asLine(text: string, most: number): string {
  // A sentence that opens with # would read as a heading.
  return `- ${firstLine(text, most).replace(/^#/, '\\#')}`;
}

/** The bold rule with the rest of its clause. A short opening stays too, as it often says when the rule holds. */
function gistOf({ text, stresses }: Sentence): string | undefined {
  const rules = stresses.filter((stress) => RULE.test(stress));
  const [first = text, last = text] = [rules[0], rules.at(-1)];
  const from = Math.max(0, text.indexOf(first));
  const to = text.lastIndexOf(last) + last.length;
  const [before, after] = [text.slice(0, from), text.slice(to)];
  const clauseBefore = before.split(CLAUSE_BREAK).at(-1) ?? '';
  const clauseAfter = after.split(CLAUSE_BREAK)[0] ?? '';
  const start = before.length <= MAX_SURROUNDINGS ? before : `… ${lastWords(clauseBefore)}`;
  const end = firstLine(`…${clauseAfter}`, MAX_SURROUNDINGS).slice(1);
  const gist = `${start}${text.slice(from, to)}${end}${end === after || end.endsWith('…') ? '' : ' …'}`;
  return gist.length < text.length ? gist : undefined;
}

function lastWords(text: string): string {
  return text.length > MAX_SURROUNDINGS
    ? text
        .slice(-MAX_SURROUNDINGS)
        .replace(/^\S*\s/, '')
        .toWellFormed()
    : text;
}

function rankOfRule({ prose, bold }: Sentence): number | undefined {
  if (RULE.test(bold)) return RANK.boldRule;
  if (SHOUTED.test(prose)) return RANK.stressedRule;
  if (RULE.test(prose)) return bold ? RANK.stressedRule : RANK.rule;
  return undefined;
}

function rankOf(sentence: Sentence, isFirst: boolean, inList: boolean): number | undefined {
  const { text, prose, bold } = sentence;
  // A sentence that ends in a colon introduces something that the digest may not have.
  const isUnfinished = /[:：]$/.test(text) || (bold === text && !/[.!。！]$/.test(text) && countWords(text) < 3);
  if (isUnfinished && countWords(text) < (RULE.test(bold) ? 2 : 4)) return undefined;
  const asRule = rankOfRule(sentence);
  if (asRule !== undefined) return asRule;
  if (isUnfinished) return isFirst ? RANK.fragment : undefined;
  if (PROHIBITION.test(prose) || isBoldConstraint(bold, text)) return RANK.bold;
  if (!isFirst) return bold ? RANK.listItem : undefined;
  return inList ? RANK.listItem : RANK.prose;
}

/** Bold that says something, unlike the label in "**File name**: ...". */
function isBoldConstraint(bold: string, sentence: string): boolean {
  if (!bold) return false;
  const isLabel =
    /[:：?？]$/.test(bold) || (sentence.startsWith(bold) && /^\s?[:：(—–-]/.test(sentence.slice(bold.length)));
  return countWords(bold) >= (isLabel ? 4 : 2);
}

function asLeadIn(sentence: Sentence): LeadIn | undefined {
  const { text } = sentence;
  if (text.length > MAX_LEAD_IN) return undefined;
  const rank = rankOfRule(sentence) ?? (PROHIBITION.test(text) ? RANK.bold : RANK.fragment);
  return { text: text.replace(/\*\*|[:：]$/g, ''), rank };
}

/** A bold opening of a word or two, such as "Tests fail?", means little without the sentence after it. */
function joinRunInHeading(sentences: Sentence[]): Sentence[] {
  const [first, second, ...rest] = sentences;
  if (!first || !second || first.bold !== first.text || countWords(first.text) > 3) return sentences;
  const joined = (part: 'text' | 'prose' | 'bold'): string => `${first[part]} ${second[part]}`.trim();
  const stresses = [...first.stresses, ...second.stresses];
  return [{ text: joined('text'), prose: joined('prose'), bold: joined('bold'), stresses }, ...rest];
}

/** The shallowest depth that has more than a lone title, and at least 2. */
function majorHeadingDepth(blocks: readonly Block[]): number {
  const depths = headingsOf(blocks).map(({ depth }) => depth);
  return Math.max(2, depths.sort()[1] ?? 0);
}

function tableRow(text: string): string {
  return text
    .replace(/^\||\|$|\*\*/g, '')
    .replace(/ +/g, ' ')
    .trim();
}
