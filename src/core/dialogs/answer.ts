import { firstLine } from '../../common/text.ts';
import type { Answer } from '../../protocol/inbox.ts';
import type { Ruling } from './dialog.ts';
import { type Dialogs, keyShownAt, type OpenDialog, type Sight } from './watch.ts';

/** The one key that declines in every CLI. It also ends the turn. */
const ESCAPE = '\x1b';
/** CLIs drop a key that comes right after their dialog. */
const TAKES_KEYS_AFTER = 400;

/** The person's answer, or `declineAfter`'s. */
export type DialogAnswer = Answer | { type: 'decline' };

export type Move =
  /** What the answer was meant for is no longer there. */
  | { do: 'nothing' }
  /** The keyboard may have answered first. */
  | { do: 'wait' }
  | { do: 'rule'; call: number; ruling: Ruling }
  | { do: 'press'; key: string };

export function answersFor({ kind, call, allowKey }: OpenDialog): Answer['type'][] {
  const allowable = kind !== 'question' && (call !== undefined || allowKey !== undefined);
  return allowable ? ['allow', 'deny', 'reply'] : ['deny', 'reply'];
}

/** What carries out an answer that was given to the dialog `serial`. `dialogs` must have observed `sight`. */
export function moveFor({ open }: Dialogs, sight: Sight, serial: number, answer: DialogAnswer, now: number): Move {
  if (open?.serial !== serial) return { do: 'nothing' };
  if (answer.type === 'decline' ? open.touched : !answersFor(open).includes(answer.type)) return { do: 'nothing' };
  const { call, allowKey } = open;
  if (call !== undefined) {
    if (open.touched && now < keyShownAt(sight)) return { do: 'wait' };
    const direct = answer.type === 'allow' || (answer.type === 'reply' && open.kind === 'question');
    return { do: 'rule', call, ruling: direct ? answer : { type: 'deny', message: wordsFor(open, answer) } };
  }
  if (now < Math.max(keyShownAt(sight), open.since + TAKES_KEYS_AFTER)) return { do: 'wait' };
  if (answer.type !== 'allow') return { do: 'press', key: ESCAPE };
  return allowKey ? { do: 'press', key: allowKey } : { do: 'nothing' };
}

/** What the agent is told. It names the request, because some CLIs drop a declined call from the conversation. */
export function wordsFor({ kind, title }: OpenDialog, answer: Exclude<DialogAnswer, { type: 'allow' }>): string {
  const request = `your ${kind === 'permission' ? 'request' : kind} (${firstLine(title, 200)})`;
  if (answer.type === 'decline') {
    return `Nobody is there to answer, so kickmux declined ${request}. Do not ask for it again. Find another way within the permissions that you have, or go on with other work. If only the person can decide and nothing else is left, run \`kickmux blocked "QUESTION"\`.`;
  }
  if (answer.type === 'reply' && kind === 'question') return `The person answers ${request}: ${answer.text}`;
  const reason = answer.type === 'reply' ? answer.text : answer.reason;
  return `The person denied ${request}${reason ? `, and says: ${reason}` : '. Go on without it.'}`;
}
