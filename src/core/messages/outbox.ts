import { UserError } from '../../common/errors.ts';
import { firstLine, formatBytes, plainText } from '../../common/text.ts';
import type { EventDetails } from '../../protocol/events.ts';
import { MAX_MESSAGE_BYTES } from '../../protocol/requests.ts';
import { remember } from '../agent/instructions.ts';
import { isOwnShell, refuseForOwnShell } from '../agent/own-shell.ts';
import type { Step } from '../agent/transition.ts';
import { KINDS } from './kinds.ts';
import type { Draft, Fate, Flight, Message } from './message.ts';

// An agent's messages, from acceptance until there is evidence of their arrival. They outlive launches.

const MAX_WAITING = 1000;
/** A source matters from its message being saved until its file is removed, which is far fewer messages than this. */
const REMEMBERED_SOURCES = 300;

/** Does nothing if the source is known. Refuses others' words that are empty or too large, or when too many wait. */
export function queue(step: Step, draft: Draft): Step {
  const { messages, sources } = step.state;
  if (draft.kind === 'nudge') refuseForOwnShell(step.state);
  if (draft.kind !== 'send' && isOwnShell(step.state)) return step;
  if (draft.source && sources.includes(draft.source)) return step;
  const { irreplaceable, replacesOlder } = KINDS[draft.kind];
  const text = plainText(draft.text).trim();
  const bytes = Buffer.byteLength(text);
  if (irreplaceable) checkLimits(bytes, messages.length);
  const older =
    replacesOlder && !draft.opening && !draft.continues
      ? messages.filter(({ kind, opening, flight }) => kind === draft.kind && !opening && !flight)
      : [];
  const message: Message = {
    ...draft,
    text,
    id: step.world.newId(),
    summary: firstLine(step.world.redact(draft.summary ?? text)),
    // A reminder that only rides along must not cancel one that was meant to wake the agent.
    wakes: draft.wakes || older.some(({ wakes }) => wakes),
  };
  return step
    .set({
      messages: message.opening ? [message, ...messages] : [...messages, message],
      sources: draft.source ? [...sources, draft.source].slice(-REMEMBERED_SOURCES) : sources,
    })
    .record('message.queued', { ...named(message), summary: message.summary, bytes })
    .pipe(settle, older, 'dropped', { reason: 'a newer one replaces it' })
    .when(irreplaceable && !draft.asCommand, (next) => next.perform({ type: 'matchLessons', text }));
}

/** Drops waiting messages. One that is on its way cannot be called back. */
export function drop(step: Step, which: (message: Message) => boolean | undefined, reason: string): Step {
  const chosen = step.state.messages.filter((message) => !message.flight && which(message));
  return settle(step, chosen, 'dropped', { reason });
}

/** Notes why a message cannot go now. The journal gets each new reason once. */
export function hold(step: Step, message: Message, reason: string): Step {
  const { held } = step.state.live;
  if (held[message.id] === reason) return step;
  return step
    .setLive({ held: { ...held, [message.id]: reason } })
    .record('message.held', { ...named(message), reason });
}

export function depart(step: Step, messages: readonly Message[], flight: Flight): Step {
  return amend(step, messages, { flight }).pipe(forgetHolds, messages);
}

/** For messages that are known not to have arrived. */
export function putBack(step: Step, messages: readonly Message[], reason: string, typedOnly?: boolean): Step {
  const back = amend(step, messages, { flight: undefined, ...(typedOnly && { typedOnly }) });
  return messages.reduce((next, message) => hold(next, message, reason), back);
}

export function settle(step: Step, messages: readonly Message[], fate: Fate, details: EventDetails): Step {
  if (messages.length === 0) return step;
  const gone = step
    .set({ messages: step.state.messages.filter((message) => !messages.includes(message)) })
    .pipe(forgetHolds, messages);
  const told = messages.reduce(
    (next, message) =>
      next.record(`message.${fate}`, {
        ...named(message),
        summary: message.summary,
        route: message.flight?.route,
        ...details,
      }),
    gone,
  );
  return fate === 'dropped' ? told : messages.reduce(rememberWords, told).pipe(countTurn, messages);
}

/** From here on, the person's words in the message are repeated to every new context. */
export function rememberWords(step: Step, message: Message): Step {
  const { kind, asCommand, remembered, text, afterDone } = message;
  if (kind !== 'send' || asCommand || remembered) return step;
  return remember(step, { text, afterDone }).pipe(amend, [message], { remembered: true });
}

/** Messages that were typed together start one turn. */
function countTurn(step: Step, messages: readonly Message[]): Step {
  const waking = messages.filter(({ wakes, flight }) => wakes && flight?.route !== 'hook');
  if (waking.length === 0) return step;
  const { spent } = step.state;
  const isFree = waking.every(({ kind }) => KINDS[kind].from === 'person');
  return step
    .setLive({ since: step.world.now, hurry: waking.at(-1)?.kind === 'refresh' ? 'refresh' : undefined })
    .when(!isFree, (next) => next.set({ spent: { ...spent, wakeups: spent.wakeups + 1 } }));
}

function amend(step: Step, messages: readonly Message[], change: Partial<Message>): Step {
  const isChosen = ({ id }: Message): boolean => messages.some((message) => message.id === id);
  return step.set({ messages: step.state.messages.map((each) => (isChosen(each) ? { ...each, ...change } : each)) });
}

function forgetHolds(step: Step, messages: readonly Message[]): Step {
  const held = { ...step.state.live.held };
  for (const { id } of messages) delete held[id];
  return step.setLive({ held });
}

function checkLimits(bytes: number, waiting: number): void {
  if (bytes === 0) throw new UserError('the message has no text');
  if (bytes > MAX_MESSAGE_BYTES)
    throw new UserError(`a message of ${formatBytes(bytes)} is over the limit of ${formatBytes(MAX_MESSAGE_BYTES)}`);
  if (waiting >= MAX_WAITING) throw new UserError(`${MAX_WAITING} messages are already waiting`);
}

function named({ id, kind }: Message): EventDetails {
  return { id, kind };
}
