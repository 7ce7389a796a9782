import { on } from 'node:events';
import { existsSync, realpathSync } from 'node:fs';
import { sep } from 'node:path';
import { ruleAgainstReading } from '../../clis/candidate.ts';
import { SECOND } from '../../common/duration.ts';
import { errorMessage, UsageError, UserError } from '../../common/errors.ts';
import { firstLine, plainText } from '../../common/text.ts';
import { readTextFile } from '../../common/text-file.ts';
import { isTaskAgent } from '../../core/backlog/crew-member.ts';
import { mayAsk } from '../../core/rules/budget.ts';
import { type AgentRequest, MAX_MESSAGE_BYTES, type TacticProposal } from '../../protocol/requests.ts';
import { learnTactic } from '../../skills/learn.ts';
import { agentNamed } from '../roster.ts';
import type { Services } from '../services.ts';
import { agentEnvironment } from './launch.ts';
import { takeProposal } from './lessons.ts';
import type { AgentRunner } from './runner.ts';

/** A quick check is worth waiting for. The verdict of a slow one comes as a message. */
const WAIT_FOR_CHECK = 5 * SECOND;
const MAX_VERDICT = 8000;
const MAX_TRANSCRIPT_BYTES = 64 * 1024 * 1024;

export interface Caller {
  /** The agent that asks, or the one that the person names. */
  agent: string | undefined;
  /** It comes from the agent's pane, and so has only the agent's rights. */
  fromPane: boolean;
  /** The same for a request that is handled again after a crash. */
  id?: string;
}

/** Serves `ask`, `nudge`, `handoff`, `done`, `skill learn` and `lesson propose`. Gives the line to print. */
export async function serveRequest(services: Services, request: AgentRequest, caller: Caller): Promise<string> {
  const own = (): AgentRunner => agentNamed(services, caller.agent);
  switch (request.type) {
    case 'ask':
      return ask(services, request, caller.agent === undefined ? undefined : own(), caller.fromPane);
    case 'nudge':
      return nudge(services, request, caller);
    case 'handoff':
      return request.text === undefined ? handOffFile(own(), caller) : handOffText(own(), request.text);
    case 'done':
      return done(own(), claimOf(own(), request.summary ?? ''));
    case 'propose':
      return takeProposal(own(), request);
    case 'blocked':
      return own().dispatch({ type: 'askedPerson', question: request.question }) ?? '';
    case 'learn':
      return learn(own(), request.tactic);
  }
}

/** An agent may write to itself and to its peers. */
export function checkReach(sender: AgentRunner, to: string): void {
  const { name, config } = sender.state;
  if (to === name || config.peers.includes(to)) return;
  throw new UserError(`${name} may not reach ${to}; its peers: in the config are ${config.peers.join(', ') || 'none'}`);
}

function ask(
  services: Services,
  { question, tab, file }: Extract<AgentRequest, { type: 'ask' }>,
  agent: AgentRunner | undefined,
  fromPane: boolean,
): string {
  if (agent && !mayAsk(agent.state))
    throw new UserError(`out of budget: ${agent.state.spent.asks} questions have been asked; go on without the tabs`);
  const attachment = file && `\n\n--- ${file} ---\n${readAttachment(file, fromPane ? agent : undefined)}`;
  const allowed = agent?.state.config.tabs ?? Object.keys(services.saved.config.tabs);
  const reply = services.tabs.ask({ agent: agent?.state.name, allowed, tab, question: question + (attachment ?? '') });
  agent?.dispatch({ type: 'askedTab' });
  return reply;
}

