import type { ReactElement } from 'react';
import { type Badge, UNSEEN } from './badge.ts';
import { fit, Line, quiet, type Span, widthOf } from './line.tsx';

export interface AgentBarProps {
  width: number;
  agents: { name: string; badge: Badge }[];
  focused: string | undefined;
  paused: boolean;
  /** How many things wait in the inbox. */
  waiting?: number;
  caption: string | undefined;
}

export interface BarItem {
  /** The agent that a click on it goes to. */
  agent: string;
  left: number;
  width: number;
  spans: Span[];
}

type Entry = Pick<BarItem, 'agent' | 'spans'>;

/** Room for the counts of the agents left out on both sides. */
const OVERFLOW_WIDTH = 16;

function notices({ width, paused, waiting, caption }: AgentBarProps): Span[] {
  const spans: Span[] = [
    ...(waiting ? [{ text: ` inbox ${waiting} `, tone: 'warning', inverse: true } as const] : []),
    ...(paused ? [{ text: ' ‖ paused ', tone: 'calm', inverse: true } as const] : []),
    ...(caption ? [{ text: ` ${caption} `, tone: 'calm' } as const] : []),
  ];
  return fit(spans, Math.floor(width / 2));
}

function entries({ agents, focused }: AgentBarProps, withWords: boolean): Entry[] {
  return agents.map(({ name, badge: { sign, word, tone } }, index) => {
    const title: Span[] =
      name === focused
        ? [{ text: ` ${index + 1} ${name} `, tone: 'accent', bold: true, inverse: true }, { text: ' ' }]
        : [quiet(` ${index + 1} `), { text: `${name} ` }];
    const state = { text: withWords || name === focused ? `${sign} ${word}` : sign, tone };
    return { agent: name, spans: [...title, state, { text: withWords ? '  ' : ' ' }] };
  });
}

/** The focused agent and as many neighbours as fit, with a count for each side that is cut. */
function aroundFocus({ agents, focused }: AgentBarProps, all: Entry[], room: number): Entry[] {
  const widths = all.map(({ spans }) => widthOf(spans));
  let first = Math.max(
    0,
    all.findIndex(({ agent }) => agent === focused),
  );
  let end = first + 1;
  let left = room - OVERFLOW_WIDTH - (widths[first] ?? 0);
  for (let grown = true; grown;) {
    const before = end - first;
    if ((widths[first - 1] ?? Infinity) <= left) left -= widths[--first] ?? 0;
    if ((widths[end] ?? Infinity) <= left) left -= widths[end++] ?? 0;
    grown = end - first > before;
  }
  const more = (hidden: typeof agents, nearest: number, text: string): Entry[] => {
    const urgent =
      hidden.find(({ badge }) => badge.tone === 'warning' || badge.tone === 'bad') ??
      hidden.find(({ badge }) => badge.sign === UNSEEN);
    const agent = (urgent ?? hidden.at(nearest))?.name;
    const sign = urgent ? [{ text: urgent.badge.sign, tone: urgent.badge.tone }] : [];
    return agent ? [{ agent, spans: [quiet(text), ...sign, { text: ' ' }] }] : [];
  };
  return [
    ...more(agents.slice(0, first), -1, ` ‹${first}`),
    ...all.slice(first, end),
    ...more(agents.slice(end), 0, ` ${agents.length - end}›`),
  ];
}

/** The bar's items with their columns. When room is short the state words go first, then the farthest agents. */
export function barItems(props: AgentBarProps): BarItem[] {
  const room = props.width - widthOf(notices(props));
  const fits = (items: Entry[]): boolean => widthOf(items.flatMap(({ spans }) => spans)) <= room;
  const short = entries(props, false);
  const chosen = fits(short) ? ([entries(props, true)].find(fits) ?? short) : aroundFocus(props, short, room);
  let next = 0;
  return chosen.map((entry) => {
    const item = { ...entry, left: next, width: widthOf(entry.spans) };
    next += item.width;
    return item;
  });
}

export function AgentBar(props: AgentBarProps): ReactElement {
  const left = barItems(props).flatMap(({ spans }) => spans);
  const right = notices(props);
  const name: Span = { text: ' kickmux ', tone: 'accent', bold: true };
  if (widthOf([...left, ...right, name]) <= props.width) right.push(name);
  return <Line width={props.width} left={left} right={right} />;
}
