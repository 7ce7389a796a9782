import type { ShownDialog } from '../../core/dialogs/dialog.ts';
import type { Profile } from '../profile.ts';
import { matches, pattern } from './pattern.ts';

/** Box edges and scroll bars. */
const EDGES = /^(?:\s*[│┃])+|(?:[\s│┃█])+$/g;
const BORDER = /^[\s╭╮╰╯─╌═]*$/;

/** The first of the profile's dialogs that the screen shows. */
export function shownDialog({ dialogs }: Profile, lines: string[]): ShownDialog | undefined {
  const screen = lines.join('\n');
  for (const { kind, match, allow, cut } of dialogs) {
    const matcher = pattern(match).matcher(screen);
    if (!matcher.find()) continue;
    const asked = matcher.group(Math.min(1, matcher.groupCount())) ?? '';
    const rows = asked
      .split('\n')
      .map((row) => row.replace(EDGES, ''))
      .filter((row) => !BORDER.test(row));
    const indent = Math.min(...rows.slice(1).map((row) => row.search(/\S/)), 8);
    const unindented = rows.map((row) => row.slice(Math.min(indent, row.search(/\S/))));
    const allowKey = allow ?? (matcher.groupCount() > 1 ? (matcher.group(2) ?? undefined) : undefined);
    return { kind, rows: unindented, allowKey, cut: matches(cut, asked) };
  }
  return undefined;
}
