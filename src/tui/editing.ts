import type { Key } from './key-reader.ts';

/** A key, or pasted text, which has no name. */
export type Typed = Pick<Key, 'name' | 'text'>;

const MAX_FIELD = 64 * 1024;
export const CANCEL: readonly string[] = ['Escape', 'Ctrl+C'];

export function closes({ name }: Typed): boolean {
  return name === 'q' || CANCEL.includes(name);
}

export function edited(value: string, { name, text }: Typed): string {
  if (name === 'Backspace') return value.replace(/.$/su, '');
  if (name === 'Ctrl+W' || name === 'Alt+Backspace') return value.slice(0, value.trimEnd().lastIndexOf(' ') + 1);
  return name === 'Ctrl+U' ? '' : (value + text).slice(0, MAX_FIELD);
}

export function cycled<Item>(items: readonly Item[], current: Item, step: number): Item {
  return items.at((items.indexOf(current) + step) % items.length) as Item;
}

/** How many lines down a key moves; up is negative. */
export function stepOf({ name }: Typed, page: number): number {
  const steps: Record<string, number> = {
    ...{ Up: -1, k: -1, 'Ctrl+P': -1, Down: 1, j: 1, 'Ctrl+N': 1, PageUp: -page, PageDown: page, Space: page },
    ...{ Home: -Infinity, g: -Infinity, End: Infinity, G: Infinity },
  };
  return steps[name] ?? 0;
}

export function clamp(value: number, last: number): number {
  return Math.max(0, Math.min(value, last));
}
