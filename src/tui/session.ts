import { errorMessage } from '../common/errors.ts';
import type { Peer } from '../protocol/peer.ts';
import type { RunningProject } from '../protocol/projects.ts';
import type { BrowseAction } from '../protocol/view.ts';
import type { UiStore } from './store.ts';

const NOTICE_MS = 4000;

/** What keys and clicks act on. `peer` changes when the TUI reconnects. */
export interface Session {
  readonly store: UiStore;
  /** The other machine, under `--host`. */
  readonly host: string | undefined;
  peer: Peer;
  /** Hands the terminal to `kickmux diff` of an agent or a task, until its pager is closed. */
  showDiff(name: string): void;
  switchTo(project: RunningProject): Promise<void>;
  end(how: 'detached' | 'stopped'): void;
}

/** Shows a line in the footer for a few seconds. */
export function tell({ store }: Session, text: string, failed: boolean = false): void {
  const notice = { text, failed };
  store.setState({ notice });
  setTimeout(() => store.getState().notice === notice && store.setState({ notice: undefined }), NOTICE_MS).unref();
}

export function browse({ store, peer }: Session, action: BrowseAction): void {
  const { focused } = store.getState();
  if (focused) peer.notify('browse', { agent: focused, ...action });
  if (action.type === 'leave' || action.type === 'copy') store.setState({ scrolling: undefined });
}

export function focus(session: Session, agent: string | undefined): void {
  const { focused, scrolling } = session.store.getState();
  if (!agent || agent === focused) return;
  if (scrolling) browse(session, { type: 'leave' });
  session.store.setState({ focused: agent });
}

export function failWith(session: Session): (error: unknown) => void {
  return (error) => tell(session, errorMessage(error), true);
}

export function report(session: Session, outcome: Promise<string>): void {
  outcome.then((text) => tell(session, text), failWith(session));
}

export function confirm({ store }: Session, question: string, detail: string, proceed: () => void): void {
  store.setState({ dialog: { type: 'confirm', question, detail, proceed } });
}
