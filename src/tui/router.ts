import { barItems } from '../../components/agent-bar.tsx';
import { isLight, type Palette } from '../common/palette.ts';
import { formatBytes, plainText } from '../common/text.ts';
import type { KeyAction } from '../protocol/keys.ts';
import { MAX_PASTE_BYTES, MOUSE, type MouseReport } from '../protocol/view.ts';
import { PERFORM } from './actions.ts';
import { dialogKey, scrollKey } from './dialog-keys.ts';
import type { Typed } from './editing.ts';
import type { Input } from './input-decoder.ts';
import { decodeUtf8, readKey } from './key-reader.ts';
import { contains, layOut, type Tile } from './layout.ts';
import type { OuterTerminal } from './outer-terminal.ts';
import { barProps } from './props.ts';
import { focus, type Session, tell } from './session.ts';
import { isPage } from './store.ts';

/** Decides where each input goes: to kickmux after the prefix or in a dialog, and otherwise untouched to the agent. */
export class Router {
  readonly palette: Palette = {};
  private forAgent = '';
  private prefixBytes = '';
  /** Keys whose press kickmux took. Under the kitty protocol their release follows, and must not reach the agent. */
  private readonly taken = new Set<string>();
  /** A drag belongs to the pane in which it began. */
  private dragged: Tile | undefined;
  private readonly session: Session;
  private readonly terminal: Pick<OuterTerminal, 'askColours'>;

  constructor(session: Session, terminal: Pick<OuterTerminal, 'askColours'>) {
    this.session = session;
    this.terminal = terminal;
  }

  route(inputs: Input[]): void {
    const { store, peer } = this.session;
    for (const input of inputs) {
      if (input.type !== 'key') this.flush();
      if (input.type === 'key') this.key(input.bytes);
      else if (input.type === 'paste') this.paste(input.bytes);
      else if (input.type === 'mouse') this.mouse(input.report);
      else if (input.type === 'focus') store.setState({ windowFocused: input.focused });
      else if (input.type === 'colour') this.palette[input.code] = input.colour;
      else if (input.type === 'themeChanged') this.terminal.askColours();
      else tell(this.session, `Nothing was pasted: a paste is at most ${formatBytes(MAX_PASTE_BYTES)}.`, true);
    }
    this.flush();
    if (inputs.some(({ type }) => type === 'colour')) {
      peer.notify('palette', this.palette);
      store.setState({ light: isLight(this.palette) });
    }
  }

  private flush(): void {
    const { focused } = this.session.store.getState();
    if (this.forAgent && focused) this.session.peer.notify('input', { agent: focused, data: this.forAgent });
    this.forAgent = '';
  }

  private key(bytes: string): void {
    const { store } = this.session;
    const { prefixed, dialog, scrolling, bindings } = store.getState();
    // A slow link can join an Escape and the prefix into what looks like one key with Alt.
    if (bytes.length === 2 && bytes.startsWith('\x1b') && readKey(bytes.slice(1)).name === bindings.prefix) {
      for (const byte of bytes) this.key(byte);
      return;
    }
    const key = readKey(bytes);
    const isPrefix = key.name === bindings.prefix;
    const ours = prefixed || dialog || scrolling || isPrefix;
    if (key.released) {
      if (!this.taken.delete(key.physical) && !ours) this.forAgent += bytes;
      return;
    }
    if (!ours) {
      this.taken.delete(key.physical);
      this.forAgent += bytes;
      return;
    }
    if (!key.name) return;
    this.flush();
    this.taken.add(key.physical);
    if (prefixed) this.command(key.name);
    else if (isPrefix) {
      this.prefixBytes = bytes;
      store.setState({ prefixed: true, notice: undefined });
    } else this.type(key);
  }

  private command(name: string): void {
    const { session } = this;
    const { bindings, status, dialog, scrolling } = session.store.getState();
    session.store.setState({ prefixed: false });
    const action = (Object.keys(bindings.keys) as KeyAction[]).find((known) => bindings.keys[known] === name);
    if (action || /^[1-9]$/.test(name)) session.store.setState({ dialog: undefined });
    if (action) PERFORM[action](session);
    else if (/^[1-9]$/.test(name)) focus(session, status.agents[Number(name) - 1]?.name);
    // The first press is the one that came in the agent's own keyboard mode.
    else if (name === bindings.prefix) this.forAgent += dialog || scrolling ? '' : this.prefixBytes;
    else if (name !== 'Escape') tell(session, `${name} does nothing after ${bindings.prefix}.`, true);
  }

  private type(typed: Typed): void {
    const { dialog, scrolling } = this.session.store.getState();
    if (dialog) dialogKey(this.session, dialog, typed);
    else if (scrolling) scrollKey(this.session, scrolling, typed);
  }

  private paste(bytes: string): void {
    const { store, peer } = this.session;
    const { dialog, scrolling, focused, prefixed } = store.getState();
    if (prefixed) store.setState({ prefixed: false });
    if (dialog || scrolling) this.type({ name: '', text: plainText(decodeUtf8(bytes)) });
    else if (focused) peer.notify('input', { agent: focused, data: bytes, paste: true });
  }

  private mouse(report: MouseReport): void {
    const state = this.session.store.getState();
    const { button, x, y, released } = report;
    if (state.dialog) {
      const name = button & 1 ? 'Down' : 'Up';
      if (button & MOUSE.wheel && isPage(state.dialog)) for (const _ of [1, 2, 3]) this.type({ name, text: '' });
      return;
    }
    const { bar, tiles } = layOut(state);
    const pointed = tiles.find(({ box, rect }) => contains(box ?? rect, x, y));
    const over = pointed && contains(pointed.rect, x, y) ? pointed : undefined;
    if (!released && !(button & (MOUSE.motion | MOUSE.wheel))) {
      const item =
        contains(bar, x, y) && barItems(barProps(state)).find(({ left, width }) => x >= left && x < left + width);
      const agent = item ? item.agent : pointed?.agent;
      // The click that gives a pane the focus is not also a click on something in it.
      this.dragged = agent === state.focused ? over : undefined;
      focus(this.session, agent);
    }
    const hovering = button & MOUSE.motion && (button & MOUSE.buttons) === MOUSE.buttons;
    const target = button & MOUSE.wheel || hovering ? over : this.dragged;
    if (released) this.dragged = undefined;
    if (!target) return;
    const { agent, rect } = target;
    this.session.peer.notify('mouse', { agent, button, x: x - rect.left, y: y - rect.top, released });
  }
}
