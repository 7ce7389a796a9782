import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { contextReply, type HookEvent, readHook, refusalReply, textOf } from '../clis/hooks.ts';
import { DAY, SECOND } from '../common/duration.ts';
import { errorCode } from '../common/errors.ts';
import { appendJsonLine, exchangeFolder, placeFile } from '../common/exchange.ts';
import { readTextFile } from '../common/text-file.ts';
import { appendLedger, sessionFileName } from '../store/ledger.ts';
import { eventOf, type LessonEvent } from './event.ts';
import {
  forgetShown,
  guardCommand,
  type LessonMemory,
  type LessonSupply,
  newLessonMemory,
  selectLessons,
} from './injection.ts';

// This runs for every tool call in a process of its own, so it imports no library.

/** Claude Code turns a longer reply into a file path and a preview. */
const MAX_REPLY_CHARACTERS = 8000;
const MAX_STATE_BYTES = 1024 * 1024;
const KEEP_STATE = 30 * DAY;
const STALE_LOCK = 5 * SECOND;

interface HookState {
  v: 1;
  lessons: LessonMemory;
  /** Lessons that matched in a hook whose reply does not reach the model. */
  waiting: string[];
}

export type HookPayload = Record<string, unknown>;

/** The reply to one hook call of Claude Code, Codex or Gemini CLI, with the conversation's memory kept in a file. */
export function answerHook(
  root: string,
  payload: HookPayload,
  supplyFor: (events: LessonEvent[]) => LessonSupply,
  category?: string,
): object {
  const hook = readHook(payload);
  const isCall = hook.activity?.type === 'tool-call';
  const bySubagent = !hook.conversation;
  const session = hook.conversation?.id ?? (isCall && typeof payload.session_id === 'string' && payload.session_id);
  const events = eventsOf(hook, payload);
  const emptied = hook.activity?.type === 'compacted' || hook.source === 'clear' || hook.name === 'PostCompact';
  if (!session || !(events[0] || emptied)) return {};

  // Read before the lock is taken, since tools that run side by side call their hooks side by side.
  const library = supplyFor(events);
  const folder = exchangeFolder(root, 'lesson-hook');
  const file = join(folder, `${sessionFileName(session)}.json`);
  using _ = lock(`${file}.lock`);
  if (!existsSync(file)) removeOldStates(folder);
  const state = readState(file) ?? {
    v: 1,
    lessons: newLessonMemory({ root, agent: 'hook', session, ledger }),
    waiting: [],
  };
  if (emptied) {
    forgetShown(state.lessons);
    state.waiting = [];
  }
  const selection = { library, state: state.lessons, category, ledger, record(): void {} };
  const refusal = isCall && events[0] && guardCommand(selection, events[0], { automode: false, bySubagent });
  if (!bySubagent) state.waiting.push(...events.flatMap((event) => selectLessons(selection, event)));
  const text = !refusal && !bySubagent && reachesModel(hook, payload) ? takeReply(state.waiting) : '';
  placeFile(file, JSON.stringify(state));
  if (refusal) return refusalReply(hook, refusal);
  return text ? contextReply(hook, text) : {};
}

function eventsOf({ activity }: HookEvent, payload: HookPayload): LessonEvent[] {
  if (!activity || !('text' in activity)) return [];
  if (activity.type !== 'tool-result') return [eventOf(activity)];
  // The call goes with its result, so that one hook after the tool is enough.
  return [eventOf(activity), eventOf({ ...activity, type: 'tool-call', text: textOf(payload.tool_input) })];
}

/** Makes no safe copy, whose folder takes too long to find. The project's next server makes one. */
const ledger: typeof appendLedger = (root, session, entry) =>
  appendLedger(root, session, entry, (_, folder, name, row) =>
    appendJsonLine(join(exchangeFolder(root, folder), name), row),
  );

function lock(path: string): Disposable {
  for (
    const giveUpAt = Date.now() + 2 * STALE_LOCK;
    ;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5)
  ) {
    try {
      mkdirSync(path);
      return { [Symbol.dispose]: () => rmdirSync(path) };
    } catch (error) {
      if (errorCode(error) !== 'EEXIST' || Date.now() > giveUpAt) throw error;
      const takenAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (takenAt < Date.now() - STALE_LOCK) rmSync(path, { recursive: true, force: true });
    }
  }
}

/** Claude Code also takes context before a tool, where gptme's users have their hook. Only Codex sends `turn_id`. */
function reachesModel({ carriesText, name }: HookEvent, payload: HookPayload): boolean {
  return carriesText || (name === 'PreToolUse' && payload.turn_id === undefined);
}

function takeReply(waiting: string[]): string {
  let count = waiting.length;
  while (count > 1 && waiting.slice(0, count).join('\n\n').length > MAX_REPLY_CHARACTERS) count--;
  return waiting.splice(0, count).join('\n\n');
}

/** A damaged file costs no more than a repeated lesson. */
function readState(file: string): HookState | undefined {
  try {
    const state: HookState = JSON.parse(readTextFile(file, { maxBytes: MAX_STATE_BYTES, refuseLinks: true }));
    const { session, bytes, shown, arms, fired, stopped = [] } = state.lessons;
    const hasLists = [state.waiting, shown, arms, fired, stopped].every(Array.isArray);
    return state.v === 1 && hasLists && typeof session === 'string' && bytes >= 0 ? state : undefined;
  } catch {
    return undefined;
  }
}

function removeOldStates(folder: string): void {
  for (const file of readdirSync(folder).map((name) => join(folder, name))) {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats?.isFile() && stats.mtimeMs < Date.now() - KEEP_STATE) rmSync(file, { force: true });
  }
}
