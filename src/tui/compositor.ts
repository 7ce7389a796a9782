import { type Frame, MAY_OVERFLOW, samePlace } from '../protocol/view.ts';
import type { Rect } from './layout.ts';
import type { OuterTerminal } from './outer-terminal.ts';

/** A rectangle of text. Each line covers its whole width; a missing one leaves the screen as it is. */
export interface Layer {
  rect: Rect;
  lines: (string | undefined)[];
}

export interface Scene {
  /** Everything around the panes. With them it covers the screen, and nothing overlaps. */
  frame: Layer[];
  panes: { agent: string; rect: Rect }[];
  dialog: Layer | undefined;
  /** The agent whose cursor shows, or the place of kickmux's own. */
  cursor: string | { x: number; y: number } | undefined;
}

interface PaneLayer extends Layer {
  cursor?: Frame['cursor'];
}

/** Joins Ink's pictures with the panes' rows, and writes only what changed. */
export class Compositor {
  private panes = new Map<string, PaneLayer>();
  /** From left to right, then the dialog. */
  private layers: Layer[] = [];
  private scene: Scene | undefined;
  /** For each screen row, the layers that cross it, and the line of each that the terminal has. */
  private rows: { layer: Layer; painted: string | undefined }[][] = [];
  private cursorCode = '';
  private cursorVisible: boolean | undefined = false;
  private readonly terminal: Pick<OuterTerminal, 'write' | 'setCursorShape'>;

  constructor(terminal: Pick<OuterTerminal, 'write' | 'setCursorShape'>) {
    this.terminal = terminal;
  }

  show(scene: Scene): void {
    this.scene = scene;
    this.panes = new Map(
      scene.panes.map(({ agent, rect }) => {
        const before = this.panes.get(agent);
        return [agent, samePlace(rect, before?.rect) ? { lines: [], ...before, rect } : { rect, lines: [] }];
      }),
    );
    this.layers = [...scene.frame, ...this.panes.values()].sort((one, other) => one.rect.left - other.rect.left);
    if (scene.dialog) this.layers.push(scene.dialog);
    const height = Math.max(...this.layers.map(({ rect }) => rect.top + rect.rows));
    const before = this.rows;
    this.rows = Array.from({ length: height }, (_, row) => {
      const layers = this.layers.filter(({ rect }) => row >= rect.top && row < rect.top + rect.rows);
      const old = before[row] ?? [];
      const sameShape =
        old.length === layers.length &&
        layers.every(({ rect }, index) =>
          samePlace({ ...rect, rows: 1 }, { ...(old[index]?.layer.rect as Rect), rows: 1 }),
        );
      return layers.map((layer, index) => ({ layer, painted: sameShape ? old[index]?.painted : undefined }));
    });
    this.paint(this.rows.map((_, row) => this.rowChanges(row)).join(''), height);
  }

  /** After a resize nothing is known of the screen. */
  forget(): void {
    this.rows = [];
    this.cursorCode = '';
    this.cursorVisible = undefined;
  }

  apply({ pane: place, rows, cursor, echoedAt }: Frame): void {
    const shown = this.panes.get(place.agent);
    const pane = samePlace(place, shown?.rect) ? shown : undefined;
    if (echoedAt !== undefined && echoedAt !== pane?.rect.top && this.scene) {
      // The panes moved while the server was painting.
      this.forget();
      this.show(this.scene);
    }
    if (!pane) return;
    pane.cursor = cursor;
    let text = '';
    for (const [row, line] of rows) {
      pane.lines[row] = line;
      text += this.rowChanges(pane.rect.top + row);
    }
    this.paint(text, rows.length);
  }

  private paint(changes: string, rowCount: number): void {
    let text = changes;
    const cursor = this.cursor();
    const cursorCode = cursor ? `\x1b[${cursor.y + 1};${cursor.x + 1}H` : '';
    const visible = cursor?.visible ?? false;
    if (visible) this.terminal.setCursorShape(cursor?.shape ?? 0);
    if (!text && cursorCode === this.cursorCode && visible === this.cursorVisible) return;
    // The echo of a key is one row, which needs no protection from tearing.
    const large = text && rowCount > 1;
    const hide = this.cursorVisible !== false && (large || !visible);
    const show = visible && (hide || !this.cursorVisible);
    text = `${hide ? '\x1b[?25l' : ''}${text && `\x1b[m${text}`}${cursorCode}${show ? '\x1b[?25h' : ''}`;
    this.terminal.write(large ? `\x1b[?2026h${text}\x1b[?2026l` : text);
    this.cursorCode = cursorCode;
    this.cursorVisible = visible;
  }

  private rowChanges(row: number): string {
    const pieces = this.rows[row] ?? [];
    const last = pieces[pieces.length - 1]?.layer;
    const dialog = last === this.scene?.dialog ? last?.rect : undefined;
    let text = '';
    let paintRest = false;
    for (const piece of pieces) {
      const { rect, lines } = piece.layer;
      const line = lines[row - rect.top];
      if (line === undefined) continue;
      if (dialog && rect !== dialog && rect.left >= dialog.left && rect.left + rect.cols <= dialog.left + dialog.cols)
        continue;
      if (!paintRest && line === piece.painted && !(text && rect === dialog)) continue;
      piece.painted = line;
      text += `\x1b[${row + 1};${rect.left + 1}H${line}`;
      paintRest ||= MAY_OVERFLOW.test(line);
    }
    return text;
  }

  private cursor(): Frame['cursor'] | undefined {
    const owner = this.scene?.cursor;
    if (typeof owner !== 'string') return owner && { ...owner, visible: true, shape: 0 };
    const { rect, cursor } = this.panes.get(owner) ?? {};
    return (
      rect &&
      cursor && { x: rect.left + cursor.x, y: rect.top + cursor.y, visible: cursor.visible, shape: cursor.shape }
    );
  }
}
