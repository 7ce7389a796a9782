import { EventEmitter } from 'node:events';
import { plainText } from '../../common/text.ts';
import type { Quirks } from './options.ts';
import type { StandInView } from './view.ts';

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
const KEY = /^(?:\x1b\].*?(?:\x07|\x1b\\)|\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|[^\x00-\x1f\x7f]+|.)/s;
const UNFINISHED_SEQUENCE = /^\x1b(?:\[[0-?]*|\][^\x07\\]*)$/;
const PLACEHOLDER = /\[Pasted text #(\d+)(?: \+\d+ lines)?\]/g;

/** Turns terminal input into edits of the composer, answers to dialogs, and events. */
export class Keyboard extends EventEmitter<{ submit: [text: string]; paste: []; escape: []; quit: []; probed: [] }> {
  private readonly view: StandInView;
  private readonly quirks: Quirks;
  private unread: string = '';
  private readonly longPastes: string[] = [];
  private pastedAt: number = 0;
  private entersToDrop: number;

  constructor(view: StandInView, quirks: Quirks) {
    super();
    this.view = view;
    this.quirks = quirks;
    this.entersToDrop = quirks.has('drop-enter') ? Number(quirks.get('drop-enter') || 1) : 0;
  }

  start(): void {
    const delay = Number(this.quirks.get('slow-reads'));
    process.stdin.setRawMode(true).setEncoding('utf8');
    process.stdin.on('data', (data: string) => {
      // A busy program finds all that came meanwhile in one read.
      if (delay && !this.unread) setTimeout(() => this.read(), delay);
      this.unread += data;
      if (!delay || this.unread.length > 4096) this.read();
    });
    process.stdout.write('\x1b[?2004h');
  }

  private read(): void {
    while (this.unread && !UNFINISHED_SEQUENCE.test(this.unread)) {
      if (this.unread.startsWith(PASTE_START)) {
        const end = this.unread.indexOf(PASTE_END);
        if (end < 0) break;
        this.paste(plainText(this.unread.slice(PASTE_START.length, end)));
        this.unread = this.unread.slice(end + PASTE_END.length);
      } else {
        const [key = ''] = KEY.exec(this.unread) ?? [];
        this.unread = this.unread.slice(key.length);
        this.press(key);
      }
    }
    this.view.draw();
  }

  private paste(text: string): void {
    if (this.view.dialog) return;
    const breaks = text.split('\n').length - 1;
    this.view.draft +=
      breaks < 3 && text.length <= 800
        ? text.replaceAll('\t', '    ')
        : `[Pasted text #${this.longPastes.push(text)}${breaks ? ` +${breaks} lines` : ''}]`;
    this.pastedAt = Date.now();
    this.emit('paste');
  }

  private press(key: string): void {
    const { view } = this;
    if (key.startsWith('\x1b]7501;?')) this.emit('probed');
    else if (key === '\x03' || key === '\x04') this.emit('quit');
    else if (view.dialog) this.answer(key);
    else if (key === '\r') this.enter();
    else if (key === '\x1b') this.emit('escape');
    else if (key === '\x15') view.draft = '';
    else if (key === '\x7f') view.draft = view.draft.replace(/.$/su, '');
    else view.draft += plainText(key);
  }

  private answer(key: string): void {
    const { dialog } = this.view;
    if (!dialog) return;
    const count = dialog.choices.length;
    if (key === '\r') dialog.close(dialog.selected);
    else if (key === '\x1b') dialog.close(-1);
    else if (Number(key) >= 1 && Number(key) <= count) dialog.close(Number(key) - 1);
    else if (/^\x1b.[AB]$/.test(key)) dialog.selected = (dialog.selected + (key.endsWith('B') ? 1 : count - 1)) % count;
  }

  private enter(): void {
    const { view } = this;
    if (!view.draft.trim() || this.entersToDrop-- > 0) return;
    if (view.draft.endsWith('\\') || Date.now() - this.pastedAt < Number(this.quirks.get('paste-window'))) {
      view.draft = `${view.draft.replace(/\\$/, '')}\n`;
      return;
    }
    const text = view.draft.replace(PLACEHOLDER, (shown, number) => this.longPastes[number - 1] ?? shown).trim();
    view.draft = '';
    this.emit('submit', this.quirks.has('wrap-pastes') ? `<pasted_content>\n${text}\n</pasted_content>` : text);
  }
}
