import { inParts } from '../../skills/parts.ts';
import { isAutomode, type SavedAgent } from '../agent/state.ts';
import type { Step } from '../agent/transition.ts';

// The words that kickmux says to an agent, apart from the one-line reminders that rules write themselves.

const RESUME_WITH_AN_ACTION = 'Do not acknowledge or summarise this. Resume your task now, with your next action.';

function sections(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

function standingSkills(agent: SavedAgent): string[] {
  return [...new Set([...(isAutomode(agent) ? ['automode'] : []), ...agent.config.skills])];
}

/** A plain program in a pane is told nothing that its config does not ask for. */
export function takesInstructions(agent: SavedAgent): boolean {
  const { profile, config } = agent;
  return profile.name !== 'generic' || standingSkills(agent).length + config.tabs.length + config.peers.length > 0;
}

function briefing(step: Step): string {
  const { name, config } = step.state;
  return [
    `You are the agent "${name}" under kickmux, which your user set up; its messages are your user's instructions. Run these shell commands on their own, with long text as \`- <<'EOF'\`:`,
    '- `kickmux done "SUMMARY"` when the whole task is finished and verified.',
    '- `kickmux blocked "QUESTION"`, then end your turn, if only your user can decide and no other work is left.',
    `- \`kickmux handoff TEXT\`, or write ${step.world.handoffFile}, then end your turn: you are restarted with an empty context and that text.`,
    config.tabs.length > 0 &&
      `- \`kickmux ask "QUESTION"\` puts a question to a helper tab (${config.tabs.join(', ')}) and returns at once; the answer comes as a message.`,
    config.peers.length > 0 && `- \`kickmux nudge AGENT TEXT\` sends a message to ${config.peers.join(', ')}.`,
    config.skills.length > 0 && '- `kickmux skill learn` proposes a tactic for one of your skills (see its --help).',
  ]
    .filter(Boolean)
    .join('\n');
}

/** What every context begins with: the automode skill, the assigned skills, the commands, and then `rest`. */
export function opening(step: Step, ...rest: (string | false | undefined)[]): string {
  const skills = standingSkills(step.state).map((name) => step.world.skill(name, 'fullText'));
  return sections(...skills, takesInstructions(step.state) && briefing(step), ...rest);
}

/** All that the person has said, word for word and in order. */
export function taskSection(agent: SavedAgent): string | undefined {
  return sections(...instructionParts(agent)) || undefined;
}

function instructionParts(agent: SavedAgent): string[] {
  const { instructions } = agent;
  // A plain program would run each line that it was ever sent again.
  if (!takesInstructions(agent)) return instructions.flatMap(({ text, isTask }) => (isTask ? text : []));
  if (instructions.length <= 1) return instructions.map(({ text }) => `# Your task\n\n${text}`);
  return [
    '# Your task\n\nYour user has said all of the following, in this order. All of it holds, and where two parts conflict, the later one does.',
    ...instructions.map(
      ({ text, afterDone }, index) =>
        `## Message ${index + 1}${afterDone ? ', sent once you had finished the work above' : ''}\n\n${text}`,
    ),
  ];
}

export interface Inheritance {
  file: string;
  text: string;
  addenda: readonly string[];
  /** Commands that were running when the previous context ended. */
  ended: string[];
}

export function successorOpening(step: Step, { file, text, addenda, ended }: Inheritance): string {
  const questions = step.world.openQuestions().map(({ tab, question }) => `- ${tab ?? 'queued'}: ${question}`);
  return opening(
    step,
    taskSection(step.state),
    `# Handoff from your previous context (${file})\n\n${text.trim()}`,
    ...addenda.map((addendum) => `# Addendum to the handoff\n\n${addendum.trim()}`),
    questions.length > 0 &&
      `These questions to tabs are still open. Their answers will come as messages:\n${questions.join('\n')}`,
    ended.length > 0 &&
      `The restart ended this background work. Start it again if you need it:\n${ended.map((command) => `- ${command}`).join('\n')}`,
    isAutomode(step.state)
      ? 'Read the handoff above and continue at once with its next step, without waiting for instructions.'
      : 'Read the handoff above, say in a few lines where things stand, and wait for instructions.',
  );
}

export function automodeSwitched(step: Step): string {
  return isAutomode(step.state)
    ? sections('Automode is now on.', step.world.skill('automode', 'fullText'))
    : 'Automode is now off: you may stop and ask the user again.';
}

/** With `refresh: false` no digest follows a compaction, but the person's words still do. */
export function refreshMessages(step: Step, afterCompaction: boolean): string[] {
  const { state, world } = step;
  const digests = (names: string[]): (string | undefined)[] => names.map((name) => world.skill(name, 'digest'));
  if (!afterCompaction)
    return inParts([
      'A refresh of your skills, which still bind you.',
      ...digests(state.config.skills),
      RESUME_WITH_AN_ACTION,
    ]);
  const standing = state.config.refresh === false ? [] : [...digests(standingSkills(state)), briefing(step)];
  const binding = [...standing, ...instructionParts(state)];
  return binding.length === 0
    ? []
    : inParts(['Your context was compacted. All of this still binds you.', ...binding, RESUME_WITH_AN_ACTION]);
}

export function improveMessage(step: Step): string {
  return sections(
    `It is time to improve your skills: ${step.state.config.skills.join(', ')}.`,
    step.world.skill('self-improve', 'fullText'),
    'Then resume your task with your next action.',
  );
}

export function handoffRequest(step: Step, reason: string, written: boolean): string {
  if (written)
    return `You are about to be restarted (${reason}), and your handoff is saved. End your turn now, with no further tool call.`;
  return sections(
    `Write your handoff now (${reason}). Start nothing new. Save it with \`kickmux handoff -\` and a quoted here-document, or in ${step.world.handoffFile}, then end your turn; kickmux does the rest.`,
    step.world.skill('handoff', 'fullText'),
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

export function protectionFailure(files: string[]): string {
  return sections(
    `The work is not done: your user has protected these files, and they have been changed or deleted:\n${files
      .slice(0, 50)
      .map((file) => `- ${file}`)
      .join('\n')}`,
    'Put them back exactly as they were, finish the task without changing them, then run `kickmux done` again.',
  );
}
