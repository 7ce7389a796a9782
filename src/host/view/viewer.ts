import type { Palette } from '../../common/palette.ts';
import type { Peer } from '../../protocol/peer.ts';
import { samePlace, type View } from '../../protocol/view.ts';
import type { Emulator } from '../xterm/emulator.ts';
import type { LentTerminal } from './lent-terminal.ts';
import { type PaneInput, Viewport } from './viewport.ts';

/** The shortest time between frames that nobody's keystroke is waiting for. */
const FRAME_MS = 16;
/** Output right after a keystroke is painted at once, as this many writes may hold its echo. */
const ECHO_FRAMES = 3;
/** How long a program may hold its picture with synchronized output. */
const MAX_HOLD_MS = 250;
/** Text sent before the viewer must confirm that it has painted, which bounds the lag on a slow link. */
const MAX_UNCONFIRMED = 16 * 1024;
const FRAME_OVERHEAD = 32;

export interface Pane {
  emulator: Emulator;
  input: PaneInput;
}

/** One attached terminal: which panes it shows, and when it gets their frames. */
export class Viewer {
  view: View | undefined;
  palette: Palette | undefined;
  terminal: LentTerminal | undefined;
  private readonly viewports = new Map<string, Viewport>();
  private readonly changed = new Set<Viewport>();
  private readonly heldSince = new WeakMap<Viewport, number>();
  private echo: { viewport?: Viewport; frames: number } = { frames: 0 };
  private timer: NodeJS.Timeout | undefined;
  private paintedAt = 0;
  private unconfirmed = 0;
  readonly peer: Peer;

  constructor(peer: Peer) {
    this.peer = peer;
  }

  viewport(agent: string): Viewport | undefined {
    return this.viewports.get(agent);
  }

  /** Matches the viewports to the view and to the panes that exist. One that has not changed keeps its place. */
  arrange(panes: ReadonlyMap<string, Pane>): void {
    const wanted = new Map(this.view?.panes.map((view) => [view.agent, view]));
    const earlier = new Map(this.viewports);
    for (const [agent, viewport] of this.viewports) {
      if (samePlace(viewport.view, wanted.get(agent)) && panes.get(agent)?.emulator === viewport.emulator) continue;
      this.viewports.delete(agent);
      this.changed.delete(viewport);
    }
    for (const [agent, view] of wanted) {
      const pane = panes.get(agent);
      if (!pane || this.viewports.has(agent)) continue;
      const viewport = new Viewport(view, pane.emulator, {
        input: pane.input,
        copy: (text) => text && this.peer.notify('clipboard', { base64: Buffer.from(text).toString('base64') }),
        notFound: (text) => this.peer.notify('notFound', { text }),
      });
      viewport.takePlaceOf(earlier.get(agent));
      this.viewports.set(agent, viewport);
      this.changed.add(viewport);
    }
    for (const [agent, viewport] of earlier) if (this.viewports.get(agent) !== viewport) viewport.stopBrowsing();
  }

  expectEcho(viewport: Viewport): void {
    this.echo = { viewport, frames: ECHO_FRAMES };
  }

  noteChange(agent: string): void {
    const viewport = this.viewports.get(agent);
    if (!viewport) return;
    this.changed.add(viewport);
    if (viewport === this.echo.viewport && this.echo.frames > 0 && this.send(viewport)) this.echo.frames--;
    if (this.timer || this.changed.size === 0) return;
    const wait = this.paintedAt + FRAME_MS - performance.now();
    if (wait > 0) this.paintIn(wait);
    else this.paint();
  }

  confirm(): void {
    this.unconfirmed = 0;
    if (!this.timer) this.paint();
  }

  paint(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const viewport of this.changed) if (this.send(viewport)) this.paintedAt = performance.now();
    if (this.changed.size > 0 && this.unconfirmed < MAX_UNCONFIRMED) this.paintIn(FRAME_MS);
  }

  private paintIn(milliseconds: number): void {
    this.timer = setTimeout(() => this.paint(), milliseconds);
  }

  private send(viewport: Viewport): boolean {
    if (this.unconfirmed >= MAX_UNCONFIRMED || this.isHeld(viewport)) return false;
    this.changed.delete(viewport);
    const frame = viewport.frame();
    if (!frame) return false;
    this.unconfirmed += frame.rows.reduce((total, [, text]) => total + text.length, FRAME_OVERHEAD);
    if (this.unconfirmed >= MAX_UNCONFIRMED) frame.confirm = true;
    if (viewport === this.echo.viewport && this.echo.frames === ECHO_FRAMES) this.terminal?.echo(frame);
    this.peer.notify('frame', frame);
    return true;
  }

  private isHeld(viewport: Viewport): boolean {
    if (!viewport.emulator.synchronizing) {
      this.heldSince.delete(viewport);
      return false;
    }
    const since = this.heldSince.get(viewport) ?? performance.now();
    this.heldSince.set(viewport, since);
    return performance.now() - since < MAX_HOLD_MS;
  }
}
