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

/** What a program shows right now. Valid until it writes again. */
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
