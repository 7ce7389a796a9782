import type { Activity } from '../../clis/activity.ts';
import { takesInstructions } from '../../core/messages/prompts.ts';
import { forgetShown, type LessonSession, newLessonSession, selectLessons } from '../../lessons/injection.ts';
import type { AgentRunner } from './runner.ts';

export function openLessons(runner: AgentRunner, context: string, previous: string | undefined): void {
  const memory = newLessonSession({ root: runner.services.root, agent: runner.state.name, session: context, previous });
  runner.dispatch({ type: 'lessonsChosen', context, memory, texts: [] }, 'later');
}

/** Queues the lessons that match. They ride with the next hook reply or prompt, and never start a turn. */
export function offerLessons(runner: AgentRunner, activity: Extract<Activity, { text: string }>): void {
  const { state, services, record } = runner;
  if (!takesInstructions(state)) return;
  const event = { text: activity.text, tool: 'tool' in activity ? activity.tool : undefined };
  revise(runner, (memory) =>
    selectLessons({ library: services.lessons, state: memory, category: state.config.category, record }, event),
  );
}

export function forgetShownLessons(runner: AgentRunner): void {
  revise(runner, (memory) => {
    forgetShown(memory);
    return [];
  });
}

/** The lessons' code changes its memory in place, so it works on a copy. `change` gives the texts to deliver. */
function revise(runner: AgentRunner, change: (memory: LessonSession) => string[]): void {
  const { id, lessons = { session: id, shown: [], bytes: 0, arms: [], fired: [] } } = runner.state.context;
  const before = JSON.stringify(lessons);
  const memory: LessonSession = JSON.parse(before);
  const texts = change(memory);
  if (texts.length > 0 || JSON.stringify(memory) !== before)
    runner.dispatch({ type: 'lessonsChosen', context: id, memory, texts }, 'later');
}
