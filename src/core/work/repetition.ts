import { SECOND } from '../../common/duration.ts';
import { firstLine } from '../../common/text.ts';
import { quickHash } from '../hash.ts';

// Finds the same tool call, with the same result, coming round again within one turn.

const WINDOW = 20;
/** A call that takes this long may be a way of waiting. */
const SLOW_CALL = 2 * SECOND;
const WAITING_COMMAND = /(^|[\s;&|(])(sleep|wait|watch)\s|--(wait|watch)\b|\btail\s+-\w*f/m;
const WAITING_TOOL = /wait|sleep|poll|monitor|output|stdin|^read_(bash|shell|agent)/i;

interface OpenCall {
  readonly tool: string;
  readonly input: number;
  readonly summary: string;
  readonly waits: boolean;
  readonly at: number;
}

/** The calls since the agent last tried or saw anything new. */
export interface Repetition {
  readonly since: number;
  /** How often the most frequent of them has come, and what it is. */
  readonly times: number;
  readonly summary: string;
  /** Most of them took a while. */
  readonly slow: boolean;
}

export interface CallLog {
  readonly open: readonly OpenCall[];
  /** A hash of each of the latest calls with its result. */
  readonly recent: readonly number[];
  readonly streak?: {
    readonly since: number;
    readonly counts: Readonly<Record<number, number>>;
    readonly slowLead: number;
  };
  readonly repetition?: Repetition;
}

export const NO_CALLS: CallLog = { open: [], recent: [] };

interface ToolText {
  tool: string;
  text: string;
}

export function logCall(log: CallLog, { tool, text }: ToolText, now: number): CallLog {
  const waits = WAITING_TOOL.test(tool) || WAITING_COMMAND.test(text.slice(0, 2000));
  const call: OpenCall = { tool, input: quickHash(text), summary: firstLine(text, 2000) || tool, waits, at: now };
  return { ...log, open: [...log.open, call].slice(-WINDOW) };
}

export function logResult(log: CallLog, { tool, text }: ToolText, now: number): CallLog {
  // The latest, because a call that was refused gets no result and stays behind.
  const call = log.open.findLast((each) => each.tool === tool);
  const open = log.open.filter((each) => each !== call);
  if (!call) return log;
  const signature = quickHash(`${tool} ${call.input} ${quickHash(text)}`);
  const recent = [...log.recent, signature].slice(-WINDOW);
  if (call.waits || !log.recent.includes(signature)) return { open, recent };

  const { since = now, counts = {}, slowLead = 0 } = log.streak ?? {};
  const times = (counts[signature] ?? 1) + 1;
  const streak = {
    since,
    counts: { ...counts, [signature]: times },
    slowLead: slowLead + (now - call.at >= SLOW_CALL ? 1 : -1),
  };
  const leader = log.repetition && log.repetition.times >= times ? log.repetition : { times, summary: call.summary };
  return { open, recent, streak, repetition: { ...leader, since, slow: streak.slowLead >= 0 } };
}
