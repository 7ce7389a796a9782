// Reads the blocks of a Markdown text in one pass. A general parser takes longer over a large backlog or lesson
// library than the command that reads it may take in all. It follows CommonMark, but for the cases noted below.

interface Located {
  /** Lines of the text, counted from 0. `end` is the first line after the block and all that it holds. */
  line: number;
  end: number;
  /** The list item that holds it. */
  parent: Item | undefined;
  /** Whether it is inside a block quote. */
  quoted: boolean;
  /** As written, inline marks included. */
  text: string;
}

export interface Heading extends Located {
  kind: 'heading';
  depth: number;
}

/** Its `text` is its first paragraph, without the box. What else it holds follows it, with it as `parent`. */
export interface Item extends Located {
  kind: 'item';
  /** Such as `-` or `2.` */
  marker: string;
  /** The character in its check box: a space, an `x`, or whatever else was put there. */
  box: string | undefined;
}

/** Code, or HTML that hides its content, such as a comment. A line of nothing but tags is `html` too. */
export interface Verbatim extends Located {
  kind: 'code' | 'html';
  /** False if it needed a closing line and had none. */
  closed: boolean;
}

/** A `row` is one of a table's, below its header. */
export interface Prose extends Located {
  kind: 'paragraph' | 'header' | 'row';
}

export type Block = Heading | Item | Verbatim | Prose;

const ITEM = /^([-*+]|\d{1,9}[.)])(?: {1,4}(?! )| |$)/;
const BOX = /^\[([^\]\\]?)\](?: +|$)/u;
const HEADING = /^(#{1,6})(?: +|$)/;
const FENCE = /^(?:`{3,}(?!.*`)|~{3,})/;
const BREAK = /^(?:-(?: *-){2,}|\*(?: *\*){2,}|_(?: *_){2,}) *$/;
const UNDERLINE = /^(?:=+|-+) *$/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[-|: ]+$/;
const HIDING_HTML = /^<(?:!--|(script|style|pre)(?=[ >]|$))/i;
const ONLY_TAGS = /^(?:<\/?[a-z][\w-]*(?: [^<>]*)?\/?> *)+$/i;
const MAX_NESTING = 40;

/** An open list item, or an open quote if it has none. */
interface Container {
  item: Item | undefined;
  /** How far an item's content is indented. */
  width: number;
}

/** Every block, nested ones included, in the order of the text. It never throws. */
export function readMarkdown(text: string): Block[] {
  const reader = new BlockReader();
  for (const line of text.replace(/^\uFEFF/, '').split(/\r\n?|\n/)) reader.read(withPlainSpaces(line));
  return reader.blocks;
}

/** The document's own headings: none from code, comments, quotes or lists. */
export function headingsOf(blocks: readonly Block[]): Heading[] {
  return blocks.filter((block): block is Heading => block.kind === 'heading' && !block.parent && !block.quoted);
}

/** A tab or a no-break space after # or - would turn a heading or an item into prose. */
function withPlainSpaces(line: string): string {
  return /[\t\u00a0]/.test(line)
    ? line
        .replaceAll('\u00a0', ' ')
        .replace(/^[ \t]+/, (indent) => indent.replace(/ {4}| {0,3}\t/g, '    '))
        .replaceAll('\t', ' ')
    : line;
}

function indentOf(text: string): number {
  let indent = 0;
  while (text.charCodeAt(indent) === 32) indent++;
  return indent;
}

class BlockReader {
  readonly blocks: Block[] = [];
  private readonly open: Container[] = [];
  private line = -1;
  /** The block that a line of plain text would join. */
  private prose: Item | Prose | undefined;
  private verbatim: { block: Verbatim; closing: (text: string) => boolean } | undefined;

  read(source: string): void {
    this.line++;
    const [held, rest] = this.continueContainers(source);
    const isBlank = indentOf(rest) === rest.length;
    if (this.verbatim && held === this.open.length) this.extendVerbatim(this.verbatim, rest);
    else {
      this.verbatim = undefined;
      if (isBlank) this.closeFrom(held);
      else this.readContent(rest, held);
    }
    if (!isBlank) for (const { item } of this.open) if (item) item.end = this.line + 1;
  }

  /** How many of the open containers hold this line, and the line without their indents and marks. */
  private continueContainers(source: string): [number, string] {
    let rest = source;
    let held = 0;
    for (const { item, width } of this.open) {
      const indent = indentOf(rest);
      // Unlike CommonMark, two spaces nest under any item: people do not count the digits of "10.".
      if (item && (indent === rest.length || indent >= width - item.marker.length + 1))
        rest = rest.slice(Math.min(indent, width));
      else if (!item && indent < 4 && rest[indent] === '>') rest = rest.slice(indent + 1).replace(/^ /, '');
      else break;
      held++;
    }
    return [held, rest];
  }

