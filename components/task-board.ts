import { firstLine } from '../src/common/text.ts';
import type { BacklogStatus, TaskState, TaskStatus } from '../src/protocol/tasks.ts';
import type { Dialog } from '../src/tui/store.ts';
import type { Row } from './box.tsx';
import { type Hint, hintSpans, REPLY_HINTS } from './footer.tsx';
import { quiet, replyLine, widthOf } from './line.tsx';
import { column, emptyRows, listRows, type Page, pageTitle, type Room, selectedIndex } from './page.ts';
import { roughly } from './panels.ts';
import { wrapped } from './reader.ts';
import type { Tone } from './theme.ts';

/** In the board's order: what needs the person, what is under way, what is to come, and what is over. */
const LOOKS: Record<TaskState, [sign: string, tone: Tone]> = {
  parked: ['◆', 'warning'],
  landing: ['◕', 'good'],
  review: ['◑', 'accent'],
  running: ['●', 'good'],
  open: ['○', 'plain'],
  waiting: ['◌', 'quiet'],
  done: ['✓', 'good'],
  skipped: ['■', 'quiet'],
};
const ORDER = Object.keys(LOOKS) as TaskState[];
const MAX_DETAIL_ROWS = 4;

export const hasWork = ({ branch, state }: TaskStatus): boolean => branch !== undefined || state === 'done';
export const mayRetry = ({ state }: TaskStatus): boolean => state === 'parked' || state === 'skipped';
export const maySkip = ({ state }: TaskStatus): boolean => state !== 'done' && state !== 'skipped';

export function boardTasks(backlog: BacklogStatus | undefined): TaskStatus[] {
  return (backlog?.tasks ?? []).toSorted((one, other) => ORDER.indexOf(one.state) - ORDER.indexOf(other.state));
}

export function taskBoardPage(
  backlog: BacklogStatus | undefined,
  { selected, note }: Dialog & { type: 'tasks' },
  room: Room,
  now: number,
): Page {
  const tasks = boardTasks(backlog);
  const index = selectedIndex(
    tasks.map(({ id }) => id),
    selected,
  );
  const task = tasks[index];
  if (!backlog || !task) {
    const text = backlog
      ? `${backlog.file} has no tasks.`
      : 'No backlog is running. `tasks:` in kickmux.yaml sets one up.';
    return { title: pageTitle('Tasks'), ...emptyRows(backlog?.hold ?? text), hints: hintSpans([['q', 'close']]) };
  }
  const { counts, file, hold, take } = backlog;
  const head: Row[] = [
    {
      left: ORDER.flatMap((state) =>
        counts[state] ? { text: `${counts[state]} ${state}   `, tone: LOOKS[state][1] } : [],
      ),
    },
    ...(hold ? [{ left: [{ text: `◆ ${hold}`, tone: 'warning' } as const] }] : []),
    ...(take ? [{ left: [quiet('Take the landed work with '), { text: take }] }] : []),
    {},
  ];
  const idWidth = Math.min(room.width >> 2, Math.max(...tasks.map(({ id }) => widthOf([{ text: id }]))));
  const detail = task.reason ?? (task.needs.length > 0 ? `needs ${task.needs.join(', ')}` : '');
  const tone = task.state === 'parked' ? 'warning' : 'quiet';
  const foot: Row[] = [
    {},
    ...wrapped(firstLine(detail, room.width * (MAX_DETAIL_ROWS - 1)), room.width).map(
      (text): Row => ({ left: [{ text, tone }] }),
    ),
    ...(note === undefined ? [] : [{ left: replyLine(note, room.width) }]),
  ];
  // The list keeps its height as the selection moves.
  const height = room.height - head.length - MAX_DETAIL_ROWS - 2;
  const { rows, position } = listRows(tasks, { index, size: 1, height }, ({ id, title, state, since }, chosen) => [
    {
      left: [
        ...column(9, [{ text: `${LOOKS[state][0]} ${state}`, tone: LOOKS[state][1] }]),
        ...column(idWidth, [quiet(id)]),
        { text: title, bold: chosen, tone: chosen ? 'accent' : 'plain' },
      ],
      right: since ? [quiet(roughly(Math.max(0, now - since), 0))] : [],
    },
  ]);
  const keys: (Hint | false)[] = [
    task.agent !== undefined && ['Enter', 'go to its agent'],
    hasWork(task) && ['v', 'view changes'],
    mayRetry(task) && ['a', 'answer and retry'],
    mayRetry(task) && ['r', 'retry'],
    maySkip(task) && ['s', 'skip'],
    ['q', 'close'],
  ];
  return {
    title: pageTitle('Tasks', { text: file }),
    position,
    rows: [...head, ...rows, ...foot],
    hints: hintSpans(note === undefined ? keys.filter((key) => key !== false) : REPLY_HINTS),
  };
}
