import { closeSync, constants, openSync, readSync, realpathSync, writeSync } from 'node:fs';
import { ReadStream } from 'node:tty';
import { errorCode } from '../../common/errors.ts';
import { ON_TESTED_NODE } from '../../common/tested-node.ts';
import type { Peer } from '../../protocol/peer.ts';
import { type Loan, type Shortcut, terminalIdentity } from '../../protocol/shortcut.ts';
import { type Frame, MAY_OVERFLOW } from '../../protocol/view.ts';
import { Lender } from './lender.ts';

const SPACE = 32;
/** How soon the terminal's modes are put back when the viewer has been stopped and no key is pressed. */
const WATCH_MS = 200;
const NO_ROOM = Buffer.alloc(0);
const readBuffer = Buffer.allocUnsafe(4096);

/** A local viewer's terminal, read and written by the server. See protocol/shortcut.ts. */
export class LentTerminal {
  private shortcut: Shortcut = { seen: 0, pane: null };
  private forwarded = 0;
  private readonly watch: NodeJS.Timeout;
  private readonly descriptor: number;
  private readonly stream: ReadStream;
  private readonly loan: Loan;
  private readonly lender: Lender;
  private readonly peer: Peer;
  /** Gives false if the agent has no pane to type in. */
  private readonly type: (agent: string, bytes: string) => boolean;

  /** Throws unless this process can open the very same terminal. */
  constructor(loan: Loan, peer: Peer, type: (agent: string, bytes: string) => boolean) {
    this.loan = loan;
    this.peer = peer;
    this.type = type;
    if (!ON_TESTED_NODE) throw new Error('an untested Node');
    const path = realpathSync(`/proc/${loan.pid}/fd/0`);
    if (terminalIdentity(path) !== loan.identity) throw new Error('another terminal');
    const opened = openSync(path, constants.O_RDWR | constants.O_NOCTTY | constants.O_NONBLOCK);
    this.lender = new Lender(loan.pid);
    // A key that has been read cannot be put back for the shell, so the lender is looked at first. Node has no call
    // that only waits for input, but a stream with no room to read into is told whenever there is some.
    this.stream = new ReadStream(opened, { onread: { buffer: NO_ROOM, callback: () => true } });
    const { _handle: handle } = this.stream as unknown as { _handle: { fd: number; onread(): void } };
    handle.onread = () => this.onInput();
    // libuv opens a terminal again for itself.
    this.descriptor = handle.fd;
    if (this.descriptor !== opened) closeSync(opened);
    this.watch = setInterval(() => this.lender.standing() === 'away' && this.abandon(), WATCH_MS).unref();
    this.stream.on('close', () => {
      clearInterval(this.watch);
      this.lender.close();
      peer.notify('returned', null);
    });
    this.stream.resume();
  }

  setShortcut(shortcut: Shortcut): void {
    this.shortcut = shortcut;
  }

  /** Paints a frame of one plain row ahead of the viewer, and notes that in the frame. */
  echo(frame: Frame): void {
    const { pane } = this;
    const { cursor, rows } = frame;
    const only = rows.length === 1 ? rows[0] : undefined;
    if (pane?.agent !== frame.pane.agent || !only || frame.state || MAY_OVERFLOW.test(only[1])) return;
    const [top, left] = [pane.top + 1, frame.pane.left + 1];
    frame.echoedAt = pane.top;
    this.write(`\x1b[m\x1b[${top + only[0]};${left}H${only[1]}\x1b[${top + cursor.y};${left + cursor.x}H`);
  }

  /** The viewer was killed or stopped, so it could not put the terminal's modes back. */
  abandon(): void {
    this.write(this.loan.reset);
    this.close();
  }

  close(): void {
    this.stream.destroy();
  }

  /** Keys that the viewer has not yet acted on may change where the next ones go. */
  private get pane(): Shortcut['pane'] {
    return this.shortcut.seen === this.forwarded ? this.shortcut.pane : null;
  }

  private onInput(): void {
    const standing = this.lender.standing();
    if (standing === 'away') this.abandon();
    // A signal that the viewer will handle is on its way. The input stays where it is until it has.
    if (standing !== 'present') return;
    let length = 0;
    try {
      length = readSync(this.descriptor, readBuffer, 0, readBuffer.length, null);
    } catch (error) {
      if (errorCode(error) === 'EAGAIN') return;
    }
    if (length > 0) this.take(readBuffer.subarray(0, length));
    else this.close();
  }

  private take(chunk: Buffer): void {
    const { pane } = this;
    const bytes = chunk.toString('latin1');
    if (pane && chunk.every((byte) => byte >= SPACE) && this.type(pane.agent, bytes)) return;
    this.forwarded++;
    this.peer.notify('keys', { bytes });
  }

  private write(text: string): void {
    try {
      if (!this.stream.destroyed) writeSync(this.descriptor, text);
    } catch {
      // The terminal is full or gone. The viewer paints the same row anyway.
    }
  }
}
