import type { InboxHeadline, InboxKind } from '../src/protocol/inbox.ts';
import type { Dialog } from '../src/tui/store.ts';
import type { Row } from './box.tsx';
import { type Hint, hintSpans, REPLY_HINTS } from './footer.tsx';
import { quiet, replyLine, widthOf } from './line.tsx';
import { column, emptyRows, listRows, type Page, pageTitle, type Room, selectedIndex } from './page.ts';
import { roughly } from './panels.ts';
import { linePosition, wrapped } from './reader.ts';

type OpenItem = Dialog & { type: 'inboxItem' };

const KIND_WORDS: Record<InboxKind, string> = {
  permission: 'permission',
  question: 'question',
  plan: 'plan',
  blocked: 'question',
  stalled: 'stalled',
  attention: 'needs you',
  task: 'parked task',
  lesson: 'draft lesson',
};
/** The rows under an item's text: a gap, and the reply or a remark. */
const FOOT_ROWS = 2;

export function inboxPage(items: InboxHeadline[], selected: string | undefined, room: Room, now: number): Page {
  const index = selectedIndex(
    items.map(({ id }) => id),
    selected,
  );
  const nameWidth = Math.min(20, Math.max(0, ...items.map(({ agent }) => widthOf([{ text: agent ?? '' }]))));
  const rowsOf = ({ agent, kind, since, title }: InboxHeadline, chosen: boolean): Row[] => [
    {
      left: [
        ...column(agent ? nameWidth : 0, [{ text: agent ?? '', bold: true, tone: chosen ? 'accent' : 'plain' }]),
        { text: KIND_WORDS[kind], tone: kind === 'stalled' ? 'bad' : 'warning' },
      ],
      right: [quiet(roughly(Math.max(0, now - since), 0))],
    },
    { left: [{ text: `  ${title}` }] },
  ];
  return {
    title: pageTitle('Inbox', items.length > 0 && { text: `${items.length} waiting` }),
    ...(items.length > 0
      ? listRows(items, { index, size: 2, height: room.height }, rowsOf)
      : emptyRows('Nothing waits for you.')),
    hints: hintSpans([
      ['Enter', 'read and answer'],
      ['q', 'close'],
    ]),
  };
}

/** The item's lines, and the offset at which the last of them is in sight. */
export function itemLines({ item }: OpenItem, room: Room): { lines: string[]; height: number; lastOffset: number } {
  const commands = item.answers.length > 0 ? [] : ['', ...item.commands.map((command) => `  ${command}`)];
  const lines = wrapped([item.text, ...commands].join('\n').trimEnd(), room.width);
  const height = Math.max(1, room.height - FOOT_ROWS);
  return { lines, height, lastOffset: Math.max(0, lines.length - height) };
}

export function inboxItemPage(open: OpenItem, waiting: InboxHeadline[], room: Room, now: number): Page {
  const { item, offset, reply } = open;
  const { lines, height, lastOffset } = itemLines(open, room);
  const shown = lines.slice(offset, offset + height);
  const live = waiting.some(({ id }) => id === item.id);
  const offered = live ? item.answers : [];
  const unread = offset < lastOffset;
  const remarks = [
    !live && 'This no longer waits for you.',
    unread && offered.includes('allow') && 'Read to the end to allow it.',
    live && item.declinesAt && `It is declined in ${roughly(Math.max(0, item.declinesAt - now), 0)}.`,
  ];
  const foot: Row['left'] =
    reply === undefined ? [{ text: remarks.filter(Boolean).join(' '), tone: 'warning' }] : replyLine(reply, room.width);
  const keys: (Hint | false)[] = [
    unread && ['Space', 'more'],
    !unread && offered.includes('allow') && ['y', 'allow'],
    offered.includes('deny') && ['n', 'deny'],
    offered.includes('reply') && ['r', offered.includes('allow') ? 'deny, and say why' : 'reply'],
    item.agent !== null && ['a', 'go to the agent'],
    item.kind === 'task' && ['t', 'go to the task board'],
    ['q', 'back'],
  ];
  return {
    title: pageTitle(item.agent ?? 'Inbox', { text: KIND_WORDS[item.kind], tone: 'warning' }),
    position: linePosition(offset + shown.length, lines.length),
    rows: [...shown.map((text) => ({ left: [{ text }] })), {}, { left: foot }],
    hints: hintSpans(reply === undefined ? keys.filter((key) => key !== false) : REPLY_HINTS),
  };
}
