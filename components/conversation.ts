import type { Dialog } from '../src/tui/store.ts';
import { hintSpans } from './footer.tsx';
import { quiet, type Span } from './line.tsx';
import { type Page, pageTitle, type Room } from './page.ts';
import { wrapped } from './reader.ts';

export function conversationPage(
  { agent, search, match, offset }: Dialog & { type: 'conversation' },
  room: Room,
): Page {
  const wanted = new RegExp(`(${RegExp.escape(search)})`, 'i');
  const marked = (line: string): Span[] =>
    line.split(wanted).map((text, index) => (index % 2 ? { text, tone: 'warning', inverse: true } : { text }));
  const lines = wrapped(match.lines.join('\n'), room.width).slice(offset, offset + room.height);
  return {
    title: pageTitle('Conversation', { text: agent }, { text: `/${search}` }),
    position: [quiet(`match ${match.total - match.skip} of ${match.total}`)],
    rows: lines.map((line) => ({ left: marked(line) })),
    hints: hintSpans([
      ['n N', 'older, newer'],
      ['↑ ↓ PgUp PgDn', 'scroll'],
      ['q', 'close'],
    ]),
  };
}
