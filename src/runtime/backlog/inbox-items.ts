import { shellWord } from '../../common/text.ts';
import type { InboxItem } from '../../protocol/inbox.ts';
import type { Services } from '../services.ts';

/** Parked tasks, and a backlog that is held. */
export function taskItems({ backlog }: Services): InboxItem[] {
  if (!backlog) return [];
  const { file, tasks } = backlog.status;
  const { hold } = backlog.state;
  const common = { kind: 'task' as const, agent: null, answers: [] };
  const parked = tasks
    .filter(({ state }) => state === 'parked')
    .map(({ id, title, reason, branch, since = 0 }) => ({
      ...common,
      id: `task-${id}`,
      since,
      title: `${id} is parked: ${reason}`,
      text: `${id} ${title}\n\n${reason}\n\nIts work is on ${branch}.`,
      commands: [`kickmux task retry ${shellWord(id)} [NOTE]`, `kickmux task skip ${shellWord(id)}`],
    }));
  if (!hold) return parked;
  const title = `${file} is held: ${hold.reason}`;
  return [
    ...parked,
    {
      ...common,
      id: `held-${hold.cause}`,
      since: hold.since,
      title,
      text: title,
      commands: [hold.cause === 'budget' ? 'kickmux task retry ID' : 'kickmux up'],
    },
  ];
}
