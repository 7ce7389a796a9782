import { setTimeout as sleep } from 'node:timers/promises';
import { readDirectly } from '../common/direct-io.ts';
import { platform } from '../platform/current.ts';
import type { Peer } from '../protocol/peer.ts';
import { type Shortcut, terminalIdentity } from '../protocol/shortcut.ts';
import { type Input, InputDecoder } from './input-decoder.ts';
import { layOut } from './layout.ts';
import { RESET } from './outer-terminal.ts';
import type { UiStore } from './store.ts';

const RETURN_WAIT_MS = 500;

/** The terminal's input, read here or, while the terminal is lent to it, by the server. */
export class TerminalInput {
  private readonly decoder: InputDecoder;
  private loan: { peer: Peer; seen: number; sent: string; returned: Promise<void> } | undefined;
  private stopped = false;
  private readonly store: UiStore;

  constructor(store: UiStore, take: (inputs: Input[]) => void) {
    this.store = store;
    this.decoder = new InputDecoder((inputs) => this.stopped || take(inputs));
  }

  start(): void {
    readDirectly(process.stdin, (data) => this.decoder.write(data.toString('latin1')));
  }

  /** After `stop`, when the process goes on. */
  resume(peer: Peer): void {
    this.stopped = false;
    process.stdin.resume();
    this.lendTo(peer);
  }

  /** Where the system has no path to a process's terminal, all input passes through here. */
  lendTo(peer: Peer): void {
    const [identity, output] = [0, 1].map((descriptor) => {
      const file = platform.descriptorFile('self', descriptor);
      return file && terminalIdentity(file);
    });
    if (this.stopped || this.loan || !identity || identity !== output) return;
    const returned = Promise.race([peer.closed, new Promise<void>((done) => peer.on('returned', () => done()))]);
    const loan = { peer, seen: 0, sent: '', returned };
    this.loan = loan;
    peer.on('keys', ({ bytes }) => {
      this.decoder.write(bytes);
      loan.seen++;
      this.updateShortcut();
    });
    void returned.then(() => {
      this.loan = undefined;
      if (!this.stopped) process.stdin.resume();
    });
    process.stdin.pause();
    peer.notify('lend', { pid: process.pid, identity, reset: RESET });
    this.updateShortcut();
  }

  /** Tells the server where plain text goes now. */
  updateShortcut(): void {
    if (!this.loan) return;
    const state = this.store.getState();
    const { prefixed, dialog, scrolling, focused } = state;
    const typesInPane = this.decoder.atRest && !prefixed && !dialog && !scrolling && !this.stopped;
    const tile = typesInPane ? layOut(state).tiles.find(({ agent }) => agent === focused) : undefined;
    const shortcut: Shortcut = { seen: this.loan.seen, pane: tile ? { agent: tile.agent, top: tile.rect.top } : null };
    if (JSON.stringify(shortcut) !== this.loan.sent) this.loan.peer.notify('shortcut', shortcut);
    this.loan.sent = JSON.stringify(shortcut);
  }

  /** Resolves once the server reads the terminal no more, so that the shell gets every key. */
  async stop(): Promise<void> {
    this.stopped = true;
    this.loan?.peer.notify('lend', null);
    await Promise.race([this.loan?.returned, sleep(RETURN_WAIT_MS, undefined, { ref: false })]);
  }
}
