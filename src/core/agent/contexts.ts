import { KINDS } from '../messages/kinds.ts';
import { queue, rememberWords, settle } from '../messages/outbox.ts';
import { interruptedTurn, opening, successorOpening, takesInstructions, taskSection } from '../messages/prompts.ts';
import { forget } from '../rules/supervise.ts';
import type { AgentEvent } from './events.ts';
import { beginHandOver, launch, launched, stop } from './lifecycle.ts';
import { setMark } from './marks.ts';
import { isAutomode } from './state.ts';
import type { Step } from './transition.ts';

// How contexts begin and end, and what each is told at its start.

const OPENING = 'skills and commands for a new context';

/** The first context: the skills, the commands and the task. */
export function begin(step: Step, earlierHandoff: boolean): Step {
  const remark =
    earlierHandoff &&
    takesInstructions(step.state) &&
    `An earlier run left a handoff in ${step.world.handoffFile}. Read it if it concerns this task.`;
  return step.pipe(openContext, undefined).pipe(queueOpening, remark).pipe(launch, 'a new agent');
}

/** The person emptied the context from inside the CLI, and goes on from there. */
export function beginAfterClear(step: Step): Step {
  const next = replaceContext(step, 'closed', 'the context was cleared');
  const text = opening(next, isAutomode(next.state) && taskSection(next.state));
  return queue(next, { kind: 'prompt', text, wakes: false, opening: true, summary: OPENING });
}

/** Ends the context, so that its successor can start on the handoff. With `stop`, the successor waits for the person. */
export function handOver(step: Step, reason: string, stop?: string): Step {
  if (takesInstructions(step.state)) return beginHandOver(step, reason, stop);
  return step.pipe(replaceContext, 'closed', reason).pipe(queueOpening, false).pipe(launch, reason);
}

export function finishHandOver(step: Step, { lastSteps, ended }: AgentEvent & { type: 'handoffGathered' }): Step {
  const { lifecycle, context } = step.state;
  if (lifecycle.phase !== 'handingOver' || !context.handoff) return step;
  const { reason, stop: why } = lifecycle;
  const { text, archive, automode = isAutomode(step.state) } = context.handoff;
  const cutShort = context.inTurn && lastSteps ? [`The turn was cut short. Its last steps:\n\n${lastSteps}`] : [];
  const addenda = [...context.handoff.addenda, ...cutShort];
  const emptied = step
    .when(why, setMark, { kind: 'stalled', reason: why ?? '' }, 'budget')
    .set({ automode: { ...step.state.automode, flagged: automode } })
    .pipe(replaceContext, why ? undefined : 'handoff', 'the context ended')
    .setContext({ inherited: archive })
    .perform({ type: 'fileHandoff', archive, parts: [text, ...addenda], remove: !why });
  const opened = queue(emptied, {
    kind: 'handoff',
    text: successorOpening(emptied, { file: archive, text, addenda, ended }),
    wakes: true,
    opening: true,
    summary: 'skills, task and handoff for a new context',
  }).perform({ type: 'matchLessons', text: `${taskSection(emptied.state) ?? ''}\n${text}` });
  return why
    ? stop(opened, `stopped, ${why}`).when(why.startsWith('out of budget'), (next) =>
        next.record('budget.spent', { reason: why, file: archive }),
      )
    : launch(opened, `handoff: ${reason}`).record('handoff.resumed', {
        reason,
        automode: isAutomode(opened.state),
        file: archive,
      });
}

/** Brings back an agent whose process died: in its own conversation if the CLI still has it, else from the start. */
export function revive(step: Step, reason: string): Step {
  return launch(step, `revived: ${reason}`, reason);
}

/** Goes on from where an earlier supervisor stopped. `lost` says why its process is gone, if it is. */
export function beginAfterRestore(step: Step, lost: string | undefined): Step {
  const { lifecycle } = step.state;
  if (lifecycle.phase === 'handingOver') return beginHandOver(step, lifecycle.reason, lifecycle.stop);
  return step.when(lost && !('exit' in lifecycle), revive, lost ?? '');
}

