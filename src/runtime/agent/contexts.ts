import { randomId } from '../../common/ids.ts';
import { firstLine } from '../../common/text.ts';
import { forget } from '../../core/rules/supervise.ts';
import { newLessonSession } from '../../lessons/injection.ts';
import { runningCommands } from '../../platform/process-tree.ts';
import { recordOutcome } from '../../store/ledger.ts';
import type { Services } from '../services.ts';
import { setMark } from './actions.ts';
import { offerLessons } from './activity.ts';
import type { Agent } from './agent.ts';
import { assembleHandoff, lastSteps, readInherited } from './assembled-handoff.ts';
import { automodeFlag } from './handoff-file.ts';
import { relaunch, retire } from './process.ts';
import { interruptedTurn, opening, successorOpening, takesInstructions, taskSection } from './prompts.ts';
import { Recollection } from './recollection.ts';
import type { Context } from './saved.ts';

// How contexts begin and end. Each change is one write of the agent's state, so a crash leaves it before or after.

const OPENING = 'skills and commands for a new context';

export function newContext({ root, clock }: Services, agent: string, previous?: string): Context {
  const id = `${agent}-${randomId()}`;
  const lessons = newLessonSession({ root, agent, session: id, previous });
  return { id, startedAt: clock.now(), lessons, inTurn: false, compactions: 0, restartAsked: false };
}

/** The first context: the skills, the commands and the task. */
export function begin(agent: Agent): Promise<string | undefined> {
  agent.recollection.isComplete = true;
  const earlier = agent.handoffFile.setAsideEarlier() && takesInstructions(agent);
  queueOpening(
    agent,
    earlier && `An earlier run left a handoff in ${agent.handoffFile.path}. Read it if it concerns this task.`,
  );
  return relaunch(agent, 'a new agent');
}

function queueOpening(agent: Agent, remark: string | false): void {
  const { task, config } = agent.saved;
  // With no task and no skills there is nothing to act on, so it rides with the person's first prompt.
  const wakes = task !== undefined || agent.automode || config.skills.length > 0;
  const text = opening(
    agent,
    taskSection(agent) ?? (wakes && !agent.automode && 'There is no task yet. Wait for instructions.'),
    remark,
  );
  if (text) agent.outbox.add({ kind: 'prompt', text, wakes, opening: true, summary: task ?? OPENING });
  if (task) offerLessons(agent, { text: task });
}

/** The person emptied the context from inside the CLI, and goes on from there. */
export function beginAfterClear(agent: Agent): void {
  agent.atomically(() => {
    replaceContext(agent, 'closed', 'the context was cleared');
    const text = opening(agent, agent.automode && taskSection(agent));
    agent.outbox.add({ kind: 'prompt', text, wakes: false, opening: true, summary: OPENING });
  });
}

/** Messages from people, scripts and tabs cross over. Those that were meant for the old context do not. */
function replaceContext(agent: Agent, outcome: 'handoff' | 'closed' | undefined, reason: string): void {
  const { saved, services } = agent;
  if (outcome) recordOutcome(services.root, saved.context.id, outcome);
  saved.context = newContext(services, saved.name, outcome === 'closed' ? undefined : saved.context.id);
  forget(saved.rules, 'context');
  agent.recollection = new Recollection(true);
  agent.live.contextUsed = undefined;
  // Even one that is on its way must go: a request for a handoff would otherwise be sent again, to the successor.
  const stale = agent.outbox.messages.filter(({ kind }) => kind !== 'send' && kind !== 'nudge');
  agent.outbox.settle(stale, 'dropped', { reason });
}

/** Ends the context and starts its successor on the handoff. With `stop`, the successor waits for the person. */
export function handOver(agent: Agent, reason: string, stop?: string): void {
  const { saved, handoffFile } = agent;
  if (!takesInstructions(agent)) {
    agent.atomically(() => {
      replaceContext(agent, 'closed', reason);
      queueOpening(agent, false);
    });
    void relaunch(agent, reason);
    return;
  }
  agent.launch?.session.feed?.catchUp();
  const ended = unfinishedWork(agent);
  const written = saved.context.handoff;
  if (!written)
    handoffFile.write(assembleHandoff(agent, reason), agent.services.clock.now(), `assembled by kickmux: ${reason}`);
  else if (saved.context.inTurn) written.addenda.push(`The turn was cut short. Its last steps:\n\n${lastSteps(agent)}`);
  const { text = '', archive = handoffFile.path, addenda = [] } = saved.context.handoff ?? {};

  handoffFile.archiveAddenda();
  agent.atomically(() => {
    void agent.launch?.end();
    handoffFile.keepUnread();
    if (stop) setMark(agent, { kind: 'stalled', reason: stop }, 'budget');
    saved.automode.flagged = automodeFlag(text) ?? agent.automode;
    replaceContext(agent, stop ? undefined : 'handoff', 'the context ended');
    saved.context.inherited = archive;
    agent.outbox.add({
      kind: 'handoff',
      text: successorOpening(agent, { file: archive, text, addenda, ended }),
      wakes: true,
      opening: true,
      summary: 'skills, task and handoff for a new context',
    });
    offerLessons(agent, { text: `${saved.task ?? ''}\n${text}` });
    if (stop) retire(agent, 0, `stopped, ${stop}`);
    else void relaunch(agent, `handoff: ${reason}`);
  });
  if (stop) {
    agent.record('budget.spent', { reason: stop, file: archive });
    return;
  }
  if (archive !== handoffFile.path) handoffFile.remove();
  agent.record('handoff.resumed', { reason, automode: agent.automode, file: archive });
}

function unfinishedWork({ launch, live, services }: Agent): string[] {
  const { state } = live.observation;
  if (!launch || (state !== 'waiting' && state !== 'working')) return [];
  return runningCommands(launch.tree)
    .slice(0, 10)
    .map((command) => firstLine(services.journal.redactor.redact(command), 200));
}

/** Brings back an agent whose process died: in its own conversation if the CLI still has it, else from the start. */
export function revive(agent: Agent, reason: string): Promise<string | undefined> {
  const { saved, outbox } = agent;
  return relaunch(agent, `revived: ${reason}`, ({ resumed }) => {
    const opened = !outbox.messages.some((message) => message.opening);
    agent.record('agent.revived', { reason, resumed });
    if (!opened) return;
    if (resumed) {
      const waiting = outbox.messages.some(({ kind }) => kind === 'resume');
      if (saved.context.inTurn && !saved.mark && !waiting)
        outbox.add({ kind: 'resume', text: interruptedTurn(reason), wakes: true });
      return;
    }
    agent.atomically(() => {
      const inherited = readInherited(agent);
      const { inherited: file, handoff } = saved.context;
      replaceContext(agent, 'handoff', 'the conversation was lost');
      Object.assign(saved.context, { inherited: file, handoff });
      if (saved.mark) return;
      const remark = `You were restarted because ${reason}, and your conversation was lost. Look at the work tree to see what is done already.`;
      queueOpening(
        agent,
        takesInstructions(agent) && (inherited ? `# Your last handoff\n\n${inherited}\n\n${remark}` : remark),
      );
    });
  });
}
