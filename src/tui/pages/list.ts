import { pageRoom, selectedIndex } from '../../../components/page.ts';
import { clamp, stepOf, type Typed } from '../editing.ts';
import type { Session } from '../session.ts';

/** The item that is selected once the key has moved the selection, if it is a key that does. */
export function itemAfter<Item>(
  { store }: Session,
  items: Item[],
  idOf: (item: Item) => string,
  selected: string | undefined,
  key: Typed,
): Item | undefined {
  const step = stepOf(key, pageRoom(store.getState().size).height >> 1);
  return items[clamp(selectedIndex(items.map(idOf), selected) + step, items.length - 1)];
}
