import { Box } from 'ink';
import type { ReactElement } from 'react';
import { fit, Line, type LineProps, type Span, widthOf } from './line.tsx';
import type { Tone } from './theme.ts';

export const CORNERS = { top: '╭╮', middle: '├┤', bottom: '╰╯' } as const;

export interface EdgeProps {
  width: number;
  edge: keyof typeof CORNERS;
  tone: Tone;
  label?: Span[];
  note?: Span[];
}

/** A box's top, bottom or dividing line, with a label on the left and a note on the right. */
export function edgeLine({ width, edge, tone, label = [], note = [] }: EdgeProps): LineProps {
  const [opening = '', closing = ''] = CORNERS[edge];
  const padded = (spans: Span[], room: number): Span[] =>
    spans.length > 0 && room > 2 ? [{ text: ' ' }, ...fit(spans, room - 2), { text: ' ' }] : [];
  const right = padded(note, Math.floor(width / 2));
  const left = padded(label, width - 3 - widthOf(right));
  return {
    width,
    left: [{ text: opening, tone }, ...left],
    right: [...right, { text: closing, tone }],
    fill: { text: '─', tone },
  };
}

export function Edge(props: EdgeProps): ReactElement {
  return <Line {...edgeLine(props)} />;
}

export interface Row {
  left?: Span[];
  right?: Span[];
}

/** One line inside a box. */
export function boxLine({ width, tone, left = [], right = [] }: Row & { width: number; tone: Tone }): LineProps {
  const gap = right.length > 0 ? [{ text: ' ' }] : [];
  return { width, left: [{ text: '│ ', tone }, ...left], right: [...gap, ...right, { text: ' │', tone }] };
}

export function Side({ width, tone }: { width: number; tone: Tone }): ReactElement {
  return <Line width={width} left={[{ text: '│', tone }]} />;
}

export interface DialogProps {
  width: number;
  title: string;
  rows: Row[];
  hints: Span[];
  tone?: Tone;
}

export function DialogBox({ width, title, rows, hints, tone = 'accent' }: DialogProps): ReactElement {
  return (
    <Box flexDirection="column">
      <Edge width={width} edge="top" tone={tone} label={[{ text: title, bold: true }]} />
      {[{}, ...rows, {}].map((row, place) => (
        <Line key={place} {...boxLine({ width, tone, ...row })} />
      ))}
      <Edge width={width} edge="bottom" tone={tone} label={hints} />
    </Box>
  );
}
