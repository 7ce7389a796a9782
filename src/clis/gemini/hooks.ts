import type { Conversation } from '../activity.ts';
import { type HookEvent, readHook } from '../hooks.ts';

const SUBAGENT_TOOL = 'invoke_agent';

/** A subagent's hooks look just like the main agent's, so while one is at work no reply can be aimed. */
export function hookReader(): (payload: unknown) => HookEvent {
  let atWork = 0;
  let started: Conversation | undefined;
  return (payload) => {
    const event = readHook(payload);
    const { activity, conversation, source } = event;
    // When it falls back to another model it takes a new id, but goes on in the same transcript.
    if (source === undefined && conversation?.transcript && conversation.transcript === started?.transcript)
      conversation.id = started.id;
    if (conversation && (source === 'clear' || source === 'resume' || !started)) started = { ...conversation };
    // A call that was refused or cancelled has no result, and ends with its turn.
    if (activity?.type === 'prompt' || activity?.type === 'reply') atWork = 0;
    if (!activity || !('tool' in activity)) return event;
    if (activity.tool !== SUBAGENT_TOOL) return atWork > 0 ? { ...event, turn: undefined, carriesText: false } : event;
    atWork = Math.max(0, atWork + (activity.type === 'tool-call' ? 1 : -1));
    return event;
  };
}
