import './no-fetch.ts';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tuneEngine } from '../common/engine.ts';
import { errorMessage, UsageError } from '../common/errors.ts';
import { firstLine, plural } from '../common/text.ts';
import { callsForPerson } from '../protocol/calls.ts';
import { describeEvent } from '../protocol/describe-event.ts';
import type { JournalEvent } from '../protocol/events.ts';
import type { Peer } from '../protocol/peer.ts';
import { connectToProject, type RunningProject } from '../protocol/projects.ts';
import { MAX_VIEW } from '../protocol/view.ts';
import { filterLog } from './log-filter.ts';
import { OuterTerminal } from './outer-terminal.ts';
import { runOwnCommand } from './own-command.ts';
import { searchConversation } from './pages/conversation.ts';
import { Router } from './router.ts';
import { failWith, type Session, tell } from './session.ts';
import { createUiStore, MAX_EVENTS, type UiState, type UiStore, withStatus } from './store.ts';
import { TerminalInput } from './terminal-input.ts';
import { ViewPainter } from './view-painter.ts';
import { watchDiffstats, watchTurns } from './watching.ts';

type Ending = 'detached' | 'stopped';

export interface TuiOptions {
  /** Gives a greeted peer. It is called again when the server goes away unannounced. */
  connect(): Promise<Peer>;
  /** Shown in the agent bar. */
  caption?: string;
  /** As it was given to `--host`. */
  host?: string;
}

const DETACHING_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGTERM', 'SIGQUIT'] as const;
const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 2000;

/** Shows the agents until the person detaches or the server stops, then gives the terminal back. */
export async function runTui(options: TuiOptions): Promise<Ending> {
  if (!process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === 'dumb')
    throw new UsageError('the screen needs a terminal; without one, use `kickmux up` or `kickmux run`');
  const peer = await options.connect();
  const store = createUiStore(await peer.call('status', null), { size: terminalSize(), caption: options.caption });
  setTimeout(tuneEngine, 200).unref();
  return new Tui(options, store, peer).run();
}

function terminalSize(): UiState['size'] {
  const { columns, rows } = process.stdout;
  return {
    cols: Math.max(2, Math.min(columns || 80, MAX_VIEW.cols)),
    rows: Math.max(2, Math.min(rows || 24, MAX_VIEW.rows)),
  };
}

class Tui implements Session {
  end: (how: Ending) => void = () => {};
  private readonly over = new AbortController();
  private readonly terminal = new OuterTerminal();
  private readonly router = new Router(this, this.terminal);
  private readonly painter: ViewPainter;
  private readonly input: TerminalInput;
  private connect: TuiOptions['connect'];
  /** The project that the person has chosen, while the old one's connection closes. */
  private chosen: Peer | undefined;
  private runId = process.env.KICKMUX_RUN;
  /** Another program has the terminal, and Ctrl+C is meant for it. */
  private handedOver = false;
  readonly host: string | undefined;
  readonly store: UiStore;
  peer: Peer;

  constructor(options: TuiOptions, store: UiStore, peer: Peer) {
    this.connect = options.connect;
    this.host = options.host;
    this.store = store;
    this.peer = peer;
    this.painter = new ViewPainter(this, this.terminal);
    this.input = new TerminalInput(store, (inputs) => {
      this.router.route(inputs);
      this.painter.draw();
    });
    store.subscribe(() => this.input.updateShortcut());
    watchTurns(this, (news) => this.terminal.notify(firstLine(news, 200)));
    watchDiffstats(this);
  }

  async run(): Promise<Ending> {
    const { stdin, stdout } = process;
    const detach = (): void => this.end('detached');
    const listeners: [NodeJS.EventEmitter, string, () => void][] = [
      [stdin, 'end', detach],
      [stdout, 'resize', () => this.store.setState({ size: terminalSize() })],
      [process, 'SIGTSTP', () => void this.giveBack().then(() => process.kill(process.pid, 'SIGSTOP'))],
      [process, 'SIGCONT', () => void this.giveBack().then(() => this.takeAgain())],
      [process, 'exit', () => this.terminal.leave()],
      ...DETACHING_SIGNALS.map((signal): (typeof listeners)[number] => [
        process,
        signal,
        () => (signal === 'SIGINT' && this.handedOver) || detach(),
      ]),
    ];
    // This one stays: a terminal that has hung up fails again when it is restored.
    stdin.on('error', detach);
    try {
      return await new Promise<Ending>((resolve, reject) => {
        this.end = resolve;
        for (const [emitter, event, listener] of listeners) emitter.on(event, listener);
        this.terminal.enter();
        this.input.start();
        this.stayConnected().catch(reject);
      });
    } finally {
      this.over.abort();
      this.painter.stop();
      await this.giveBack();
      this.peer.close();
      for (const [emitter, event, listener] of listeners) emitter.off(event, listener);
    }
  }

