import { MAX_PASTE_BYTES, type MouseReport } from '../protocol/view.ts';

/** `bytes` holds the terminal's bytes untouched, one for each character. Mouse positions are on the whole screen. */
export type Input =
  | { type: 'key' | 'paste'; bytes: string }
  | { type: 'pasteTooLong' }
  | { type: 'mouse'; report: MouseReport }
  | { type: 'focus'; focused: boolean }
  | { type: 'colour'; code: string; colour: string }
  | { type: 'themeChanged' };

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
/** How long the rest of a split sequence may take. A lone Escape never waits. */
const SEQUENCE_WAIT_MS = 50;
const PASTE_WAIT_MS = 3000;

const CHARACTER = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[^\x1b]/.source;
const TOKEN = new RegExp(
  [
    /\x1b\[M[\x20-\xff]{3}/.source,
    /\x1b\[[0-?]*[ -/]*[@-~]/.source,
    /\x1b\]\d+;[^\x07\x1b]*(?:\x07|\x1b\\)/.source,
    /\x1bO\d*[@-~]/.source,
    `\\x1b?(?:${CHARACTER})`,
    '\\x1b',
  ].join('|'),
  'y',
);
const UNFINISHED =
  /(?:\x1b(?:\[M[\x20-\xff]{0,2}|\[[0-?]{0,64}[ -/]?|\](?:\d{1,4}(?:;[^\x07\x1b]{0,64}\x1b?)?)?|O)|[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})$/y;

/** Cuts the terminal's input into keys, pastes and reports, however it was split on the way. */
export class InputDecoder {
  private unfinished = '';
  private paste: { parts: string[]; bytes: number } | undefined;
  private timer: NodeJS.Timeout | undefined;
  private readonly emit: (inputs: Input[]) => void;

  constructor(emit: (inputs: Input[]) => void) {
    this.emit = emit;
  }

  /** Nothing is half read. */
  get atRest(): boolean {
    return !this.paste && !this.unfinished;
  }

  write(bytes: string): void {
    clearTimeout(this.timer);
    this.decode(bytes, false);
    if (this.paste || this.unfinished)
      this.timer = setTimeout(() => this.decode('', true), this.paste ? PASTE_WAIT_MS : SEQUENCE_WAIT_MS).unref();
  }

  private decode(bytes: string, final: boolean): void {
    const text = this.unfinished + bytes;
    const inputs: Input[] = [];
    let at = 0;
    for (;;) {
      if (this.paste) {
        const end = text.indexOf(PASTE_END, at);
        const upTo = end >= 0 ? end : Math.max(at, text.length - (final ? 0 : PASTE_END.length - 1));
        this.paste.bytes += upTo - at;
        if (this.paste.bytes <= MAX_PASTE_BYTES) this.paste.parts.push(text.slice(at, upTo));
        at = end >= 0 ? end + PASTE_END.length : upTo;
        if (end < 0 && !final) break;
        const { parts, bytes: length } = this.paste;
        inputs.push(length > MAX_PASTE_BYTES ? { type: 'pasteTooLong' } : { type: 'paste', bytes: parts.join('') });
        this.paste = undefined;
      }
      UNFINISHED.lastIndex = TOKEN.lastIndex = at;
      if (at === text.length || (!final && UNFINISHED.test(text))) break;
      const token = TOKEN.exec(text)?.[0] ?? text.charAt(at);
      at += token.length;
      if (token === PASTE_START) this.paste = { parts: [], bytes: 0 };
      else inputs.push((token.length > 2 && report(token)) || { type: 'key', bytes: token });
    }
    this.unfinished = text.slice(at);
    if (inputs.length > 0) this.emit(inputs);
  }
}

function report(token: string): Input | undefined {
  if (token === '\x1b[I' || token === '\x1b[O') return { type: 'focus', focused: token === '\x1b[I' };
  if (token.startsWith('\x1b[?997;')) return { type: 'themeChanged' };
  const [, code, colour = ''] = /^\x1b\]((?:4;)?\d+);([^\x07\x1b]*)/.exec(token) ?? [];
  if (code) return { type: 'colour', code, colour };
  const [, button, x, y, end] = /^\x1b\[<(\d+);(\d+);(\d+)([Mm])$/.exec(token) ?? [];
  if (end)
    return {
      type: 'mouse',
      report: { button: Number(button), x: Number(x) - 1, y: Number(y) - 1, released: end === 'm' },
    };
  if (!token.startsWith('\x1b[M') || token.length !== 6) return undefined;
  const [legacy = 0, column = 0, row = 0] = [3, 4, 5].map((index) => token.charCodeAt(index) - 32);
  const released = (legacy & 0b1100011) === 3;
  return { type: 'mouse', report: { button: released ? legacy - 3 : legacy, x: column - 1, y: row - 1, released } };
}
