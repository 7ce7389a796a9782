import { SECOND } from '../../common/duration.ts';
import { describeShown, echoes } from './describe.ts';
import type { DialogRequest, ShownDialog } from './dialog.ts';

/** A hook that waits with no dialog in sight may be what keeps the dialog from opening. */
const HOLD_WITHOUT_DIALOG = 3 * SECOND;
/** A dialog may be drawn before its hook has called. */
const HOOK_COMES_WITHIN = 1.5 * SECOND;
/** How long a dialog may stay on the screen after its answer, before it counts as open again. */
export const CLOSES_WITHIN: number = 2 * SECOND;
/** How long the person's key may take to show, where the CLI has drawn since, and where it has not. */
const KEY_SHOWS_WITHIN = { drawn: SECOND, undrawn: 10 * SECOND };
const MAX_ANNOUNCED = 200;

/** The person's keys in the pane. */
export interface Strokes {
  /** Moves with each of them. */
  version: number;
  lastAt: number;
}

/** One look at a pane. */
export interface Sight {
  state: 'blocked' | 'busy' | 'at rest';
  shown: ShownDialog | undefined;
  strokes: Strokes;
  lastOutputAt: number;
  /** A hook usually waits beside this CLI's dialogs. */
  expectsHook: boolean;
}

/** A request that a hook has told of. If it is `held`, the hook waits for a ruling on this very call. */
interface Announced {
  call: number;
  request: DialogRequest;
  held: boolean;
  at: number;
  strokes: number;
}

export interface OpenDialog extends DialogRequest {
  /** A new one for each dialog, and whenever it may have become another. Answers are bound to it. */
  serial: number;
  title: string;
  since: number;
  /** The person has pressed a key in it. */
  touched: boolean;
  /** The held call that answers it. Without one it is answered with keys. */
  call: number | undefined;
  allowKey: string | undefined;
  /** What it is, and the version of the person's keys when it got its serial. */
  identity: string;
  strokes: number;
  /** Until then the person's latest key may yet turn it into another. */
  unsureUntil?: number;
}

/** What is known of one launch's dialogs. A held call that is no longer in `announced` is to be let go. */
export interface Dialogs {
  announced: readonly Announced[];
  /** Announced calls with no result yet. */
  running: number;
  open: OpenDialog | undefined;
  serials: number;
  /** The dialog that kickmux has answered, for as long as the screen shows it. */
  answered: { rows: string; at: number; lastCall: number } | undefined;
  /** The dialog on the screen that no hook waits beside, and since when. */
  unheld?: { rows: string; at: number };
}

export const NO_DIALOGS: Dialogs = { announced: [], running: 0, open: undefined, serials: 0, answered: undefined };

/** The same in a pane of any width. */
const rowsOf = (shown: ShownDialog | undefined): string => shown?.rows.join('').replace(/\s/g, '') ?? '';
const lastCallOf = (announced: readonly Announced[]): number => announced.at(-1)?.call ?? 0;

export function keyShownAt({ strokes: { lastAt }, lastOutputAt }: Sight): number {
  return lastAt + KEY_SHOWS_WITHIN[lastOutputAt >= lastAt ? 'drawn' : 'undrawn'];
}

export function announce(dialogs: Dialogs, arrival: Announced): Dialogs {
  // A yes at the keyboard does not end the hook that waited beside it.
  const earlier = dialogs.announced.filter(({ held, strokes }) => !held || strokes === arrival.strokes);
  return { ...dialogs, announced: [...earlier, arrival].slice(-MAX_ANNOUNCED), running: dialogs.running + 1 };
}

export function withdraw(dialogs: Dialogs, call: number | undefined): Dialogs {
  return { ...dialogs, announced: dialogs.announced.filter((each) => each.call !== call) };
}

export function toolFinished(dialogs: Dialogs): Dialogs {
  const running = Math.max(0, dialogs.running - 1);
  if (running > 0 || dialogs.open) return { ...dialogs, running };
  return { ...dialogs, running, announced: dialogs.announced.filter(({ held }) => held) };
}

