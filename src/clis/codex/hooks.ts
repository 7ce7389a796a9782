import { type HookEvent, readHook } from '../hooks.ts';

/** Its own status says `done` as soon as the main turn ends, so the subagents that work on are counted here. */
export function hookReader(): (payload: unknown) => HookEvent {
  const atWork = new Set<unknown>();
  let turnIsOver = false;
  return (payload) => {
    const event = readHook(payload);
    const { agent_id: subagent, transcript_path: transcript, tool_name: tool, tool_input: input } = Object(payload);
    if (subagent === undefined) {
      if (event.source === 'clear') atWork.clear();
      if (tool === 'close_agent') atWork.delete(Object(input).target);
      if (event.turn) turnIsOver = event.name === 'Stop';
      return event.name === 'Stop' ? { ...event, turn: { ...event.turn, subagents: atWork.size } } : event;
    }
    const stopped = event.name === 'SubagentStop';
    if (stopped) atWork.delete(subagent);
    else atWork.add(subagent);
    return {
      ...event,
      // What it was told to do is not the person's prompt.
      activity: event.activity?.type === 'prompt' ? undefined : event.activity,
      turn: turnIsOver && event.activity?.type !== 'tool-call' ? { subagents: atWork.size } : undefined,
      subagentTranscript: stopped ? undefined : transcript,
    };
  };
}
