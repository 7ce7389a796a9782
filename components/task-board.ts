import type { BacklogStatus, TaskState, TaskStatus } from '../src/protocol/tasks.ts';
import type { Row } from './box.tsx';
import { type Hint, hintSpans } from './footer.tsx';
import { quiet, widthOf } from './line.tsx';
import { column, emptyRows, listRows, type Page, pageTitle, type Room, selectedIndex } from './page.ts';
import { roughly } from './panels.ts';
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

export const hasWork = ({ branch, state }: TaskStatus): boolean => branch !== undefined || state === 'done';
export const mayRetry = ({ state }: TaskStatus): boolean => state === 'parked' || state === 'skipped';
export const maySkip = ({ state }: TaskStatus): boolean => state !== 'done' && state !== 'skipped';

export function boardTasks(backlog: BacklogStatus | undefined): TaskStatus[] {
  return (backlog?.tasks ?? []).toSorted((one, other) => ORDER.indexOf(one.state) - ORDER.indexOf(other.state));
}

export function taskBoardPage(
  backlog: BacklogStatus | undefined,
  selected: string | undefined,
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
  const height = room.height - head.length - 2;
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
  const detail = task.reason ?? (task.needs.length > 0 ? `needs ${task.needs.join(', ')}` : '');
  const keys: (Hint | false)[] = [
    task.agent !== undefined && ['Enter', 'go to its agent'],
    hasWork(task) && ['v', 'view changes'],
    mayRetry(task) && ['r', 'retry'],
    maySkip(task) && ['s', 'skip'],
    ['q', 'close'],
  ];
  return {
    title: pageTitle('Tasks', { text: file }),
    position,
    rows: [...head, ...rows, {}, { left: [{ text: detail, tone: task.state === 'parked' ? 'warning' : 'quiet' }] }],
    hints: hintSpans(keys.filter((key) => key !== false)),
  };
}
