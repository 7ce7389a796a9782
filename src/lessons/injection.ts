import { errorMessage } from '../common/errors.ts';
import type { EventDetails, Recorder } from '../protocol/events.ts';
import { appendLedger } from '../store/ledger.ts';
import { CAPS, eventAllowance, type Fitted, fit } from './caps.ts';
import type { LessonEvent } from './event.ts';
import { type Lesson, titleOf } from './lesson.ts';
import type { Match, Matcher } from './matcher.ts';
import { quotesGuidance, stopMessage } from './message.ts';

/** Of a longer text, this much of the start and of the end is matched. Errors gather at the ends. */
const MATCHED_END = 64 * 1024;
/** Bounds the saved state. Triggers past this many still fire, and only go uncounted. */
const MAX_REMEMBERED_TRIGGERS = 2000;

/** What one context of an agent remembers of lessons. Plain JSON. The ledger calls a context a session. */
export interface LessonMemory {
  session: string;
  /** The lessons in the present context, and their size. */
  shown: string[];
  bytes: number;
  /** For each lesson that came up in this session, whether it is shown or withheld. A compaction keeps this. */
  arms: [lesson: string, arm: 'shown' | 'withheld'][];
  /** The triggers that the ledger already has for this session, as short hashes. */
  fired: string[];
  /** The triggers whose `guard: once` has stopped a command in the present context, as short hashes. */
  stopped?: string[];
}

/** Where lessons are taken from: a server's library, or the index of `lesson hook`. */
export interface LessonSupply {
  root: string;
  holdout: number;
  current(): { matcher: Matcher; catalog: { companionOf(lesson: Lesson): { path: string } | undefined } };
  report(reason: string): void;
}

export interface Selection {
  library: LessonSupply;
  state: LessonMemory;
  category?: string;
  record: Recorder;
  /** Default: `appendLedger`. */
  ledger?: typeof appendLedger;
}

export function newLessonMemory(options: {
  root: string;
  agent: string;
  session: string;
  /** The session that handed off to this one. */
  previous?: string;
  ledger?: typeof appendLedger;
}): LessonMemory {
  const { root, agent, session, previous, ledger = appendLedger } = options;
  ledger(root, session, { type: 'session', agent, previous });
  return { session, shown: [], bytes: 0, arms: [], fired: [] };
}

/** After a compaction the lessons are gone from the context, so each may go again. */
export function forgetShown(state: LessonMemory): void {
  state.shown = [];
  state.bytes = 0;
  state.stopped = [];
}

/** The texts to deliver for one event, best first. It never throws. */
export function selectLessons(selection: Selection, event: LessonEvent): string[] {
  const { library, state, category } = selection;
  const texts: string[] = [];
  try {
    const { catalog, matcher } = library.current();
    const matches = matchEvent(matcher, event, category);
    countTriggers(selection, matches);
    const allowance = eventAllowance(event);
    const settled = new Set([...state.shown, ...state.arms.flatMap(([id, arm]) => (arm === 'withheld' ? id : []))]);
    for (const match of matches.filter(({ lesson }) => !settled.has(lesson.id))) {
      if (texts.length === allowance.lessons || state.shown.length >= CAPS.contextLessons) break;
      const message = fit(match.lesson, catalog.companionOf(match.lesson)?.path, allowance, state.bytes);
      if (!message) break;
      // The draw comes last, so that both arms hold only sessions in which the lesson was about to go.
      if (!admit(selection, match, message, library.holdout)) continue;
      allowance.bytes -= message.bytes;
      texts.push(message.text);
    }
  } catch (error) {
    library.report(`matching failed: ${errorMessage(error)}`);
  }
  return texts;
}

/** What an agent's event triggers, before any cap. */
export function matchEvent(matcher: Matcher, event: LessonEvent, category?: string): Match[] {
  const text = bothEnds(event.text);
  const matches = matcher.match({ ...event, text }, category);
  return matches.length > 0 && event.tool && quotesGuidance(text) ? [] : matches;
}

/**
 * Why a command must not run now, if a guard stops it. Neither the holdout nor a context's caps spare a command, and a
 * lesson that was shown before stops it all the same. It never throws.
 */
