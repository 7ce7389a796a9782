import type { JournalEvent } from './events.ts';

/** A task's agent is done long before its work has landed, and its troubles park the task. So its task speaks for it. */
export function callsForPerson({ type, cause }: JournalEvent, isOfTaskAgent: boolean): boolean {
  if (type === 'task.parked' || type === 'backlog.held' || type === 'backlog.finished') return true;
  if (type !== 'agent.attention' && type !== 'agent.done') return false;
  return !isOfTaskAgent || cause === 'blocked' || cause === 'unreadable';
}
