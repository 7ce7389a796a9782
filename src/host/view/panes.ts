import { COLOUR_SPEC, type Palette } from '../../common/palette.ts';
import type { Peer } from '../../protocol/peer.ts';
import { type Size, WORKABLE_SIZE } from '../../protocol/screen.ts';
import { MAX_VIEW, type View } from '../../protocol/view.ts';
import type { Terminal } from '../terminal.ts';
import { LentTerminal } from './lent-terminal.ts';
import { type Pane, Viewer } from './viewer.ts';
import type { PaneInput, Viewport } from './viewport.ts';

const UNWATCHED_SIZE: Size = { cols: 120, rows: 36 };
/** Hidden panes follow a resize only once it has stopped. */
const SETTLE_MS = 300;

/** Everything between terminals and viewers. The viewer that last typed or changed its view sets sizes and colours. */
export class Panes {
  private readonly panes = new Map<
    string,
    Pane & { terminal: Terminal; focused: boolean; minSize: Size | undefined }
  >();
  /** The most recently active first. */
  private viewers: Viewer[] = [];
  private hiddenSize = UNWATCHED_SIZE;
  private palette: Palette = {};
  private settling: NodeJS.Timeout | undefined;

  /** Shows `terminal` as the agent's pane, in place of any earlier one. */
  attach(agent: string, terminal: Terminal, input: PaneInput, minSize?: Size): void {
    const { emulator } = terminal;
    this.panes.set(agent, { terminal, emulator, input, focused: true, minSize });
    emulator.setPalette(this.palette);
    // Ahead of those who only read the screen, as a person may be waiting for this.
    emulator.prependListener('change', () => {
      for (const viewer of this.viewers) viewer.noteChange(agent);
    });
    emulator.on('bell', () => {
      for (const viewer of this.viewers) {
        const viewport = viewer.view?.focused === agent && viewer.viewport(agent);
        if (viewport) viewport.bell = true;
      }
    });
    emulator.on('clipboard', (base64) => {
      this.viewers.find((viewer) => viewer.viewport(agent))?.peer.notify('clipboard', { base64 });
    });
    this.rearrange();
  }

  remove(terminal: Terminal): void {
    for (const [agent, pane] of this.panes) if (pane.terminal === terminal) this.panes.delete(agent);
    this.rearrange();
  }

  sizeFor(agent: string, minSize: Size | undefined): Size {
    const { cols, rows } = this.shownSize(agent) ?? this.hiddenSize;
    return { cols: Math.max(cols, minSize?.cols ?? 0), rows: Math.max(rows, minSize?.rows ?? 0) };
  }

  isViewer(peer: Peer): boolean {
    return this.viewers.some((viewer) => viewer.peer === peer);
  }

  /** Lets a client become a viewer, which it does by sending `view`. */
  serve(peer: Peer): void {
    const viewer = new Viewer(peer);
    const act = (agent: string, action: (viewport: Viewport) => void): void => {
      const viewport = viewer.viewport(agent);
      if (!viewport) return;
      action(viewport);
      viewer.noteChange(agent);
    };
    peer.on('view', (view) => {
      viewer.view = withinLimits(view);
      this.lead(viewer);
    });
    const type = (agent: string, data: string, paste: boolean = false): boolean => {
      if (viewer !== this.viewers[0]) this.lead(viewer);
      const viewport = viewer.viewport(agent);
      if (!viewport) return false;
      const wasBrowsing = viewport.browsing;
      viewport.type(data, paste);
      viewer.expectEcho(viewport);
      if (wasBrowsing) viewer.noteChange(agent);
      return true;
    };
    peer.on('input', ({ agent, data, paste }) => type(agent, data, paste));
    peer.on('lend', (loan) => {
      viewer.terminal?.close();
      viewer.terminal = undefined;
      try {
        if (loan) viewer.terminal = new LentTerminal(loan, peer, type);
      } catch {
        peer.notify('returned', null);
      }
    });
    peer.on('shortcut', (shortcut) => viewer.terminal?.setShortcut(shortcut));
    peer.on('mouse', (report) => act(report.agent, (viewport) => viewport.mouse(report)));
    peer.on('browse', (action) => act(action.agent, (viewport) => viewport.browse(action)));
    peer.on('painted', () => viewer.confirm());
    peer.on('palette', (palette) => {
      viewer.palette = Object.fromEntries(Object.entries(palette).filter(([, colour]) => COLOUR_SPEC.test(colour)));
      this.lead(viewer);
    });
    void peer.closed.then(() => {
      viewer.terminal?.abandon();
      if (!viewer.view) return;
      viewer.view = undefined;
      viewer.arrange(this.panes);
      this.viewers = this.viewers.filter((other) => other !== viewer);
      this.rearrange();
    });
  }

  private shownSize(agent: string): Size | undefined {
    for (const viewer of this.viewers) {
      const view = viewer.view?.panes.find((pane) => pane.agent === agent);
      if (view) return view;
    }
    return undefined;
  }

  private lead(viewer: Viewer): void {
    if (!viewer.view) return;
    this.viewers = [viewer, ...this.viewers.filter((other) => other !== viewer)];
    this.rearrange();
  }

  private rearrange(): void {
    const { view, palette } = this.viewers[0] ?? {};
    this.palette = palette ?? this.palette;
    if (view) {
      const { cols, rows } = view.fullSize;
      this.hiddenSize = { cols: Math.max(cols, WORKABLE_SIZE.cols), rows: Math.max(rows, WORKABLE_SIZE.rows) };
    }
    for (const viewer of this.viewers) viewer.arrange(this.panes);
    for (const [agent, pane] of this.panes) {
      if (this.shownSize(agent)) pane.terminal.resize(this.sizeFor(agent, pane.minSize));
      pane.emulator.setPalette(this.palette);
      const focused = this.viewers.some((viewer) => viewer.view?.focused === agent);
      if (focused !== pane.focused && pane.emulator.xterm.modes.sendFocusMode)
        pane.input(focused ? '\x1b[I' : '\x1b[O', false);
      pane.focused = focused;
    }
    for (const viewer of this.viewers) viewer.paint();
    clearTimeout(this.settling);
    this.settling = setTimeout(() => {
      for (const [agent, { terminal, minSize }] of this.panes) terminal.resize(this.sizeFor(agent, minSize));
    }, SETTLE_MS).unref();
  }
}

function withinLimits({ panes, fullSize, focused }: View): View {
  const between = (value: number, min: number, max: number): number => Math.max(min, Math.min(value | 0, max));
  const limited = ({ cols, rows }: Size): Size => ({
    cols: between(cols, 2, MAX_VIEW.cols),
    rows: between(rows, 1, MAX_VIEW.rows),
  });
  return {
    panes: panes.map((pane) => ({ agent: pane.agent, left: between(pane.left, 0, MAX_VIEW.cols), ...limited(pane) })),
    fullSize: limited(fullSize),
    focused,
  };
}