/** kickmux has answered the dialog that this sight showed, with a key or through its held `call`. */
export function markAnswered(dialogs: Dialogs, { shown }: Sight, call: number | undefined, now: number): Dialogs {
  const answered = { rows: rowsOf(shown), at: now, lastCall: lastCallOf(dialogs.announced) };
  return { ...withdraw(dialogs, call), open: undefined, answered };
}

/** Brings `open` up to date. */
export function observe(dialogs: Dialogs, sight: Sight, now: number): Dialogs {
  if (sight.state !== 'blocked') {
    const announced = dialogs.announced.filter(({ call, held, at }) => {
      const young = now < at + HOLD_WITHOUT_DIALOG;
      return held ? young && call !== dialogs.open?.call : young || sight.state === 'busy';
    });
    const running = Math.min(dialogs.running, announced.length);
    return { ...dialogs, announced, running, open: undefined, answered: undefined, unheld: undefined };
  }
  const held = dialogs.announced.findLast((each) => each.held);
  const { answered: last, open } = dialogs;
  const isNext = held && last && held.call > last.lastCall;
  const answered = isNext || last?.rows !== rowsOf(sight.shown) ? undefined : last;
  if (answered && now < answered.at + CLOSES_WITHIN) return dialogs;

  const rows = rowsOf(sight.shown);
  if (!held && sight.expectsHook) {
    const unheld = dialogs.unheld?.rows === rows ? dialogs.unheld : { rows, at: now };
    const touched = open?.touched || (open !== undefined && open.strokes !== sight.strokes.version);
    if (!touched && now < unheld.at + HOOK_COMES_WITHIN) return { ...dialogs, open: undefined, answered, unheld };
  }
  const found = held ? heldDialog(held) : keyedDialog(dialogs, sight.shown, answered !== undefined);
  if (!found) return { ...dialogs, open: undefined, answered };
  const strokes = sight.strokes.version;
  const same = open?.identity === found.identity ? open : undefined;
  const pressed = open !== undefined && open.strokes !== strokes;
  if (same && held) return { ...dialogs, open: pressed && !same.touched ? { ...same, touched: true } : same, answered };

  // A key may answer it and bring up another that looks the same, so it is a new one at the key, and once that has shown.
  // What the person types into a dialog changes its rows, so a touch carries over.
  const touched = !held && (pressed || open?.touched === true);
  const unsureUntil = now < keyShownAt(sight) ? keyShownAt(sight) : undefined;
  if (same && !pressed && same.unsureUntil === unsureUntil) return { ...dialogs, answered };
  const serial = dialogs.serials + 1;
  const next = { ...found, serial, strokes, since: same?.since ?? now, touched, unsureUntil };
  return { ...dialogs, serials: serial, open: next, answered };
}

/** When `observe` could tell more with no change on the screen. */
export function nextReview({ announced, answered, open, unheld }: Dialogs, now: number): number | undefined {
  const times = announced.flatMap(({ held, at }) => (held ? at + HOLD_WITHOUT_DIALOG : []));
  if (open?.unsureUntil) times.push(open.unsureUntil);
  if (unheld) times.push(unheld.at + HOOK_COMES_WITHIN);
  if (answered) times.push(answered.at + CLOSES_WITHIN);
  return times.filter((time) => time > now).toSorted((one, other) => one - other)[0];
}

type Found = Omit<OpenDialog, 'serial' | 'since' | 'touched' | 'strokes'>;

function heldDialog({ call, request }: Announced): Found {
  return { ...request, title: request.text, call, allowKey: undefined, identity: `call ${call}` };
}

function keyedDialog({ announced }: Dialogs, shown: ShownDialog | undefined, answered: boolean): Found | undefined {
  if (!shown) return undefined;
  const echoed = announced.filter(({ request }) => echoes(shown, request));
  // The first key may still be unread, and then a second would fall into the next dialog.
  const unsafe = answered || (shown.cut && echoed.length === 0);
  const requests = echoed.map(({ request }) => request);
  return {
    ...describeShown(shown, requests),
    call: undefined,
    allowKey: unsafe ? undefined : shown.allowKey,
    identity: `${lastCallOf(echoed)} ${rowsOf(shown)}`,
  };
}
