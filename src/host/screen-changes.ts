import type { TerminalUpdate } from '../protocol/link.ts';
import type { ScreenRow } from '../protocol/screen.ts';
import type { Emulator } from './xterm/emulator.ts';

const MAX_REPORTS = 64;
const MAX_REPORT_LENGTH = 4096;

type Changes = Omit<TerminalUpdate, 'id' | 'outputAge' | 'keys' | 'pressed'>;

const sameRow = ([text, styles]: ScreenRow, other: ScreenRow | undefined): boolean =>
  text === other?.[0] && styles.length === other[1].length && styles.every((value, at) => value === other[1][at]);

/** What a supervisor has yet to be told of one screen. A redraw that changes nothing is no change. */
export class ScreenChanges {
  #version = 0;
  #readAt = -1;
  #rows: ScreenRow[] = [];
  #rest = '';
  /** The latest status report for the program itself and for each of its parts, oldest first. */
  readonly #reports = new Map<string, { payload: string; told: boolean }>();
  readonly #emulator: Emulator;

  constructor(emulator: Emulator) {
    this.#emulator = emulator;
  }

  noteReport(payload: string): void {
    const part = /(?:^|:)id=[^:]*/.exec(payload)?.[0].replace(/^:/, '');
    const subject = part ?? (/(?:^|:)state=clear(?::|$)/.test(payload) ? 'clear' : 'main');
    if (subject === 'clear') this.#reports.clear();
    this.#reports.delete(subject);
    const oldestPart = this.#reports.size >= MAX_REPORTS && this.#reports.keys().find((key) => key.startsWith('id='));
    if (oldestPart) this.#reports.delete(oldestPart);
    // Copied, because a slice would keep the whole of a huge report alive.
    const kept = structuredClone(payload.slice(0, MAX_REPORT_LENGTH));
    this.#reports.set(structuredClone(subject.slice(0, MAX_REPORT_LENGTH)), { payload: kept, told: false });
  }

  /** The next changes are the whole screen. */
  forget(): void {
    this.#readAt = -1;
    this.#rows = [];
    for (const report of this.#reports.values()) report.told = false;
  }

  take(): Changes {
    const emulator = this.#emulator;
    const height = emulator.rowVersions.length;
    const rows: Changes['rows'] = [];
    for (const [index, version] of emulator.rowVersions.entries()) {
      if (version <= this.#readAt) continue;
      const row = emulator.row(index);
      if (!sameRow(row, this.#rows[index])) rows.push([index, row]);
      this.#rows[index] = row;
    }
    this.#rows.length = height;
    this.#readAt = emulator.version;

    const reports = [...this.#reports.values()].filter(({ told }) => !told);
    for (const report of reports) report.told = true;
    const rest = { height, ...emulator.beyondRows() };
    const restText = JSON.stringify(rest);
    if (rows.length + reports.length > 0 || restText !== this.#rest) this.#version++;
    this.#rest = restText;
    return {
      ...rest,
      version: this.#version,
      rows,
      reports: reports.map(({ payload }) => payload),
      synchronizing: emulator.synchronizing,
      onAlternateScreen: emulator.onAlternateScreen,
    };
  }
}
