import type { Terminal } from '../../src/host/terminal.ts';
import { Panes } from '../../src/host/view/panes.ts';
import { Emulator } from '../../src/host/xterm/emulator.ts';
import { Peer } from '../../src/protocol/peer.ts';
import type { Size } from '../../src/protocol/screen.ts';
import { streamPair } from '../../src/protocol/stream-pair.ts';
import type { Frame } from '../../src/protocol/view.ts';
import { Compositor } from '../../src/tui/compositor.ts';
import { bareEmulator, cellsOf, feed } from './terminal.ts';

/** Scrolls in new panes, which makes every earlier one pack its scrollback. */
export function packOtherPanes() {
  for (const _ of [1, 2]) new Emulator({ cols: 2, rows: 1 }, 1).write('\n');
}

/** The whole way from a program's output to the person's terminal, in one process and with no PTY. */
export function paneWithoutPty(size: Size, scrollback = 1000) {
  const panes = new Panes();
  const emulator = new Emulator(size, scrollback);
  const inputs: { data: string; typed: boolean }[] = [];
  const resize = (to: Size) =>
    (to.cols !== emulator.size.cols || to.rows !== emulator.size.rows) && emulator.resize(to);
  panes.attach('main', { emulator, resize } as unknown as Terminal, (data, typed) =>
    inputs.push({ data: data.toString(), typed }),
  );

  /** A viewer whose pane has a border of `#` on its left and right. */
  const view = async (first: Size = size, { oldWidths = false, confirms = true } = {}) => {
    const [near, far] = streamPair();
    const [peer, server] = [new Peer(near), new Peer(far)];
    server.handle('down', () => null);
    panes.serve(server);
    const outer = bareEmulator(first.cols + 4, first.rows, { oldWidths });
    feed(outer, '\x1b[?1049h\x1b[?7l');
    let written = '';
    const write = (text: string) => {
      written += text;
      feed(outer, text);
    };
    const compositor = new Compositor({ write, setCursorShape() {} });
    const frames: Frame[] = [];
    const copied: string[] = [];
    peer.on('frame', (frame) => {
      frames.push(frame);
      compositor.apply(frame);
      if (frame.confirm && confirms) peer.notify('painted', null);
    });
    peer.on('clipboard', ({ base64 }) => copied.push(Buffer.from(base64, 'base64').toString()));
    let rect = { left: 2, top: 0, ...first };
    const roundTrip = () => peer.call('down', null);

    /** Sending the view again makes the server paint what it owes. */
    const settle = async () => {
      await roundTrip();
      peer.notify('view', { panes: [{ agent: 'main', ...rect }], fullSize: rect, focused: 'main' });
      await roundTrip();
    };
    const resizeTo = (to: Size) => {
      rect = { ...rect, ...to };
      outer.resize(to.cols + 4, to.rows);
      const border = (left: number) => ({ rect: { ...rect, left, cols: 2 }, lines: new Array(to.rows).fill('##') });
      compositor.forget();
      const frame = [border(0), border(to.cols + 2)];
      compositor.show({ frame, panes: [{ agent: 'main', rect }], dialog: undefined, cursor: 'main' });
      return settle();
    };
    await resizeTo(first);
    return {
      peer,
      outer,
      frames,
      copied,
      settle,
      roundTrip,
      resize: resizeTo,
      written: () => written,
      cells: () => cellsOf(outer, rect),
      borders: () => [0, rect.cols + 2].flatMap((left) => cellsOf(outer, { ...rect, left, cols: 2 })).join(''),
      cursor: () => ({ x: outer.buffer.active.cursorX - 2, y: outer.buffer.active.cursorY }),
    };
  };
  return { emulator, inputs, view };
}
