import type { IEvent, IFunctionIdentifier, Terminal as Xterm } from '@xterm/headless';

// The parts of xterm that its public API hides or wraps too slowly. The package is pinned to one version for their
// sake, and the fidelity tests compare every use of them with the public API.

/** A cell is three words: content, foreground and background, with these bits. */
export const CELL_WORDS: number = 3;
export const CONTENT = { codePoint: 0x1fffff, combined: 0x200000, widthShift: 22 } as const;
export const COLOUR = { mode: 0x3000000, basic: 0x1000000, indexed: 0x2000000, rgb: 0x3000000 } as const;
export const FOREGROUND = {
  inverse: 0x4000000,
  bold: 0x8000000,
  underline: 0x10000000,
  blink: 0x20000000,
  invisible: 0x40000000,
  strikethrough: 0x80000000,
} as const;
export const BACKGROUND = { italic: 0x4000000, dim: 0x8000000, extended: 0x10000000, overline: 0x40000000 } as const;

export interface ExtendedStyle {
  /** The underline's colour, and its style from bit 26. */
  _ext: number;
  urlId: number;
}

export interface CoreLine {
  _data: Uint32Array;
  _combined: Record<number, string>;
  _extendedAttrs: Record<number, ExtendedStyle | undefined>;
  length: number;
  isWrapped: boolean;
  /** Ours: while it is set, the line has no cells. */
  packed?: string | undefined;
  translateToString(trim: boolean, from?: number, to?: number, columns?: number[]): string;
}

export interface CoreBuffer {
  x: number;
  y: number;
  _cols: number;
  /** How many lines of scrollback lie above the screen. */
  ybase: number;
  lines: { length: number; get(index: number): CoreLine | undefined; onTrim: IEvent<number> };
}

export interface LinkService {
  registerLink(link: { uri: string }): number;
  addLineToLink(): void;
}

type Print = (codePoints: Uint32Array, start: number, end: number) => void;

export interface XtermCore {
  buffer: CoreBuffer;
  buffers: { normal: CoreBuffer };
  coreService: {
    isCursorHidden: boolean;
    modes: { insertMode: boolean };
    decPrivateModes: Record<
      'synchronizedOutput' | 'applicationCursorKeys' | 'applicationKeypad' | 'bracketedPasteMode',
      boolean
    >;
  };
  coreMouseService: { activeEncoding: string; activeProtocol: string };
  _charsetService: { charset: object | undefined };
  _inputHandler: {
    _oscLinkService: LinkService;
    _activeBuffer: CoreBuffer;
    _curAttrData: { fg: number; bg: number };
    _dirtyRowTracker: { markDirty(row: number): void };
    _parser: { precedingJoinState: number; setPrintHandler(print: Print): void; reset(): void };
    print: Print;
    onRequestRefreshRows: IEvent<{ start: number; end: number } | undefined>;
    parse(data: Uint8Array | string): void;
    registerCsiHandler(id: IFunctionIdentifier, handler: (params: { params: Int32Array }) => boolean): void;
  };
}

export function coreOf(xterm: Xterm): XtermCore {
  return (xterm as unknown as { _core: XtermCore })._core;
}
