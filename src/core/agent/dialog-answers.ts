import { queue } from '../messages/outbox.ts';
import type { AgentEvent } from './events.ts';
import { remember } from './instructions.ts';
import { stepIn } from './marks.ts';
import type { Step } from './transition.ts';

/** An answer is the person stepping in. Their words outlive the context, and a bare denial does not. */
export function onDialogAnswered(step: Step, { message, instruction }: AgentEvent & { type: 'dialogAnswered' }): Step {
  return step
    .when(instruction, remember, { text: instruction ?? '', isTask: false })
    .when(message, queue, { kind: 'send', text: message ?? '', wakes: true, remembered: true })
    .pipe(stepIn, { reopens: false });
}