export function onLaunched(step: Step, event: AgentEvent & { type: 'launched' }): Step {
  const { lifecycle, config, cwd, usage, environmentDigest } = step.state;
  if (lifecycle.phase !== 'starting') return step;
  const next = launched(step)
    .set({ environmentDigest: event.environmentDigest ?? environmentDigest })
    .when(lifecycle.revival, afterRevival, lifecycle.revival ?? '', event);
  return next.record('agent.started', {
    state: 'starting',
    reason: lifecycle.reason,
    pid: event.pid,
    program: config.command[0]?.split('/').at(-1),
    cwd,
    session: next.state.context.id,
    automode: isAutomode(next.state),
    cost: usage.cost,
    tokens: usage.tokens,
    mark: next.state.mark?.kind,
  });
}

function afterRevival(before: Step, reason: string, { resumed, inherited }: AgentEvent & { type: 'launched' }): Step {
  const step = before.record('agent.revived', { reason, resumed });
  const { messages, context, mark } = step.state;
  if (messages.some((message) => message.opening)) return step;
  if (resumed) {
    const isOwed = context.inTurn && !mark && !messages.some(({ kind }) => kind === 'resume');
    return step.when(isOwed, queue, { kind: 'resume', text: interruptedTurn(reason), wakes: true });
  }
  const emptied = replaceContext(step, 'handoff', 'the conversation was lost').setContext({
    inherited: context.inherited,
    handoff: context.handoff,
  });
  const lost = `You were restarted because ${reason}, and your conversation was lost. Look at the work tree to see what is done already.`;
  const remark = takesInstructions(step.state) && (inherited ? `# Your last handoff\n\n${inherited}\n\n${lost}` : lost);
  // Work that has come to rest is not begun again, but whatever wakes the agent next brings its instructions.
  const goesOn = !mark && (context.inTurn || isAutomode(step.state));
  return emptied.when(goesOn || remark, queueOpening, remark, goesOn);
}

function queueOpening(step: Step, remark: string | false, mayWake: boolean = true): Step {
  const { state } = step;
  const task = taskSection(state);
  const automode = isAutomode(state);
  // With no task and no skills there is nothing to act on, so it rides with the person's first prompt.
  const wakes = mayWake && (task !== undefined || automode || state.config.skills.length > 0);
  const text = opening(step, task ?? (wakes && !automode && 'There is no task yet. Wait for instructions.'), remark);
  const summary = state.instructions.find(({ isTask }) => isTask)?.text ?? OPENING;
  return step
    .when(text, queue, { kind: 'prompt', text, wakes, opening: true, summary })
    .when(task, (next) => next.perform({ type: 'matchLessons', text: task ?? '' }));
}

function openContext(step: Step, previous: string | undefined): Step {
  const id = `${step.state.name}-${step.world.newId()}`;
  return step
    .set({ context: { id, startedAt: step.world.now, inTurn: false, compactions: 0, restartAsked: false } })
    .perform({ type: 'openLessons', context: id, previous });
}

/** Messages from people, scripts and tabs cross over. Those that were meant for the old context do not. */
function replaceContext(step: Step, end: 'handoff' | 'closed' | undefined, reason: string): Step {
  const { context, rules, messages } = step.state;
  // Even one that is on its way must go: a request for a handoff would otherwise be sent again, to the successor.
  const stale = messages.filter(({ kind }) => !KINDS[kind].irreplaceable);
  const emptied = step
    .when(end, (next) => next.perform({ type: 'recordContextEnd', context: context.id, end: end ?? 'closed' }))
    .pipe(openContext, end === 'closed' ? undefined : context.id)
    .set({ rules: forget(rules, 'context') })
    .setLive({ contextUsed: undefined })
    .pipe(settle, stale, 'dropped', { reason });
  // The person's words that are on their way may prove to have reached only the old context.
  return messages.filter(({ flight }) => flight).reduce(rememberWords, emptied);
}
