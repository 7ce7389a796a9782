import type { Instruction } from './state.ts';
import type { Step } from './transition.ts';

/** More than this would fill a new context before it began. */
const MAX_CHARACTERS = 300_000;
const MAX_INSTRUCTIONS = 1000;

/** Adds to what the person has said. The first thing that they say is the task, unless there is one. */
export function remember(step: Step, said: Instruction): Step {
  const { instructions } = step.state;
  const all = [...instructions, { ...said, isTask: said.isTask ?? instructions.length === 0 }];
  let next = step;
  while (all.length > MAX_INSTRUCTIONS || all.reduce((sum, { text }) => sum + text.length, 0) > MAX_CHARACTERS) {
    // What is longest is most likely a pasted log or diff, and least likely a standing order.
    const candidates = all.slice(0, -1).filter(({ isTask }) => !isTask);
    if (candidates.length === 0) break;
    const longest = candidates.reduce((one, other) => (other.text.length > one.text.length ? other : one));
    all.splice(all.indexOf(longest), 1);
    next = next.record('agent.forgot', {
      reason: 'your messages no longer all fit in a new context, so the longest is not repeated',
      text: longest.text,
    });
  }
  return next.set({ instructions: all });
}

/** What else the person has said still stands. */
export function replaceTask(step: Step, text: string | undefined): Step {
  const rest = step.state.instructions.filter(({ isTask }) => !isTask);
  return step.set({ instructions: rest }).when(text !== undefined, remember, { text: text ?? '', isTask: true });
}
