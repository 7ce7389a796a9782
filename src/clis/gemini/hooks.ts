import { type HookEvent, readHook } from '../hooks.ts';

const SUBAGENT_TOOL = 'invoke_agent';

/** A subagent's hooks look just like the main agent's, so while one is at work no reply can be aimed. */
export function hookReader(): (payload: unknown) => HookEvent {
  let atWork = 0;
  return (payload) => {
    const event = readHook(payload);
    const { activity } = event;
    // A call that was refused or cancelled has no result, and ends with its turn.
    if (activity?.type === 'prompt' || activity?.type === 'reply') atWork = 0;
    if (!activity || !('tool' in activity)) return event;
    if (activity.tool !== SUBAGENT_TOOL) return atWork > 0 ? { ...event, turn: undefined, carriesText: false } : event;
    atWork = Math.max(0, atWork + (activity.type === 'tool-call' ? 1 : -1));
    return event;
  };
}
