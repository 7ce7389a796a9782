export interface CellStyle {
  dim: boolean;
  inverse: boolean;
  /** 0xRRGGBB for true colour; undefined for the default colour and the palette. */
  rgb: number | undefined;
  /** The palette index, where one is used. */
  palette: number | undefined;
}

export interface StyledRun extends CellStyle {
  text: string;
}

/** What a program showed at one moment. */
export interface Screen {
  /** The visible rows, without trailing blanks. */
  lines: string[];
  cursor: { x: number; y: number; visible: boolean };
  title: string;
  bracketedPaste: boolean;
  /** One row as runs of equally styled text. */
  runs(row: number): StyledRun[];
}

export interface Size {
  cols: number;
  rows: number;
}

/** Large enough for an agent's prompts and dialogs to be drawn and recognised. */
export const WORKABLE_SIZE: Size = { cols: 60, rows: 16 };

/** The bits of a row's style: a colour in the lowest 24, how to read it, and two attributes. */
export const STYLE = { colour: 0xffffff, mode: 0x3000000, rgb: 0x3000000, inverse: 0x4000000, dim: 0x8000000 } as const;

/** Its text without trailing blanks, and for each run in turn its length and style. What follows them is plain. */
export type ScreenRow = [text: string, styles: number[]];

export function screenOf(rows: readonly ScreenRow[], rest: Omit<Screen, 'lines' | 'runs'>): Screen {
  return { ...rest, lines: rows.map(([text]) => text), runs: (row) => styledRuns(rows[row] ?? ['', []]) };
}

function styledRuns([text, styles]: ScreenRow): StyledRun[] {
  const runs: StyledRun[] = [];
  for (let at = 0, from = 0; at < styles.length || from < text.length; at += 2) {
    const [length = text.length - from, style = 0] = [styles[at], styles[at + 1]];
    const mode = style & STYLE.mode;
    runs.push({
      text: text.slice(from, from + length).padEnd(length),
      dim: Boolean(style & STYLE.dim),
      inverse: Boolean(style & STYLE.inverse),
      rgb: mode === STYLE.rgb ? style & STYLE.colour : undefined,
      palette: mode && mode !== STYLE.rgb ? style & 0xff : undefined,
    });
    from += length;
  }
  return runs;
}
