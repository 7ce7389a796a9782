import { statSync } from 'node:fs';
import { draftFolder, draftText, waitingDrafts } from '../../lessons/draft-store.ts';
import type { InboxItem } from '../../protocol/inbox.ts';
import type { Services } from '../services.ts';

/** `lesson review` needs no server, so the folder's time is what tells that a draft has been decided. */
const known = new WeakMap<Services, { changedAt: number | undefined; items: InboxItem[] }>();

export function draftItems(services: Services): InboxItem[] {
  const changedAt = statSync(draftFolder(services.root), { throwIfNoEntry: false })?.mtimeMs;
  const last = known.get(services);
  if (last && last.changedAt === changedAt) return last.items;
  const items = waitingDrafts(services.root).map(
    (draft): InboxItem => ({
      id: `lesson-${draft.id}`,
      kind: 'lesson',
      agent: draft.agent,
      since: draft.at,
      title: `Draft lesson: ${draft.title}`,
      text: draftText(draft),
      answers: [],
      commands: ['accept', 'reject'].map((choice) => `kickmux lesson review ${draft.id} --${choice}`),
    }),
  );
  known.set(services, { changedAt, items });
  return items;
}
