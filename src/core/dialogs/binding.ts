import { UsageError, UserError } from '../../common/errors.ts';
import type { Answer, InboxItem } from '../../protocol/inbox.ts';

/** For each agent, the ids of the items that `inbox` last showed and that take an answer. */
export type Shown = ReadonlyMap<string, readonly string[]>;

export const GONE: string = 'that request has closed or changed, so nothing was done; see `kickmux inbox`';

export function afterShowing(shown: Shown, items: InboxItem[]): Shown {
  const byAgent = Map.groupBy(
    items.filter(({ answers }) => answers.length > 0),
    ({ agent }) => agent ?? '',
  );
  return new Map([...shown, ...[...byAgent].map(([agent, own]) => [agent, own.map(({ id }) => id)] as const)]);
}

/** The very request that the person means, if it still stands and takes this answer. Otherwise it throws why not. */
export function boundItem(
  items: InboxItem[],
  shown: Shown,
  { agent, id, answer }: { agent?: string; id?: string; answer: Answer },
): InboxItem {
  const meant = id === undefined ? shown.get(agent ?? '') : [id];
  if (!meant)
    throw new UserError(`\`kickmux inbox\` has shown no request of ${agent}, so nothing was done; look there first`);
  if (meant.length > 1) throw new UsageError(`${agent} has ${meant.length} requests; name one with --id`);
  const item = items.find((each) => each.id === meant[0]);
  if (!item) throw new UserError(GONE);
  if (agent !== undefined && item.agent !== agent) throw new UsageError(`${item.id} is not a request of ${agent}`);
  if (item.answers.includes(answer.type)) return item;
  throw new UserError(`${item.id} takes no ${answer.type}, so nothing was done; use ${item.commands.join(', or ')}`);
}
