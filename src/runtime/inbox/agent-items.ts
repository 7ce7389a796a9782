import type { InboxItem } from '../../protocol/inbox.ts';
import { agentStatus } from '../agent/status.ts';
import type { Services } from '../services.ts';

export function agentItems({ agents }: Services): InboxItem[] {
  return [...agents.values()].map(agentStatus).flatMap(({ name, needsPerson, mark, since }): InboxItem[] => {
    if (!needsPerson) return [];
    const kind = mark === 'stalled' ? 'stalled' : 'attention';
    const commands = [`kickmux capture ${name}`];
    return [
      { id: `${kind}-${name}`, kind, agent: name, since, title: needsPerson, text: needsPerson, answers: [], commands },
    ];
  });
}
