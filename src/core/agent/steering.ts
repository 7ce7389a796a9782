import { UsageError, UserError } from '../../common/errors.ts';
import type { Draft } from '../messages/message.ts';
import { queue, rememberWords } from '../messages/outbox.ts';
import { automodeSwitched, improveMessage, takesInstructions } from '../messages/prompts.ts';
import { kickText } from '../rules/kick.ts';
import { handOver, revive } from './contexts.ts';
import type { AgentEvent, Forced } from './events.ts';
import { replaceTask } from './instructions.ts';
import { queueRefresh, reopen, setMark, stepIn, withdrawTimers } from './marks.ts';
import { refuseForOwnShell } from './own-shell.ts';
import { type AgentSpec, exitOf, isAutomode, type Workplace } from './state.ts';
import type { Step } from './transition.ts';

// What the person, a peer or the agent itself asks for with a command. A refusal is thrown, and changes nothing.

/** Queues a person's or a peer's message. */
export function accept(step: Step, draft: Draft): Step {
  if (step.state.lifecycle.phase === 'retired') throw hasExited(step);
  return queue(step, draft);
}

export function onPersonTyped(step: Step, enter: boolean): Step {
  if (exitOf(step.state)) return step;
  // Where hooks report prompts, Enter may only have answered a dialog, and the prompt itself reopens the work.
  const reopens = step.state.live.lastToolCallAt === undefined;
  const { now } = step.world;
  // A prompt of theirs is about to start a turn, which no kick should race.
  const rested = enter && step.state.live.observation.state === 'idle' ? { since: now } : {};
  return step.setLive({ personTypedAt: now, ...rested }).when(enter, stepIn, { reopens });
}

export function onPersonSent(step: Step, { text, asCommand, asTask }: AgentEvent & { type: 'personSent' }): Step {
  const afterDone = step.state.mark?.kind === 'done' || undefined;
  const replaces = asTask && step.state.instructions.length > 0 && takesInstructions(step.state);
  // What they said before a new task must stand before it, even if it has yet to arrive.
  return (asTask ? step.state.messages.reduce(rememberWords, step) : step)
    .pipe(accept, {
      kind: 'send',
      text: replaces ? `This replaces your task:\n\n${text}` : text,
      summary: text,
      wakes: true,
      asCommand,
      afterDone,
      remembered: asTask,
    })
    .when(asTask, giveTask, text)
    .pipe(stepIn, { reopens: !asCommand });
}

/** Kicks stop until the person has answered. */
export function askPerson(step: Step, question: string): Step {
  if (!question.trim()) throw new UsageError('the question is empty');
  return step
    .pipe(setMark, { kind: 'blocked', reason: question.trim(), at: step.world.now }, undefined)
    .say('The person has been called. End your turn; their answer comes as a message.');
}

export function onPersonAnswered(step: Step, text: string): Step {
  const { mark, name } = step.state;
  if (mark?.kind !== 'blocked') throw new UserError(`${name} has no open question`);
  return onPersonSent(step, { type: 'personSent', text: `You asked: ${mark.reason}\n\nMy answer: ${text}` });
}

export function askTab(step: Step): Step {
  const { spent } = step.state;
  return step.set({ spent: { ...spent, asks: spent.asks + 1 } });
}

export function switchAutomode(before: Step, on: boolean): Step {
  if (on) refuseForOwnShell(before.state);
  const step = before
    .set({ automode: { ...before.state.automode, switched: on } })
    .pipe(stepIn, { reopens: on })
    .record('agent.automode', { on, reason: 'switched by the person' })
    .when(!on, withdrawTimers, 'automode is off');
  if (on === isAutomode(before.state)) return step;
  return queue(step, { kind: 'prompt', text: automodeSwitched(step), wakes: false });
}

export function reconfigure(before: Step, spec: AgentSpec, place: Workplace): Step {
  const { config } = before.state;
  const { prompt, automode, done } = spec.config;
  const step = before
    .set({ ...spec, ...place, ...(automode !== config.automode && { automode: {} }) })
    .when(prompt !== config.prompt, giveTask, prompt)
    .when(done.protect.join('\0') !== config.done.protect.join('\0'), protectAnew);
  return step.when(!isAutomode(step.state), withdrawTimers, 'automode is off');
}

export function force(before: Step, what: Forced, byPerson: boolean): Step {
  const { name, config } = before.state;
  if (!byPerson || !what.startsWith('restart')) refuseForOwnShell(before.state);
  if (what === 'restart' || what === 'restartNow') return restart(before, what === 'restartNow', byPerson);
  if (exitOf(before.state)) throw hasExited(before);
  if (what !== 'kick' && config.skills.length === 0)
    throw new UserError(`${name} has no skills to ${what}; list some under skills: in its config`);
  const step = before.when(byPerson && what === 'kick', stepIn, { reopens: true });
  const how = { wakes: true, forced: byPerson };
  const queued =
    what === 'refresh'
      ? queueRefresh(step, { afterCompaction: false, ...how })
      : queue(step, { kind: what, text: what === 'kick' ? kickText(config) : improveMessage(step), ...how });
  const first = queued.state.messages.find((message) => !before.state.messages.includes(message));
  return queued.say(`${what} ${first?.id} queued for ${name}`);
}

function restart(before: Step, atOnce: boolean, byPerson: boolean): Step {
  const { name, mark, messages, wasEverReady, lifecycle } = before.state;
  const reason = 'a restart was asked for';
  if (mark && !byPerson) throw new UserError(`${name} is ${mark.kind}, and only the person can restart it`);
  const step = before
    .when(byPerson, reopen, 'the person stepped in')
    .when(byPerson, stepIn, { reopens: true })
    .say(`${name} is restarting`);
  if (lifecycle.phase === 'handingOver') return step;
  // A context that has not had its opening yet has nothing to hand over.
  if (messages.some(({ opening, wakes }) => opening && wakes)) return revive(step, reason);
  if (atOnce || exitOf(step.state) || !wasEverReady || !takesInstructions(step.state)) return handOver(step, reason);
  return step.setContext({ restartAsked: true }).say(`${name} restarts once it has written its handoff`);
}

function giveTask(step: Step, text: string | undefined): Step {
  return replaceTask(step, text).pipe(protectAnew);
}

/** The protected files count as they are now. */
function protectAnew(step: Step): Step {
  return step.set({ protectedFiles: undefined }).perform({ type: 'readProtected' });
}

function hasExited({ state: { name } }: Step): UserError {
  return new UserError(`${name} has exited; start it again with \`kickmux restart ${name}\``);
}
