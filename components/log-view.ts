import type { JournalEvent } from '../src/protocol/events.ts';
import { filterLog } from '../src/tui/log-filter.ts';
import type { Dialog } from '../src/tui/store.ts';
import type { Row } from './box.tsx';
import { hintSpans } from './footer.tsx';
import { CARET, quiet, tail, widthOf } from './line.tsx';
import type { Page } from './page.ts';
import { clock, eventSpans } from './panels.ts';

const SEARCH_WIDTH = 24;

/** What the log view shows in `height` rows. */
export function logPage(events: JournalEvent[], log: Dialog & { type: 'log' }, height: number): Page {
  const { filter, offset, typing } = log;
  const matching = filterLog(events, filter);
  const end = Math.max(matching.length - offset, Math.min(height, matching.length));
  const shown = matching.slice(Math.max(0, end - height), end);
  const nameWidth = Math.max(0, ...shown.map(({ agent = '' }) => widthOf([{ text: agent }])));
  const rows = shown.map((event): Row => {
    const name = { text: event.agent ?? '', bold: true };
    const gap = { text: ' '.repeat(nameWidth - widthOf([name]) + 2) };
    return { left: [quiet(`${clock(event, true)}  `), name, gap, ...eventSpans(event)] };
  });
  const search =
    filter.text || typing ? [quiet(' · '), { text: `/${tail(filter.text, SEARCH_WIDTH)}${typing ? CARET : ''}` }] : [];
  return {
    title: [
      { text: 'Log', bold: true },
      quiet(' · '),
      { text: filter.agent ?? 'all agents' },
      quiet(' · '),
      { text: filter.topic },
      ...search,
    ],
    position: [quiet(`${end}/${matching.length}`)],
    rows: rows.length > 0 ? rows : [{ left: [quiet('No event matches. `kickmux log` goes further back.')] }],
    hints: hintSpans(
      typing
        ? [
            ['Enter', 'keep'],
            ['Esc', 'clear'],
          ]
        : [
            ['a', 'agent'],
            ['t', 'topic'],
            ['/', 'text'],
            ['↑ ↓ PgUp PgDn', 'scroll'],
            ['q', 'close'],
          ],
    ),
  };
}
