import { setTimeout as sleep } from 'node:timers/promises';
import type { InboxItem } from '../protocol/inbox.ts';
import type { Peer } from '../protocol/peer.ts';

const LOOK_EVERY = 500;

interface Part {
  connect(): Promise<Peer>;
  /** How long whoever watches the demo has to answer first. */
  patience: number;
  signal: AbortSignal;
  onAnswer?(item: InboxItem): void;
}

/** Plays the person: allows the tour's one dialog from the inbox, as `kickmux answer` would. */
export async function playPerson({ connect, patience, signal, onAnswer }: Part): Promise<void> {
  let peer: Peer | undefined;
  while (await sleep(LOOK_EVERY, true, { signal }).catch(() => false)) {
    try {
      peer ??= await connect();
      const { items } = await peer.call('inbox', {});
      const dialog = items.find(({ answers, since }) => answers.includes('allow') && Date.now() >= since + patience);
      if (!dialog) continue;
      await peer.call('answer', { id: dialog.id, answer: { type: 'allow' } });
      onAnswer?.(dialog);
      break;
    } catch {
      // The server is not up yet, or the watcher has answered first.
    }
  }
  peer?.close();
}
