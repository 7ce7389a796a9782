import { adaptLines, pack, unpack } from './lines.ts';
import type { CoreLine, XtermCore } from './xterm-core.ts';

/** This many panes, those that scrolled last, are left unpacked, so a flood does not pay for packing. */
const LOOSE_PANES = 2;
const loose = new Set<Scrollback>();

/** Keeps the lines above a pane's screen packed, and unpacks those that are asked for. */
export class Scrollback {
  /** Lines that are not packed may lie anywhere, and not only at the newest end. */
  private opened = false;
  private readonly core: XtermCore;

  constructor(core: XtermCore) {
    this.core = core;
    adaptLines(core.buffer.lines.get(0) as CoreLine);
  }

  /** A line of the active screen, counted from the oldest one kept. Valid until any pane gets output. */
  line(index: number): CoreLine | undefined {
    const { lines, _cols } = this.core.buffer;
    const line = lines.get(index);
    if (line?.packed === undefined) return line;
    this.opened = true;
    this.noteUse();
    unpack(line, _cols);
    return line;
  }

  /** xterm reflows every line when it is resized. */
  unpackAll(): void {
    const { lines, ybase, _cols } = this.core.buffers.normal;
    this.noteUse();
    for (let index = 0; index < ybase; index++) unpack(lines.get(index) as CoreLine, _cols);
  }

  /** Call it after output. */
  noteOutput(): void {
    const { lines, ybase } = this.core.buffer;
    if (ybase > 0 && lines.get(ybase - 1)?.packed === undefined) this.noteUse();
  }

  dispose(): void {
    loose.delete(this);
  }

  private noteUse(): void {
    if (loose.has(this)) return;
    for (const oldest of loose) {
      if (loose.size < LOOSE_PANES) break;
      oldest.packAll();
    }
    loose.add(this);
  }

  private packAll(): void {
    const { lines, ybase } = this.core.buffers.normal;
    for (let index = ybase - 1; index >= 0; index--) {
      const line = lines.get(index) as CoreLine;
      if (line.packed === undefined) pack(line);
      else if (!this.opened) break;
    }
    this.opened = false;
    loose.delete(this);
  }
}
