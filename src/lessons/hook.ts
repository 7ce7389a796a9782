import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import lockfile from 'proper-lockfile';
import * as z from 'zod';
import { type HookEvent, readHook, textOf } from '../clis/hooks.ts';
import { DAY } from '../common/duration.ts';
import { exchangeFolder, placeFile } from '../common/exchange.ts';
import { readTextFile } from '../common/text-file.ts';
import { sessionFileName } from '../store/ledger.ts';
import { forgetShown, type LessonSession, newLessonSession, selectLessons } from './injection.ts';
import { LessonLibrary } from './library.ts';
import type { LessonEvent } from './matcher.ts';
import type { Workspace } from './workspace.ts';

/** Claude Code turns a longer reply into a file path and a preview. */
const MAX_REPLY_CHARACTERS = 8000;
const MAX_STATE_BYTES = 1024 * 1024;
const KEEP_STATE = 30 * DAY;

const texts = z.array(z.string());
const stateSchema = z.object({
  v: z.literal(1),
  lessons: z.object({
    session: z.string(),
    shown: texts,
    bytes: z.number(),
    arms: z.array(z.tuple([z.string(), z.enum(['shown', 'withheld'])])),
    fired: texts,
  }) satisfies z.ZodType<LessonSession>,
  /** Lessons that matched in a hook whose reply does not reach the model. */
  waiting: texts,
});
type HookState = z.output<typeof stateSchema>;

export type HookPayload = Record<string, unknown>;

/** The reply to one hook call of Claude Code, Codex or Gemini CLI, with the session's memory kept in a file. */
export async function answerHook(
  { root, config }: Workspace,
  payload: HookPayload,
  category?: string,
): Promise<object> {
  const hook = readHook(payload);
  const session = hook.conversation?.id;
  const event = eventOf(hook, payload);
  const emptied = hook.activity?.type === 'compacted' || hook.source === 'clear' || hook.name === 'PostCompact';
  if (!session || !(event || emptied)) return {};

  const library = new LessonLibrary({ root, config });
  // Read before the lock is taken, since tools that run side by side call their hooks side by side.
  if (event) library.current();
  const folder = exchangeFolder(root, 'lesson-hook');
  const file = join(folder, `${sessionFileName(session)}.json`);
  const release = await lockfile.lock(file, {
    realpath: false,
    stale: 5000,
    retries: { retries: 200, minTimeout: 10, maxTimeout: 40 },
  });
  try {
    if (!existsSync(file)) removeOldStates(folder);
    const state = readState(file) ?? { v: 1, lessons: newLessonSession({ root, agent: 'hook', session }), waiting: [] };
    if (emptied) {
      forgetShown(state.lessons);
      state.waiting = [];
    }
    if (event) state.waiting.push(...selectLessons({ library, state: state.lessons, category, record() {} }, event));
    const additionalContext = reachesModel(hook, payload) ? takeReply(state.waiting) : '';
    placeFile(file, JSON.stringify(state));
    return additionalContext ? { hookSpecificOutput: { hookEventName: hook.name, additionalContext } } : {};
  } finally {
    await release();
  }
}

function eventOf({ activity }: HookEvent, payload: HookPayload): LessonEvent | undefined {
  // The call goes with its result, so that one hook after the tool is enough.
  if (activity?.type === 'tool-result')
    return { tool: activity.tool, text: `${textOf(payload.tool_input)}\n${activity.text}` };
  return activity && 'text' in activity ? activity : undefined;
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
    return stateSchema.parse(JSON.parse(readTextFile(file, { maxBytes: MAX_STATE_BYTES, refuseLinks: true })));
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
