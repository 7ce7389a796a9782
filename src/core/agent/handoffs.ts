import { formatDuration } from '../../common/duration.ts';
import { UsageError, UserError } from '../../common/errors.ts';
import { formatBytes } from '../../common/text.ts';
import { MAX_MESSAGE_BYTES } from '../../protocol/requests.ts';
import { drop, queue } from '../messages/outbox.ts';
import type { AgentEvent } from './events.ts';
import { isAutomode } from './state.ts';
import type { Step } from './transition.ts';

// Which of the handoffs that an agent writes its successor gets.

const MAX_ADDENDA = 8;
const REFUSAL = 'Your handoff was not accepted';

export function onHandoffFile(before: Step, event: AgentEvent & { type: 'handoffFileSeen' }): Step {
  const { signature, handoff, refusal } = event;
  const { context } = before.state;
  const step = before.set({ handoffSeen: signature });
  if (!handoff && !refusal) return step;
  const rewritten = drop(step, ({ text }) => text.startsWith(REFUSAL), 'the file was written again');
  if (!handoff) {
    const text = `${REFUSAL}: ${refusal}. If you meant to hand off, write it again, as plain text of under ${formatBytes(MAX_MESSAGE_BYTES)}.`;
    return rewritten
      .record('handoff.skipped', { reason: refusal })
      .pipe(queue, { kind: 'handoff', text, wakes: false });
  }
  const { text, archive, automode, reason } = handoff;
  const addenda = context.handoff?.addenda ?? [];
  return rewritten
    .setContext({ handoff: { text, archive, automode, addenda, writtenAt: step.world.now } })
    .record('handoff.written', { reason, automode: automode ?? isAutomode(step.state), file: archive });
}

/** `kickmux handoff TEXT`. A fresh handoff is not overwritten. */
export function offerHandoff(step: Step, text: string): Step {
  if (!text.trim()) throw new UsageError('the handoff is empty');
  if (Buffer.byteLength(text) > MAX_MESSAGE_BYTES)
    throw new UsageError(`the handoff is over the limit of ${formatBytes(MAX_MESSAGE_BYTES)}`);
  const { handoff } = step.state.context;
  const age = step.world.now - (handoff?.writtenAt ?? 0);
  if (!handoff || age >= step.state.config.handoff.fresh) {
    return step
      .perform({ type: 'writeHandoff', text, reason: 'the agent ran `kickmux handoff`' })
      .say('Handoff saved. End your turn now; kickmux restarts you.');
  }
  const reason = `an unused handoff is only ${formatDuration(age)} old`;
  const isNew = text !== handoff.text && !handoff.addenda.includes(text);
  if (isNew && handoff.addenda.length >= MAX_ADDENDA)
    throw new UserError(`Not written: ${reason} and has ${MAX_ADDENDA} addenda. End your turn now.`);
  return step
    .when(isNew, (next) => next.setContext({ handoff: { ...handoff, addenda: [...handoff.addenda, text] } }))
    .record('handoff.skipped', { reason: `${reason}; the text becomes an addendum` })
    .say(`Not written again: ${reason}. Your successor gets this text as an addendum. End your turn now.`);
}
