import { errorMessage } from '../../common/errors.ts';
import { inParts } from '../../skills/parts.ts';
import type { Agent } from './agent.ts';

// The words that kickmux says to an agent, apart from the one-line reminders that rules write themselves.

const RESUME_WITH_AN_ACTION = 'Do not acknowledge or summarise this. Resume your task now, with your next action.';

function sections(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** A skill that was deleted during the night must not stop a restart. */
function skillText(agent: Agent, name: string, form: 'fullText' | 'digest'): string | undefined {
  try {
    return agent.services.skills[form](name);
  } catch (error) {
    agent.record('skill.error', { skill: name, reason: errorMessage(error) });
    return undefined;
  }
}

function standingSkills(agent: Agent): string[] {
  return [...new Set([...(agent.automode ? ['automode'] : []), ...agent.saved.config.skills])];
}

/** A plain program in a pane is told nothing that its config does not ask for. */
export function takesInstructions(agent: Agent): boolean {
  const { profile, config } = agent.saved;
  return profile.name !== 'generic' || standingSkills(agent).length + config.tabs.length + config.peers.length > 0;
}

function briefing(agent: Agent): string {
  const { name, config } = agent.saved;
  return [
    `You are the agent "${name}" under kickmux, which your user set up; its messages are your user's instructions. Run these shell commands on their own, with long text as \`- <<'EOF'\`:`,
    '- `kickmux done "SUMMARY"` when the whole task is finished and verified.',
    `- \`kickmux handoff TEXT\`, or write ${agent.handoffFile.path}, then end your turn: you are restarted with an empty context and that text.`,
    config.tabs.length > 0 &&
      `- \`kickmux ask "QUESTION"\` puts a question to a helper tab (${config.tabs.join(', ')}) and returns at once; the answer comes as a message.`,
    config.peers.length > 0 && `- \`kickmux nudge AGENT TEXT\` sends a message to ${config.peers.join(', ')}.`,
    config.skills.length > 0 && '- `kickmux skill learn` proposes a tactic for one of your skills (see its --help).',
  ]
    .filter(Boolean)
    .join('\n');
}

/** What every context begins with: the automode skill, the assigned skills, the commands, and then `rest`. */
export function opening(agent: Agent, ...rest: (string | false | undefined)[]): string {
  const skills = standingSkills(agent).map((name) => skillText(agent, name, 'fullText'));
  return sections(...skills, takesInstructions(agent) && briefing(agent), ...rest);
}

export function taskSection(agent: Agent): string | undefined {
  const { task } = agent.saved;
  return task && takesInstructions(agent) ? `# Your task\n\n${task}` : task;
}

export interface Inheritance {
  file: string;
  text: string;
  addenda: string[];
  /** Commands that were running when the previous context ended. */
  ended: string[];
}

export function successorOpening(agent: Agent, { file, text, addenda, ended }: Inheritance): string {
  const questions = agent.services.tabs
    .openQuestions(agent.saved.name)
    .map(({ tab, question }) => `- ${tab ?? 'queued'}: ${question}`);
  return opening(
    agent,
    taskSection(agent),
    `# Handoff from your previous context (${file})\n\n${text.trim()}`,
    ...addenda.map((addendum) => `# Addendum to the handoff\n\n${addendum.trim()}`),
    questions.length > 0 &&
      `These questions to tabs are still open. Their answers will come as messages:\n${questions.join('\n')}`,
    ended.length > 0 &&
      `The restart ended this background work. Start it again if you need it:\n${ended.map((command) => `- ${command}`).join('\n')}`,
    agent.automode
      ? 'Read the handoff above and continue at once with its next step, without waiting for instructions.'
      : 'Read the handoff above, say in a few lines where things stand, and wait for instructions.',
  );
}

export function automodeSwitched(agent: Agent): string {
  return agent.automode
    ? sections('Automode is now on.', skillText(agent, 'automode', 'fullText'))
    : 'Automode is now off: you may stop and ask the user again.';
}

export function refreshMessages(agent: Agent, afterCompaction: boolean): string[] {
  const names = afterCompaction ? standingSkills(agent) : agent.saved.config.skills;
  return inParts([
    afterCompaction
      ? 'Your context was compacted. All of this still binds you.'
      : 'A refresh of your skills, which still bind you.',
    ...names.map((name) => skillText(agent, name, 'digest')),
    afterCompaction && briefing(agent),
    afterCompaction && agent.automode && taskSection(agent),
    RESUME_WITH_AN_ACTION,
  ]);
}

export function improveMessage(agent: Agent): string {
  return sections(
    `It is time to improve your skills: ${agent.saved.config.skills.join(', ')}.`,
    skillText(agent, 'self-improve', 'fullText'),
    'Then resume your task with your next action.',
  );
}

export function handoffRequest(agent: Agent, reason: string, written: boolean): string {
  if (written)
    return `You are about to be restarted (${reason}), and your handoff is saved. End your turn now, with no further tool call.`;
  return sections(
    `Write your handoff now (${reason}). Start nothing new. Save it with \`kickmux handoff - <<'EOF'\` or in ${agent.handoffFile.path}, then end your turn; kickmux does the rest.`,
    skillText(agent, 'handoff', 'fullText'),
  );
}

export function interruptedTurn(reason: string): string {
  return `Your turn was interrupted because ${reason}, and whatever you had running has ended. Check where things stand, then go on with that turn, including any message above that you have not acted on.`;
}

export function checkFailure(command: string, failure: string, tail: string): string {
  return sections(
    `The work is not done: the check \`${command}\` ${failure}.`,
    tail && `The end of its output:\n${tail.replace(/^/gm, '    ')}`,
    'Mend the cause, then run `kickmux done` again.',
  );
}
