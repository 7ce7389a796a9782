import type { JournalEvent } from '../../src/protocol/events.ts';
import { journalFileName } from '../../src/store/journal-reader.ts';

/** Journal files by path, as `scratch` takes them, holding these events in the order given. */
export function journalOf(events: JournalEvent[]) {
  const files: Record<string, string> = {};
  for (const event of events) {
    const file = `.kickmux/journal/${journalFileName(event.at.slice(0, 10), 0)}`;
    files[file] = `${files[file] ?? ''}${JSON.stringify(event)}\n`;
  }
  return files;
}

/** Four agents, each with a turn and a kick every two minutes from `start`: 14,400 events a day. */
export function busyJournal(start: number, days: number) {
  const event = eventsFrom(start);
  const turn = (minute: number, agent: string, id = `${agent}${minute}`) => [
    event(minute, 'message.queued', agent, {
      id,
      kind: 'kick',
      summary: 'Your turn ended but the task is not finished',
    }),
    event(minute, 'message.delivered', agent, { id, kind: 'kick', route: 'typed', evidence: 'transcript' }),
    event(minute, 'agent.state', agent, { state: 'working', signal: 'hook', reason: 'a prompt went in' }),
    event(minute, 'kick.judged', agent, { helped: true, reason: 'the work tree changed' }),
    event(minute, 'agent.state', agent, { state: 'idle', signal: 'osc-7501', reason: 'at its prompt' }),
  ];
  const minutes = Array.from({ length: days * 12 * 60 }, (_, index) => 2 * index);
  return journalOf(minutes.flatMap((minute) => [...'abcd'].flatMap((agent) => turn(minute, agent))));
}

/** Makes events at so many minutes after `start`. */
export const eventsFrom =
  (start: string | number) =>
  (minute: number, type: string, agent?: string, details: object = {}) =>
    ({
      at: new Date(new Date(start).getTime() + minute * 60_000).toISOString(),
      type,
      agent,
      ...details,
    }) as JournalEvent;
