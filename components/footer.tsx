import type { ReactElement } from 'react';
import type { Bindings, KeyAction } from '../src/protocol/keys.ts';
import type { UiState } from '../src/tui/store.ts';
import { CARET, Line, quiet, type Span, tail, widthOf } from './line.tsx';

export type Hint = [key: string, does: string];

export type FooterProps = Pick<UiState, 'bindings' | 'prefixed' | 'scrolling' | 'notice' | 'offline'> & {
  width: number;
};

/** Hints are dropped from the middle when room is short: the last two always stay. */
const MAIN_HINTS: [KeyAction, string][] = [
  ['overview', 'overview'],
  ['inbox', 'inbox'],
  ['kick', 'kick'],
  ['restart', 'restart'],
  ['refresh', 'refresh'],
  ['automode', 'automode'],
  ['new', 'new'],
  ['next', 'next'],
  ['grid', 'grid'],
  ['log', 'log'],
  ['scroll', 'scroll'],
  ['panels', 'panels'],
  ['detach', 'detach'],
  ['help', 'help'],
];
const SCROLL_HINTS: Hint[] = [
  ['/', 'search'],
  ['n N', 'older, newer'],
  ['v', 'select'],
  ['c', 'in the conversation'],
  ['PgUp PgDn', 'page'],
  ['g G', 'top, bottom'],
  ['y', 'copy'],
  ['q', 'leave'],
];

export const REPLY_HINTS: Hint[] = [
  ['Enter', 'send'],
  ['Esc', 'cancel'],
];

export function hintSpans(hints: Hint[], bright: boolean = true): Span[] {
  return hints.flatMap(([key, does], index) => [
    { text: index ? `  ${key}` : key, bold: true, tone: bright ? 'accent' : 'plain' },
    quiet(` ${does}`),
  ]);
}

export function shortPrefix({ prefix }: Bindings): string {
  return prefix.replace(/^Ctrl\+(.)$/, '^$1');
}

function withHints(opening: Span[], hints: Hint[], width: number, bright: boolean): Span[] {
  const kept = [...hints];
  while (kept.length > 2 && widthOf([...opening, ...hintSpans(kept)]) > width) kept.splice(-3, 1);
  return [...opening, ...hintSpans(kept, bright)];
}

function spansOf({ width, bindings, prefixed, scrolling, notice, offline }: FooterProps): Span[] {
  const mode = (text: string, tone: Span['tone']): Span[] => [
    { text: ` ${text} `, tone, bold: true, inverse: true },
    { text: ' ' },
  ];
  const hints = MAIN_HINTS.flatMap(([action, does]): Hint[] =>
    bindings.keys[action] ? [[bindings.keys[action], does]] : [],
  );
  if (prefixed) return withHints(mode(`${shortPrefix(bindings)} then`, 'accent'), hints, width, true);
  if (offline) return [...mode('reconnecting', 'bad'), { text: offline }];
  if (scrolling?.typing)
    return [
      ...mode(scrolling.backwards ? 'search up' : 'search down', 'warning'),
      { text: tail(scrolling.search, width - 16) + CARET },
    ];
  if (notice)
    return [{ text: notice.failed ? ' ✗ ' : ' ✓ ', tone: notice.failed ? 'bad' : 'good' }, { text: notice.text }];
  if (scrolling) return withHints(mode('scroll', 'warning'), SCROLL_HINTS, width, true);
  return withHints([{ text: ` ${shortPrefix(bindings)}`, bold: true }, quiet(' then  ')], hints, width, false);
}

/** The keys that work now, or the latest news. */
export function Footer(props: FooterProps): ReactElement {
  return <Line width={props.width} left={spansOf(props)} />;
}
