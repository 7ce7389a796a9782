import { join, relative } from 'node:path';
import ignore from 'ignore';
import { homeOf, type Place, readSettings } from './adapter.ts';

/** Whether patterns in the style of `.gitignore`, written in the folder `base`, cover a file. */
export function covers(patterns: string, base: string, file: string): boolean {
  const path = relative(base, file);
  return ignore.isPathValid(path) && ignore().add(patterns).ignores(path);
}

/** The first of these ignore files in `folder` that covers a file. */
export function findIgnoreFile(names: string[], folder: string, file: string): string | undefined {
  return names.find((name) => {
    const { text = '' } = readSettings<{ text: string }>(join(folder, name), (text) => ({ text }));
    return covers(text, folder, file);
  });
}

/** The first rule of the form `Read(pattern)` that covers a file. */
export function findReadRule(rules: string[], file: string, place: Place, configFolder: string): string | undefined {
  return rules.find((rule) => {
    const [isRead, pattern] = /^(?:Read|ReadFile|read_file)(?:\((.*)\))?$/s.exec(rule) ?? [];
    if (!isRead || !pattern) return isRead;
    if (pattern.startsWith('//')) return covers(pattern.slice(1), '/', file);
    if (pattern.startsWith('~/')) return covers(pattern.slice(1), homeOf(place), file);
    // One slash starts at the project, or at the folder of the user's own settings.
    const bases = pattern.startsWith('/') ? [place.cwd, configFolder] : [place.cwd];
    return bases.some((base) => covers(pattern.replace(/^\.\//, ''), base, file));
  });
}
