import { existsSync, realpathSync } from 'node:fs';
import { sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration, SECOND } from '../../common/duration.ts';
import { errorMessage, UsageError, UserError } from '../../common/errors.ts';
import { firstLine, formatBytes } from '../../common/text.ts';
import { readTextFile } from '../../common/text-file.ts';
import { mayAsk } from '../../core/rules/budget.ts';
import { type AgentRequest, MAX_MESSAGE_BYTES, type TacticProposal } from '../../protocol/requests.ts';
import { learnTactic } from '../../skills/learn.ts';
import { agentNamed } from '../roster.ts';
import type { Services } from '../services.ts';
import type { Agent } from './agent.ts';
import { claimDone } from './done.ts';
import { force } from './steering.ts';

/** A quick check is worth waiting for. The verdict of a slow one comes as a message. */
const WAIT_FOR_CHECK = 5 * SECOND;
const MAX_ADDENDA = 8;
const MAX_TRANSCRIPT_BYTES = 64 * 1024 * 1024;

export interface Caller {
  /** The agent that asks, or the one that the person names. */
  agent: string | undefined;
  /** It comes from the agent's pane, and so has only the agent's rights. */
  fromPane: boolean;
  /** The same for a request that is handled again after a crash. */
  id?: string;
}

/** Serves `ask`, `nudge`, `handoff`, `done` and `skill learn`. Gives the line to print. */
export async function serveRequest(services: Services, request: AgentRequest, caller: Caller): Promise<string> {
  const own = (): Agent => agentNamed(services, caller.agent);
  switch (request.type) {
    case 'ask':
      return ask(services, request, caller.agent === undefined ? undefined : own(), caller.fromPane);
    case 'nudge':
      return nudge(services, request, caller);
    case 'handoff':
      return request.text === undefined ? handOffFile(own(), caller) : handOffText(own(), request.text);
    case 'done':
      return done(own(), firstLine(request.summary ?? '', 300) || 'it ran `kickmux done`');
    case 'learn':
      return learn(own(), request.tactic);
  }
}

/** An agent may write to itself and to its peers. */
export function checkReach(sender: Agent, to: string): void {
  const { name, config } = sender.saved;
  if (to === name || config.peers.includes(to)) return;
  throw new UserError(`${name} may not reach ${to}; its peers: in the config are ${config.peers.join(', ') || 'none'}`);
}

function ask(
  services: Services,
  { question, tab, file }: Extract<AgentRequest, { type: 'ask' }>,
  agent: Agent | undefined,
  fromPane: boolean,
): string {
  if (agent && !mayAsk(agent.saved))
    throw new UserError(`out of budget: ${agent.saved.spent.asks} questions have been asked; go on without the tabs`);
  const attachment = file && `\n\n--- ${file} ---\n${readAttachment(file, fromPane ? agent : undefined)}`;
  const allowed = agent?.saved.config.tabs ?? Object.keys(services.saved.config.tabs);
  const reply = services.tabs.ask({ agent: agent?.saved.name, allowed, tab, question: question + (attachment ?? '') });
  if (agent) {
    agent.saved.spent.asks++;
    agent.save();
  }
  return reply;
}

/** `ask` is pre-approved, so it must not read for an agent what the agent's own sandbox would not. */
function readAttachment(file: string, asker: Agent | undefined): string {
  const path = existsSync(file) ? realpathSync(file) : file;
  if (
    asker &&
    ![asker.saved.cwd, `${asker.services.root}${sep}.kickmux`].some((folder) =>
      path.startsWith(realpathSync(folder) + sep),
    )
  ) {
    throw new UserError(`${file}: --file takes only files under ${asker.saved.cwd}`);
  }
  return readTextFile(path, { maxBytes: 2 * MAX_MESSAGE_BYTES, refuseLinks: true });
}