/** `ask` is pre-approved, so it must not read for an agent what the agent's own sandbox would not. */
function readAttachment(file: string, asker: AgentRunner | undefined): string {
  const path = existsSync(file) ? realpathSync(file) : file;
  if (
    asker &&
    ![asker.state.cwd, `${asker.services.root}${sep}.kickmux`].some((folder) =>
      path.startsWith(realpathSync(folder) + sep),
    )
  ) {
    throw new UserError(`${file}: --file takes only files under ${asker.state.cwd}`);
  }
  if (asker && existsSync(path)) {
    const { profile, config, cwd } = asker.state;
    const rule = ruleAgainstReading(file, profile, config.command, { cwd, env: agentEnvironment(asker) });
    if (rule) throw new UserError(`${file}: your CLI's own rules keep this file from you (${rule})`);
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
  target.accept({ type: 'nudged', text: signed, source: id });
  return `Nudge queued for ${to}.`;
}

function handOffFile(agent: AgentRunner, { fromPane }: Caller): string {
  agent.handoffFile.look();
  agent.wake();
  const written = agent.state.context.handoff !== undefined || agent.handoffFile.settlesAt !== undefined;
  return written && fromPane
    ? 'Your handoff is saved. End your turn now; kickmux restarts you.'
    : (agent.dispatch({ type: 'forced', what: 'restart', byPerson: !fromPane }) ?? '');
}

function handOffText(agent: AgentRunner, text: string): string {
  // The agent has moved on to this command, so a file that it wrote is whole.
  agent.handoffFile.takeNow();
  return agent.dispatch({ type: 'handoffOffered', text }) ?? '';
}

/** A task's reviewer gives its whole verdict as the summary. */
function claimOf({ state, services }: AgentRunner, summary: string): string {
  const text = services.journal.redactor.redact(summary);
  return (
    (isTaskAgent(state) ? plainText(text).trim().slice(0, MAX_VERDICT) : firstLine(text, 300)) ||
    'it ran `kickmux done`'
  );
}

async function done(agent: AgentRunner, claim: string): Promise<string> {
  const { name, config } = agent.state;
  const reply = agent.dispatch({ type: 'claimedDone', claim });
  if (reply) return reply;
  const signal = AbortSignal.timeout(WAIT_FOR_CHECK);
  try {
    for await (const [event] of on(agent.services.journal, 'event', { signal })) {
      if (event.agent !== name) continue;
      if (event.type === 'check.failed')
        throw new UserError(
          `Not done: the check ${event.reason.replace(/^it /, '')}. Its output follows as a message.`,
        );
      if (event.type === 'check.voided')
        return 'The check passed, but files changed while it ran. End your turn; it runs again then, and a message says if it fails.';
      if (event.type === 'check.passed')
        return `${config.done.check ? 'The check passed' : 'Noted'}: ${name} is done. End your turn.`;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  agent.dispatch({ type: 'leftCheckRunning' });
  return 'The done check is running. End your turn; if it fails, a message will say so.';
}

async function learn(agent: AgentRunner, proposal: TacticProposal): Promise<string> {
  const { skills } = agent.state.config;
  const skill = proposal.skill ?? (skills.length === 1 ? skills[0] : undefined);
  try {
    if (skill === undefined || !skills.includes(skill))
      throw new UsageError(`name one of your own skills: ${skills.join(', ') || 'you have none'}`);
    const reply = await learnTactic(agent.services.skills, { ...proposal, skill }, await witness(agent));
    agent.record('skill.learned', { skill, title: proposal.title, reason: firstLine(proposal.title) });
    return reply;
  } catch (error) {
    agent.record('skill.refused', { skill, reason: errorMessage(error) });
    throw error;
  }
}

/** What this context did. Tool hooks are best, since the agent's own words prove nothing. */
async function witness({ recentSteps, state, launch }: AgentRunner): Promise<string> {
  const transcript = state.context.conversation?.transcript;
  const toolUse = recentSteps.toolUse().join('\n');
  if (recentSteps.isComplete && toolUse) return toolUse;
  if (transcript && existsSync(transcript))
    return `${toolUse}\n${readTextFile(transcript, { maxBytes: MAX_TRANSCRIPT_BYTES })}`;
  return toolUse || ((await launch?.session.terminal.capture(true)) ?? '');
}
