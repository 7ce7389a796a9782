import type { ToolStep } from '../../clis/activity.ts';
import { errorMessage, UserError } from '../../common/errors.ts';
import { isAutomode } from '../../core/agent/state.ts';
import { takesInstructions } from '../../core/messages/prompts.ts';
import type { Draft } from '../../lessons/draft-store.ts';
import { eventOf, type Happening } from '../../lessons/event.ts';
import {
  forgetShown,
  guardCommand,
  type LessonMemory,
  newLessonMemory,
  type Selection,
  selectLessons,
} from '../../lessons/injection.ts';
import { proposeLesson, proveDraft } from '../../lessons/proposal.ts';
import type { AgentRunner } from './runner.ts';

export function openLessons(runner: AgentRunner, context: string, previous: string | undefined): void {
  const memory = newLessonMemory({ root: runner.services.root, agent: runner.state.name, session: context, previous });
  runner.dispatch({ type: 'lessonsChosen', context, memory, texts: [] }, 'later');
}

/** Queues the lessons that match. They ride with the next hook reply or prompt, and never start a turn. */
export function offerLessons(runner: AgentRunner, happening: Happening): void {
  if (takesInstructions(runner.state))
    revise(runner, (memory) => selectLessons(selectionOf(runner, memory), eventOf(happening)));
}

/** Why a tool call must not run, if a lesson guards against it. */
export function guardCall(runner: AgentRunner, call: ToolStep, bySubagent: boolean): string | undefined {
  let reason: string | undefined;
  revise(runner, (memory) => {
    reason = guardCommand(selectionOf(runner, memory), eventOf(call), {
      automode: isAutomode(runner.state),
      bySubagent,
    });
    return [];
  });
  return reason;
}

/** Serves `lesson propose`. Gives the line to print. */
export async function takeProposal(
  runner: AgentRunner,
  { name, text }: { name?: string; text: string },
): Promise<string> {
  const { state, services, record } = runner;
  const { setback } = state;
  try {
    if (!setback || (setback.success === undefined && !(setback.checkIsSlow && state.check)))
      throw new UserError('a lesson is proposed only after your done check has failed and then passed');
    const { failure, success, id: occasion } = setback;
    const proposal = {
      name,
      text: services.journal.redactor.redact(text),
      agent: state.name,
      failure,
      success,
      occasion,
    };
    const draft = await proposeLesson(services.root, services.lessons.current().catalog, proposal, Date.now());
    if (draft.state === 'waiting') {
      announce(runner, draft);
      return `Kept as draft ${draft.id}, for the person to review. Nothing more is needed.`;
    }
    // The check may have ended meanwhile.
    settleDraft(runner);
    return `Kept as draft ${draft.id}, for the person to review if the check passes. If it fails, the draft is dropped, and you may propose again after your next \`kickmux done\`. End your turn.`;
  } catch (error) {
    record('lesson.refused', { reason: errorMessage(error) });
    throw error;
  }
}

/** Once the check has ended, decides on the draft that was proposed while it ran. */
export function settleDraft(runner: AgentRunner): void {
  const { state, services, record } = runner;
  if (!state.setback || state.check) return;
  try {
    const draft = proveDraft(services.root, state.setback.id, state.setback.success);
    if (draft) announce(runner, draft);
  } catch (error) {
    record('lesson.refused', { reason: errorMessage(error) });
  }
}

function announce({ services, record }: AgentRunner, { id, title }: Draft): void {
  record('lesson.proposed', { draft: id, title });
  services.changed();
}

function selectionOf({ services, state, record }: AgentRunner, memory: LessonMemory): Selection {
  return { library: services.lessons, state: memory, category: state.config.category, record };
}

export function forgetShownLessons(runner: AgentRunner): void {
  revise(runner, (memory) => {
    forgetShown(memory);
    return [];
  });
}

/** The lessons' code changes its memory in place, so it works on a copy. `change` gives the texts to deliver. */
function revise(runner: AgentRunner, change: (memory: LessonMemory) => string[]): void {
  const { id, lessons = { session: id, shown: [], bytes: 0, arms: [], fired: [] } } = runner.state.context;
  const before = JSON.stringify(lessons);
  const memory: LessonMemory = JSON.parse(before);
  const texts = change(memory);
  if (texts.length > 0 || JSON.stringify(memory) !== before)
    runner.dispatch({ type: 'lessonsChosen', context: id, memory, texts }, 'later');
}
