import type { Frame, View } from '../protocol/view.ts';
import { Compositor } from './compositor.ts';
import { layOut } from './layout.ts';
import { type OuterTerminal, PLAIN_MODES } from './outer-terminal.ts';
import { SceneBuilder } from './scene.ts';
import type { Session } from './session.ts';

/** News from the server is drawn at most this often, which leaves the time to keys and panes. */
const REDRAW_MS = 100;
const TICK_MS = 1000;

/** Keeps the terminal, and the server's idea of what it shows, in step with the store. */
export class ViewPainter {
  private compositor: Compositor;
  private readonly scenes = new SceneBuilder();
  private readonly unsubscribe: () => void;
  private sentView = '';
  private stale = true;
  private timer: NodeJS.Timeout | undefined;
  private drawnAt = 0;
  private readonly session: Session;
  private readonly terminal: OuterTerminal;

  constructor(session: Session, terminal: OuterTerminal) {
    this.session = session;
    this.terminal = terminal;
    this.compositor = new Compositor(terminal);
    this.unsubscribe = session.store.subscribe((state, before) => {
      if (state.size !== before.size) this.compositor.forget();
      this.update();
    });
  }

  /** Asks a new connection for the panes. */
  start(): void {
    this.sentView = '';
    this.update();
  }

  /** Another project may have panes of the same names. */
  forgetPanes(): void {
    this.compositor = new Compositor(this.terminal);
    this.compositor.forget();
  }

  showFrame(frame: Frame): void {
    const { store, peer } = this.session;
    const { pane, state, bell, confirm } = frame;
    if (state) {
      const { paneStates } = store.getState();
      store.setState({ paneStates: new Map(paneStates).set(pane.agent, state) });
      if (!paneStates.has(pane.agent)) this.draw();
    }
    this.compositor.apply(frame);
    if (bell) this.terminal.write('\x07');
    if (confirm) peer.notify('painted', null);
  }

  /** Draws what has changed, without waiting. */
  draw(): void {
    if (!this.stale) return;
    this.stale = false;
    this.compositor.show(this.scenes.build(this.session.store.getState(), Date.now()));
    this.drawnAt = performance.now();
    this.drawIn(TICK_MS);
  }

  stop(): void {
    this.unsubscribe();
    clearTimeout(this.timer);
    this.stale = false;
  }

  private drawIn(milliseconds: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.stale = true;
      this.draw();
    }, milliseconds);
  }

  private update(): void {
    const state = this.session.store.getState();
    const { focused, paneStates, prefixed, dialog, scrolling, windowFocused } = state;
    const agentModes = focused && !prefixed && !dialog && !scrolling && paneStates.get(focused)?.modes;
    this.terminal.setModes(agentModes || PLAIN_MODES);

    const { tiles, single } = layOut(state);
    const view: View = {
      panes: tiles.map(({ agent, rect: { left, cols, rows } }) => ({ agent, left, cols, rows })),
      fullSize: { cols: single.cols, rows: single.rows },
      focused: (windowFocused && focused) || null,
    };
    this.stale = true;
    if (JSON.stringify(view) === this.sentView) {
      this.drawIn(Math.max(0, this.drawnAt + REDRAW_MS - performance.now()));
      return;
    }
    this.sentView = JSON.stringify(view);
    this.session.peer.notify('view', view);
    // The compositor must know the new places before their frames come.
    this.draw();
  }
}
