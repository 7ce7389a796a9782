import { firstLine } from '../../common/text.ts';
import { visibleText } from '../../common/visible-text.ts';
import type { InboxHeadline, InboxItem } from '../../protocol/inbox.ts';
import { taskItems } from '../backlog/inbox-items.ts';
import type { Services } from '../services.ts';
import { agentItems } from './agent-items.ts';
import { draftItems } from './draft-items.ts';

/** Each runs for every status, so it must be cheap. One whose items have changed calls `services.changed()`. */
const SOURCES: ((services: Services) => InboxItem[])[] = [
  // What agents wait for.
  agentItems,
  taskItems,
  draftItems,
];

function allItems(services: Services): InboxItem[] {
  return SOURCES.flatMap((source) => source(services)).sort((one, other) => one.since - other.since);
}

/** Everything that waits for the person, oldest first. */
export function inboxItems(services: Services): InboxItem[] {
  return allItems(services).map((item) => ({ ...item, ...headline(services, item), text: visibleText(item.text) }));
}

export function inboxHeadlines(services: Services): InboxHeadline[] {
  return allItems(services).map((item) => headline(services, item));
}

function headline({ journal }: Services, { id, kind, agent, since, title }: InboxItem): InboxHeadline {
  return { id, kind, agent, since, title: journal.redactor.redact(firstLine(title, 200)) };
}
