import type { Row } from './box.tsx';
import { fit, quiet, type Span, widthOf } from './line.tsx';

/** A dialog that takes all the room between the bar and the footer. */
export interface Page {
  title: Span[];
  position: Span[];
  rows: Row[];
  hints: Span[];
}

/** The cells inside a page's border. */
export interface Room {
  width: number;
  height: number;
}

/** The screen, less the bar, the footer and the page's own border. */
export function pageRoom({ cols, rows }: { cols: number; rows: number }): Room {
  return { width: Math.max(1, cols - 4), height: Math.max(1, rows - 4) };
}

/** A list follows its selection by id, so that a key never lands on an item that has moved under the cursor. */
export function selectedIndex(ids: string[], selected: string | undefined): number {
  return Math.max(0, ids.indexOf(selected ?? ''));
}

/** The items around the selected one, each in `size` rows. */
export function listRows<Item>(
  items: Item[],
  { index, size, height }: { index: number; size: number; height: number },
  rowsOf: (item: Item, selected: boolean) => Row[],
): Pick<Page, 'rows' | 'position'> {
  const count = Math.max(1, Math.floor(height / size));
  const first = Math.max(0, Math.min(index - (count >> 1), items.length - count));
  const rows = items.slice(first, first + count).flatMap((item, place) => {
    const selected = first + place === index;
    const own = rowsOf(item, selected);
    return Array.from({ length: size }, (_, line): Row => {
      const pointer: Span = selected ? { text: line ? '┃ ' : '› ', tone: 'accent', bold: true } : { text: '  ' };
      return { left: [pointer, ...(own[line]?.left ?? [])], right: own[line]?.right };
    });
  });
  return { rows, position: items.length > count ? [quiet(`${index + 1}/${items.length}`)] : [] };
}

export function emptyRows(text: string): Pick<Page, 'rows' | 'position'> {
  return { rows: [{ left: [quiet(text)] }], position: [] };
}

/** The spans in a column of exactly `width` cells, and the gap after it. */
export function column(width: number, spans: Span[], align: 'left' | 'right' = 'left'): Span[] {
  if (width <= 0) return [];
  const fitted = fit(spans, width);
  const padding = { text: ' '.repeat(width - widthOf(fitted)) };
  return [...(align === 'left' ? [...fitted, padding] : [padding, ...fitted]), { text: '  ' }];
}

export function pageTitle(name: string, ...facts: (Span | false)[]): Span[] {
  return [{ text: name, bold: true }, ...facts.flatMap((fact) => (fact ? [quiet(' · '), fact] : []))];
}
