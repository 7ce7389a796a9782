import MarkdownIt, { type Token } from 'markdown-it';

export interface Sentence {
  text: string;
  /** The words outside code spans. */
  prose: string;
  /** The part of it that is bold. */
  bold: string;
  /** The same, stretch by stretch. */
  stresses: string[];
}

const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u3000-\u303f\uff00-\uffef]/u;
const SENTENCE_END =
  /(?<!\b(?:e\.g|i\.e|vs|cf|approx|incl|Dr|Mr|Ms|Fig)|^\s?\d{1,3}|\.)[.!?]["'”’)]{0,2}(?=\s|$)|[。！？][”’」』）]{0,2}/g;

const inlineParser = new MarkdownIt({ html: true });
// Nothing is rendered, so link targets need no encoding.
inlineParser.normalizeLink = (url: string): string => url;

/** Splits one paragraph. A line wrap ends no sentence, and neither does a stop inside code or amid bold. */
export function sentencesOf(paragraph: string): Sentence[] {
  const inline = inlineParser.parseInline(paragraph, {})[0]?.children ?? [];
  const sentences: Sentence[] = [];
  let current: Sentence = { text: '', prose: '', bold: '', stresses: [] };
  let boldDepth = 0;
  const add = (text: string, prose: string = text): void => {
    current.text += text;
    current.prose += prose;
    if (boldDepth === 0) return;
    current.bold += text;
    current.stresses.push((current.stresses.pop() ?? '') + text);
  };
  const finish = (): void => {
    const { text, prose, bold, stresses } = current;
    if (/[\p{L}\p{N}]/u.test(text))
      sentences.push({ text: tidy(text), prose, bold: bold.trim(), stresses: stresses.map(tidy) });
    current = { text: '', prose: '', bold: '', stresses: [] };
  };

  for (const [index, { type, content }] of inline.entries()) {
    if (type === 'strong_open') {
      if (boldDepth++ === 0) current.stresses.push('');
    } else if (type === 'strong_close') boldDepth--;
    else if (type === 'code_inline') add(`\`${content}\``, ' ');
    else if (type === 'html_inline' && !content.startsWith('<!--')) add(content, ' ');
    else if (type === 'softbreak' || type === 'hardbreak') add(wrapsWideText(inline, index) ? '' : ' ');
    else if (type === 'text') {
      let from = 0;
      for (const stop of content.matchAll(SENTENCE_END)) {
        const to = stop.index + stop[0].length;
        if (boldDepth > 0 && (to < content.length || inline[index + 1]?.type !== 'strong_close')) continue;
        add(content.slice(from, to));
        finish();
        from = to;
      }
      add(content.slice(from));
    }
  }
  finish();
  return sentences;
}

function tidy(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** Chinese and Japanese put no space where a line wraps. */
function wrapsWideText(inline: readonly Pick<Token, 'content'>[], index: number): boolean {
  return WIDE.test(inline[index - 1]?.content.at(-1) ?? '') && WIDE.test(inline[index + 1]?.content[0] ?? '');
}