export function guardCommand(
  selection: Selection,
  event: LessonEvent,
  { automode, bySubagent }: { automode: boolean; bySubagent: boolean },
): string | undefined {
  const { library, state, category, record } = selection;
  try {
    const { catalog, matcher } = library.current();
    const keysOf = ({ lesson, matched }: Match): string[] =>
      matched.map((trigger) => shortHash(`${lesson.id} ${trigger} ${bySubagent}`));
    const stopping = matcher
      .guards(event, category)
      .filter(({ lesson }) => automode || lesson.source.kind !== 'shipped')
      .filter((match) => match.lesson.guard === 'always' || keysOf(match).some((key) => !state.stopped?.includes(key)));
    if (stopping.length === 0) return undefined;
    state.stopped = [...new Set([...(state.stopped ?? []), ...stopping.flatMap(keysOf)])];
    countTriggers(selection, stopping);
    const allowance = eventAllowance(event);
    const texts = stopping.flatMap((match) => {
      record('lesson.guarded', detailsOf(match, state));
      const message = fit(match.lesson, catalog.companionOf(match.lesson)?.path, allowance, 0);
      if (!message) return [];
      allowance.bytes -= message.bytes;
      if (!bySubagent && !state.shown.includes(match.lesson.id)) admit(selection, match, message, 0);
      return message.text;
    });
    return stopMessage(
      texts,
      stopping.every(({ lesson }) => lesson.guard === 'once'),
    );
  } catch (error) {
    library.report(`guarding failed: ${errorMessage(error)}`);
    return undefined;
  }
}

function detailsOf({ lesson, matched }: Match, { session }: LessonMemory): EventDetails {
  return { lesson: lesson.name, title: titleOf(lesson), path: lesson.path, matched, session };
}

/** Draws for the holdout if this session has not yet, and records the result. False if the lesson is withheld. */
function admit(
  { library, state, record, ledger = appendLedger }: Selection,
  match: Match,
  { bytes, brief }: Fitted,
  holdout: number,
): boolean {
  const { root } = library;
  const { lesson } = match;
  const isNew = !state.arms.some(([id]) => id === lesson.id);
  const withheld = isNew && holdout > 0 && draw(state.session, lesson.id) < holdout;
  if (isNew) state.arms.push([lesson.id, withheld ? 'withheld' : 'shown']);
  const details = detailsOf(match, state);
  if (withheld) {
    ledger(root, state.session, { type: 'withheld', lesson: lesson.id, holdout });
    record('lesson.withheld', details);
    return false;
  }
  state.shown.push(lesson.id);
  state.bytes += bytes;
  ledger(root, state.session, { type: 'shown', lesson: lesson.id, holdout, bytes });
  record('lesson.matched', { ...details, bytes, brief });
  return true;
}

/** Tells the ledger of each trigger's first match in the session, shown or not, for `lesson stats`. */
function countTriggers({ library, state, ledger = appendLedger }: Selection, matches: Match[]): void {
  if (matches.length === 0) return;
  const known = new Set(state.fired);
  const triggers: [string, string][] = [];
  for (const { lesson, matched } of matches) {
    for (const trigger of matched) {
      if (state.fired.length >= MAX_REMEMBERED_TRIGGERS) break;
      const key = shortHash(`${lesson.id} ${trigger}`);
      if (known.has(key)) continue;
      state.fired.push(key);
      triggers.push([lesson.id, trigger]);
    }
  }
  if (triggers.length > 0) ledger(library.root, state.session, { type: 'matched', triggers });
}

/** Uniform in [0, 1). A hash, so that a crash before the state is saved cannot change the draw. */
function draw(session: string, lesson: string): number {
  // Loaded only for a holdout, because it takes a fifth of the time that `lesson hook` has.
  const { hash } = process.getBuiltinModule('node:crypto');
  return hash('sha256', `${session}\0${lesson}`, 'buffer').readUInt32BE() / 2 ** 32;
}

/** FNV-1a. */
function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(36);
}

function bothEnds(text: string): string {
  return text.length > 2 * MATCHED_END ? `${text.slice(0, MATCHED_END)}\n…\n${text.slice(-MATCHED_END)}` : text;
}