function nudge(
  services: Services,
  { to, text }: Extract<AgentRequest, { type: 'nudge' }>,
  { agent, fromPane, id }: Caller,
): string {
  if (fromPane) checkReach(agentNamed(services, agent), to);
  if (!text.trim()) throw new UsageError('the nudge is empty');
  const target = agentNamed(services, to);
  const signed = fromPane ? `From the agent ${agent}: ${text}` : text;
  if (!id || !target.outbox.knows(id)) target.entrust({ kind: 'nudge', text: signed, wakes: true, source: id });
  return `Nudge queued for ${to}.`;
}

function handOffFile(agent: Agent, { fromPane }: Caller): string {
  agent.supervise();
  const written = agent.saved.context.handoff !== undefined || agent.handoffFile.settlesAt !== undefined;
  return written && fromPane
    ? 'Your handoff is saved. End your turn now; kickmux restarts you.'
    : force(agent, 'restart', !fromPane);
}

function handOffText(agent: Agent, text: string): string {
  if (!text.trim()) throw new UsageError('the handoff is empty');
  if (Buffer.byteLength(text) > MAX_MESSAGE_BYTES)
    throw new UsageError(`the handoff is over the limit of ${formatBytes(MAX_MESSAGE_BYTES)}`);
  const now = agent.services.clock.now();
  // The agent has moved on to this command, so a file that it wrote is whole.
  agent.handoffFile.takeNow(now);
  agent.wake();
  const { handoff } = agent.saved.context;
  if (!handoff || now - handoff.writtenAt >= agent.saved.config.handoff.fresh) {
    agent.handoffFile.write(text, now, 'the agent ran `kickmux handoff`');
    return 'Handoff saved. End your turn now; kickmux restarts you.';
  }
  const reason = `an unused handoff is only ${formatDuration(now - handoff.writtenAt)} old`;
  if (text !== handoff.text && !handoff.addenda.includes(text)) {
    if (handoff.addenda.length >= MAX_ADDENDA)
      throw new UserError(`Not written: ${reason} and has ${MAX_ADDENDA} addenda. End your turn now.`);
    handoff.addenda.push(text);
  }
  agent.save();
  agent.record('handoff.skipped', { reason: `${reason}; the text becomes an addendum` });
  return `Not written again: ${reason}. Your successor gets this text as an addendum. End your turn now.`;
}

async function done(agent: Agent, claim: string): Promise<string> {
  const { name, mark, checkId, config } = agent.saved;
  if (mark?.kind === 'done' && !config.done.check) return `${name} is done already. End your turn.`;
  const stillRunning = 'The done check is running. End your turn; if it fails, a message will say so.';
  if (checkId) return stillRunning;
  const verdict = claimDone(agent, claim).then((failure) => {
    if (failure) throw new UserError(`Not done: the check ${failure}. Its output follows as a message.`);
    return `${config.done.check ? 'The check passed' : 'Noted'}: ${name} is done. End your turn.`;
  });
  return Promise.race([verdict, sleep(WAIT_FOR_CHECK, stillRunning, { ref: false })]);
}

async function learn(agent: Agent, proposal: TacticProposal): Promise<string> {
  const { skills } = agent.saved.config;
  const skill = proposal.skill ?? (skills.length === 1 ? skills[0] : undefined);
  try {
    if (skill === undefined || !skills.includes(skill))
      throw new UsageError(`name one of your own skills: ${skills.join(', ') || 'you have none'}`);
    const reply = await learnTactic(agent.services.skills, { ...proposal, skill }, witness(agent));
    agent.record('skill.learned', { skill, title: proposal.title, reason: firstLine(proposal.title) });
    return reply;
  } catch (error) {
    agent.record('skill.refused', { skill, reason: errorMessage(error) });
    throw error;
  }
}

/** What this context did. Tool hooks are best, since the agent's own words prove nothing. */
function witness({ recollection, saved, launch }: Agent): string {
  const transcript = saved.context.conversation?.transcript;
  const toolUse = recollection.toolUse().join('\n');
  if (recollection.isComplete && toolUse) return toolUse;
  if (transcript && existsSync(transcript))
    return `${toolUse}\n${readTextFile(transcript, { maxBytes: MAX_TRANSCRIPT_BYTES })}`;
  return toolUse || (launch?.session.terminal.text(true) ?? '');
}