  private readContent(rest: string, held: number): void {
    const indent = indentOf(rest);
    const text = rest.slice(indent);
    if (!text) return;
    const above = held === this.open.length ? this.prose : undefined;
    // Unlike CommonMark, an item that is indented too far inside a list is still an item.
    if (indent >= 4 && !(this.open[held - 1]?.item && ITEM.test(text))) {
      if (this.prose) this.addProse(text, held);
      else this.addIndentedCode(rest.slice(4), held);
    } else if (above?.kind === 'paragraph' && TABLE_RULE.test(text)) this.openTable(above);
    else if (above?.kind === 'paragraph' && UNDERLINE.test(text)) this.underline(above, text);
    else if (BREAK.test(text)) this.closeFrom(held);
    else if (!this.openContainer(text, indent, held, above) && !this.openLeaf(text, held)) this.addProse(text, held);
  }

  private openContainer(text: string, indent: number, held: number, above: Block | undefined): boolean {
    if (held >= MAX_NESTING) return false;
    if (text[0] === '>') {
      this.closeFrom(held);
      this.open.push({ item: undefined, width: 0 });
      this.readContent(text.replace(/^> ?/, ''), held + 1);
      return true;
    }
    const opening = ITEM.exec(text);
    if (!opening) return false;
    const marker = opening[1] ?? '';
    const content = text.slice(opening[0].length);
    const box = BOX.exec(content);
    // A wrapped sentence may go on with a number, such as "2024."
    if (above?.kind === 'paragraph' && !box && (!content || /^(?!1\D)\d/.test(marker))) return false;
    const item = this.add<Item>(held, { kind: 'item', text: '', marker, box: box ? box[1] || ' ' : undefined });
    this.open.push({ item, width: indent + Math.max(opening[0].length, marker.length + 1) });
    this.prose = item;
    if (box) item.text = content.slice(box[0].length).trimEnd();
    else this.readContent(content, held + 1);
    return true;
  }

  private openLeaf(text: string, held: number): boolean {
    const [opening, marks] = HEADING.exec(text) ?? [];
    if (opening && marks) {
      const title = text.slice(opening.length).trimEnd();
      this.add<Heading>(held, { kind: 'heading', depth: marks.length, text: title.replace(/(^| )#+$/, '').trimEnd() });
      return true;
    }
    const fence = FENCE.exec(text)?.[0];
    if (fence) {
      const closer = new RegExp(`^ {0,3}${fence[0]}{${fence.length},} *$`);
      const block = this.add<Verbatim>(held, { kind: 'code', text: '', closed: false });
      this.verbatim = { block, closing: (line) => closer.test(line) };
      return true;
    }
    if (text[0] !== '<') return false;
    // Unlike CommonMark, other tags hide nothing: skills wrap rules in <important>, and plans put lists in <details>.
    const hiding = HIDING_HTML.exec(text);
    if (!hiding && !ONLY_TAGS.test(text)) return false;
    const closing = (line: string): boolean =>
      line.toLowerCase().includes(hiding?.[1] ? `</${hiding[1].toLowerCase()}>` : '-->');
    const block = this.add<Verbatim>(held, { kind: 'html', text, closed: !hiding || closing(text) });
    if (!block.closed) this.verbatim = { block, closing };
    return true;
  }

  private extendVerbatim({ block, closing }: NonNullable<BlockReader['verbatim']>, text: string): void {
    block.end = this.line + 1;
    block.closed = closing(text);
    if (block.closed) this.verbatim = undefined;
    if (block.kind === 'html') block.text += `\n${text}`;
    else if (!block.closed) block.text += `${text}\n`;
  }

  private addIndentedCode(text: string, held: number): void {
    this.add<Verbatim>(held, { kind: 'code', text: `${text}\n`, closed: true });
  }

  private addProse(written: string, held: number): void {
    const { prose } = this;
    const text = written.trimEnd();
    if (prose?.kind === 'paragraph' || prose?.kind === 'item') {
      prose.text += prose.text ? `\n${text}` : text;
      prose.end = this.line + 1;
    } else this.prose = this.add<Prose>(held, { kind: prose && held === this.open.length ? 'row' : 'paragraph', text });
  }

  /** The paragraph's last line was the table's header. */
  private openTable(paragraph: Prose): void {
    const wrap = paragraph.text.lastIndexOf('\n');
    const header: Prose = { ...paragraph, kind: 'header', text: paragraph.text.slice(wrap + 1), line: this.line - 1 };
    if (wrap === -1) this.blocks.pop();
    else Object.assign(paragraph, { text: paragraph.text.slice(0, wrap), end: header.line });
    this.blocks.push(header);
    this.prose = header;
  }

  /** Unlike CommonMark, a wrapped paragraph with --- straight under it stays a paragraph, as its writer meant. */
  private underline(paragraph: Prose, text: string): void {
    this.prose = undefined;
    if (paragraph.text.includes('\n')) return;
    const depth = text[0] === '=' ? 1 : 2;
    this.blocks[this.blocks.length - 1] = { ...paragraph, kind: 'heading', depth, end: this.line + 1 };
  }

  private closeFrom(held: number): void {
    if (held < this.open.length) this.open.length = held;
    this.prose = undefined;
  }

  private add<Kind extends Block>(held: number, own: Omit<Kind, Exclude<keyof Located, 'text'>>): Kind {
    this.closeFrom(held);
    const block = own as Kind;
    block.line = this.line;
    block.end = this.line + 1;
    block.parent = this.open.findLast(({ item }) => item)?.item;
    block.quoted = this.open.some(({ item }) => !item);
    this.blocks.push(block);
    return block;
  }
}
