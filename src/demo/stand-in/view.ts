import wrapAnsi from 'wrap-ansi';
import { firstLine, plainText, plural } from '../../common/text.ts';

const paint = (codes: string, text: string): string => `\x1b[${codes}m${text}\x1b[0m`;
const ACCENT = '35';
const GREY = '38;5;245';

/** The marker and colour of each kind of history entry. */
const ENTRIES = {
  prompt: ['❯ ', '34'],
  reply: ['● ', '39'],
  tool: ['$ ', '32'],
  output: ['  ⎿  ', GREY],
  hook: ['  ↳ ', ACCENT],
  error: ['∷ ', '31'],
} as const;
type EntryKind = keyof typeof ENTRIES;

const SPINNER = '·✢✶✻✽✻✶✢';
const ENTRY_LINES = 6;
const COMPOSER_ROWS = 6;
const HISTORY_ENTRIES = 100;

export interface DrawnDialog {
  border: string;
  lines: string[];
  choices: string[];
  selected: number;
  /** Gets the chosen index, or -1 after Esc. */
  close(choice: number): void;
}

/** The stand-in's screen, laid out like Claude Code's. Change a field, then call `draw`. */
export class StandInView {
  draft: string = '';
  suggestion: string = '';
  statusLine: string = '';
  shells: number = 0;
  dialog: DrawnDialog | undefined;
  private spinner: NodeJS.Timeout | undefined;
  private frame: number = 0;
  private history: { kind: EntryKind; text: string; rows?: string[] }[] = [];
  private painted: string[] = [];

  constructor() {
    process.stdout.write('\x1b[?1049h\x1b[?25l');
    process.stdout.on('resize', () => {
      for (const entry of this.history) entry.rows = undefined;
      this.painted = [];
      this.draw();
    });
  }

  add(kind: EntryKind, text: string): void {
    const lines = plainText(text).replaceAll('\t', '  ').trim().split(/\n+/);
    const more = lines.length > ENTRY_LINES ? [`… ${plural(lines.length - ENTRY_LINES, 'more line')}`] : [];
    const shown = [...lines.slice(0, ENTRY_LINES).map((line) => line.slice(0, 500)), ...more];
    this.history = [...this.history.slice(-HISTORY_ENTRIES), { kind, text: shown.join('\n') }];
    this.draw();
  }

  setWorking(working: boolean): void {
    clearInterval(this.spinner);
    const spin = (): void => {
      this.frame++;
      this.draw();
    };
    this.spinner = working ? setInterval(spin, 150) : undefined;
    this.draw();
  }

  draw(): void {
    const { columns, rows: height } = process.stdout;
    const bottom = this.dialog ? dialogRows(this.dialog, columns) : this.composerRows(columns);
    const top = [
      `${paint(ACCENT, ' ╭─────╮')}  ${paint('1', 'Scripted stand-in')}`,
      `${paint(ACCENT, ' │ ◕ ◕ │')}  ${paint(GREY, 'No model and no account: every reply comes from a script.')}`,
      `${paint(ACCENT, ' ╰─────╯')}  ${paint(GREY, firstLine(process.cwd()))}`,
      ...this.history.flatMap((entry) => {
        entry.rows ??= entryRows(entry.kind, entry.text, columns);
        return entry.rows;
      }),
      '',
      ...(this.spinner && !this.dialog ? [paint(ACCENT, `${SPINNER[this.frame % SPINNER.length]} Working…`), ''] : []),
    ];
    const gap = Array<string>(Math.max(0, height - top.length - bottom.length)).fill('');
    const rows = [...top, ...gap, ...bottom].slice(-height);
    const changes = rows.map((row, y) => (row === this.painted[y] ? '' : `\x1b[${y + 1}H\x1b[2K${row}`)).join('');
    this.painted = rows;
    const below = this.statusLine ? 3 : 2;
    const column = plainText(rows.at(-below - 1) ?? '').length;
    const cursor = `\x1b[${Math.max(1, height - below)};${this.draft ? column : 3}H`;
    // With wrapping off, a row that is too long cannot spill into the next.
    if (changes) process.stdout.write(`\x1b[?7l${changes}\x1b[?7h${cursor}`);
  }

  private composerRows(columns: number): string[] {
    const rule = paint(GREY, '─'.repeat(columns));
    const ghost = this.draft ? '' : this.suggestion;
    const caret = paint('7', ghost[0] ?? ' ') + paint('2', ghost.slice(1));
    // Like Claude Code's, it scrolls. Only the end is wrapped, so that a long text does not slow each paste.
    const written = this.draft.split('\n');
    const end = wrap(
      written
        .slice(-COMPOSER_ROWS)
        .join('\n')
        .slice(-COMPOSER_ROWS * columns),
      columns - 3,
    );
    const hidden = Math.max(0, written.length - COMPOSER_ROWS) + Math.max(0, end.length - COMPOSER_ROWS);
    const lines = end.slice(-COMPOSER_ROWS).map((line, index) => (index || hidden ? '  ' : '❯\u00a0') + line);
    const shells = this.shells ? `${plural(this.shells, 'shell')} · ↓ to manage` : '? for shortcuts';
    return [
      hidden ? paint(GREY, `─── ↑ ${hidden} more `.padEnd(columns, '─')) : rule,
      ...(lines.join('\n') + caret).split('\n'),
      rule,
      ...(this.statusLine ? [`  ${this.statusLine}`] : []),
      paint(GREY, `  ‖ scripted mode on · ${this.spinner ? 'esc to interrupt' : shells}`),
    ];
  }
}

function wrap(text: string, width: number): string[] {
  return wrapAnsi(text, Math.max(width, 1), { hard: true, trim: false }).split('\n');
}

function entryRows(kind: EntryKind, text: string, columns: number): string[] {
  const [marker, colour] = ENTRIES[kind];
  const rows = wrap(text, columns - marker.length).map((line, index) =>
    paint(colour, index ? ' '.repeat(marker.length) + line.trimStart() : marker + line),
  );
  return marker.startsWith(' ') ? rows : ['', ...rows];
}

function dialogRows({ border, lines, choices, selected }: DrawnDialog, columns: number): string[] {
  return [
    paint(ACCENT, border.repeat(columns)),
    ...lines.map((line, index) => ` ${paint(index ? '39' : '1', firstLine(line, columns))}`),
    ...choices.map((choice, index) => (index === selected ? paint(ACCENT, ` ❯ ${choice}`) : `   ${choice}`)),
    '',
    paint(GREY, ' enter to confirm · esc to cancel'),
  ];
}