  async switchTo(project: RunningProject): Promise<void> {
    const peer = await connectToProject(project);
    const status = await peer.call('status', null);
    await this.input.stop();
    this.connect = () => connectToProject(project);
    this.chosen = peer;
    this.runId = project.run ?? undefined;
    this.peer.close();
    const focused = project.needsYou.find(({ agent }) => agent)?.agent ?? undefined;
    this.store.setState((state) => ({
      ...withStatus({ ...state, status, focused }, status),
      caption: basename(project.root),
      ...{ events: [], diffstats: new Map(), paneStates: new Map(), scrolling: undefined, size: terminalSize() },
    }));
  }

  showDiff(name: string): void {
    if (!this.handedOver) this.handOver(['diff', '--hold', '--', name]).catch(failWith(this));
  }

  private async handOver(words: string[]): Promise<void> {
    const place = this.host ? { host: this.host } : { root: this.store.getState().status.server.root, run: this.runId };
    this.handedOver = true;
    try {
      await this.giveBack();
      await runOwnCommand(place, words, this.over.signal);
    } finally {
      this.handedOver = false;
      this.takeAgain();
    }
  }

  private async giveBack(): Promise<void> {
    await this.input.stop();
    this.terminal.leave();
  }

  /** After `fg`. The shell has had the terminal, so nothing is known of it. */
  private takeAgain(): void {
    if (this.over.signal.aborted || this.handedOver) return;
    this.terminal.enter();
    this.input.resume(this.peer);
    this.store.setState({ size: terminalSize() });
  }

  private async stayConnected(): Promise<void> {
    for (;;) {
      this.listen();
      // First, so that by the first frame the host can put the terminal right, should this process be killed.
      this.input.lendTo(this.peer);
      this.painter.start();
      // A failure here is a lost connection, which the next line sees.
      await this.catchUp().catch(() => {});
      await this.peer.closed;
      if (this.chosen) {
        [this.peer, this.chosen] = [this.chosen, undefined];
        this.painter.forgetPanes();
        // The keyboard sees the old connection close first.
        await sleep(0);
        this.input.resume(this.peer);
      } else await this.reconnect();
    }
  }

  private async reconnect(): Promise<void> {
    let offline = 'the server is gone';
    for (let wait = FIRST_RETRY_MS; ; wait = Math.min(wait * 2, LAST_RETRY_MS)) {
      this.over.signal.throwIfAborted();
      this.store.setState({ offline });
      await sleep(wait, undefined, { signal: this.over.signal });
      try {
        this.peer = await this.connect();
        break;
      } catch (error) {
        offline = errorMessage(error);
      }
    }
    if (this.over.signal.aborted) this.peer.close();
    this.over.signal.throwIfAborted();
    this.store.setState({ offline: undefined, scrolling: undefined, paneStates: new Map() });
  }

  private listen(): void {
    const { peer, store } = this;
    peer.on('frame', (frame) => this.painter.showFrame(frame));
    peer.on('status', (status) => store.setState((state) => withStatus(state, status)));
    peer.on('event', (event) => this.addEvent(event));
    peer.on('resubscribe', () => void this.catchUp().catch(() => {}));
    peer.on('stopping', () => this.end('stopped'));
    peer.on('notFound', ({ text }) => searchConversation(this, text));
    peer.on('clipboard', ({ base64 }) => {
      this.terminal.copy(base64);
      tell(this, `Copied ${plural([...Buffer.from(base64, 'base64').toString()].length, 'character')}.`);
    });
  }

  /** Subscribes, and announces what happened while the connection was down. */
  private async catchUp(): Promise<void> {
    const { peer, store } = this;
    const seenUntil = store.getState().events.at(-1)?.at;
    store.setState({ events: [] });
    const { status, events } = await peer.call('subscribe', { recent: MAX_EVENTS });
    for (const event of events) if (seenUntil && event.at > seenUntil) this.announce(event);
    store.setState((state) => ({ ...withStatus(state, status), events: [...events, ...state.events] }));
    if (Object.keys(this.router.palette).length > 0) peer.notify('palette', this.router.palette);
    this.painter.draw();
  }

  private addEvent(event: JournalEvent): void {
    this.store.setState(({ events, dialog }) => ({
      events: [...events.slice(1 - MAX_EVENTS), event],
      // A log that is scrolled back stays on the same lines.
      dialog:
        dialog?.type === 'log' && dialog.offset > 0
          ? { ...dialog, offset: dialog.offset + filterLog([event], dialog.filter).length }
          : dialog,
    }));
    this.announce(event);
  }

  private announce(event: JournalEvent): void {
    const { type, agent, reason } = event;
    const tasks = this.store.getState().status.backlog?.tasks ?? [];
    if (
      !callsForPerson(
        event,
        tasks.some((task) => task.agent === agent),
      )
    )
      return;
    const news = `${agent} ${type === 'agent.done' ? 'is done' : 'needs you'}${reason ? `: ${reason}` : ''}`;
    this.terminal.notify(firstLine(type.startsWith('agent.') ? news : describeEvent(event), 200));
  }
}
