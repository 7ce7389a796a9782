import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

const folded = (name: string): string => name.normalize().toLowerCase();

/** Whether the disk of `sample`, an existing path that ends in small letters, takes two names for one, as a Mac's does. */
export function namesCollide(one: string, other: string, sample: string): boolean {
  return folded(one) === folded(other) && existsSync(join(dirname(sample), basename(sample).toUpperCase()));
}
