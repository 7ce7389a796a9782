import { UserError } from '../../common/errors.ts';
import { kickText } from '../../core/rules/kick.ts';
import { forget } from '../../core/rules/supervise.ts';
import type { Params } from '../../protocol/peer.ts';
import { queueRefresh, reopen, withdrawTimers } from './actions.ts';
import type { Agent } from './agent.ts';
import { handOver, revive } from './contexts.ts';
import { automodeSwitched, improveMessage, takesInstructions } from './prompts.ts';

// What the person does to an agent.

const STEPPED_IN = 'the person stepped in';
/** Enter, plain or under the kitty keyboard protocol. */
const ENTER = /\r|\x1b\[13(;\d+)?u/;

/** The person has seen to the agent, so its budgets and breakers start again. New work also `reopens` a done one. */
export function stepIn(agent: Agent, { reopens }: { reopens: boolean }): void {
  const { saved } = agent;
  saved.spent = { since: agent.services.clock.now(), wakeups: 0, asks: 0, cost: 0 };
  forget(saved.rules, 'person');
  if (saved.mark && !saved.retired && (reopens || saved.mark.kind === 'stalled')) reopen(agent, STEPPED_IN);
  agent.wake();
}

export function onPersonInput(agent: Agent, data: string | Buffer, typed: boolean): void {
  if (agent.saved.exit) return;
  agent.launch?.courier.personInput(data, typed);
  if (!typed) return;
  agent.live.personTypedAt = agent.services.clock.now();
  if (ENTER.test(data.toString())) stepIn(agent, { reopens: agent.live.lastToolCallAt === undefined });
}

export function switchAutomode(agent: Agent, on: boolean): void {
  const changed = on !== agent.automode;
  agent.saved.automode.switched = on;
  stepIn(agent, { reopens: on });
  agent.save();
  agent.record('agent.automode', { on, reason: 'switched by the person' });
  if (!on) withdrawTimers(agent, 'automode is off');
  if (changed) agent.outbox.add({ kind: 'prompt', text: automodeSwitched(agent), wakes: false });
}

/** Gives the line that says what will happen. */
export function force(agent: Agent, what: Params<'force'>['what'], byPerson: boolean): string {
  const { name, config, exit } = agent.saved;
  if (what === 'restart' || what === 'restartNow') return restart(agent, what === 'restartNow', byPerson);
  if (exit) throw new UserError(`${name} has exited; start it again with \`kickmux restart ${name}\``);
  if (what !== 'kick' && config.skills.length === 0)
    throw new UserError(`${name} has no skills to ${what}; list some under skills: in its config`);
  if (byPerson && what === 'kick') stepIn(agent, { reopens: true });
  const messages =
    what === 'refresh'
      ? queueRefresh(agent, false, true)
      : [
          agent.outbox.add({
            kind: what,
            text: what === 'kick' ? kickText(config) : improveMessage(agent),
            wakes: true,
          }),
        ];
  if (byPerson) for (const message of messages) if (message) agent.forced.add(message);
  return `${what} ${messages[0]?.id} queued for ${name}`;
}

function restart(agent: Agent, atOnce: boolean, byPerson: boolean): string {
  const { saved, outbox } = agent;
  const reason = 'a restart was asked for';
  if (byPerson) {
    reopen(agent, STEPPED_IN);
    stepIn(agent, { reopens: true });
  } else if (saved.mark) {
    throw new UserError(`${saved.name} is ${saved.mark.kind}, and only the person can restart it`);
  }
  // A context that has not had its opening yet has nothing to hand over.
  if (outbox.messages.some(({ opening, wakes }) => opening && wakes)) void revive(agent, reason);
  else if (atOnce || saved.exit || !saved.wasEverReady || !takesInstructions(agent)) handOver(agent, reason);
  else {
    saved.context.restartAsked = true;
    agent.supervise();
    return `${saved.name} restarts once it has written its handoff`;
  }
  return `${saved.name} is restarting`;
}
