import { plainText } from '../common/text.ts';
import { type Lesson, ruleOf, titleOf } from './lesson.ts';
import { withoutScaffolding } from './sections.ts';

// The keywords that matched are left out on purpose: they would then match in every transcript that quotes a lesson.

const MAX_BRIEF_RULE = 400;
export const BACK_LINK_LABEL: string = 'Primary lesson: ';

export function fullMessage(lesson: Lesson, companionPath: string | undefined): string {
  const companion = companionPath ? `\n\nThe full story, if you need it: ${companionPath}` : '';
  return plainText(`Lesson (${lesson.name}):\n\n${withoutScaffolding(lesson.body).trim()}${companion}`);
}

/** For when there is little room: the title, the Rule and where to read the rest. */
export function briefMessage(lesson: Lesson): string {
  const characters = [...ruleOf(lesson)];
  const rule = characters.slice(0, MAX_BRIEF_RULE).join('') + (characters.length > MAX_BRIEF_RULE ? '…' : '');
  const lines = [`Lesson (${lesson.name}): ${titleOf(lesson)}`, rule, `The whole lesson: ${lesson.path}`];
  return plainText(lines.filter(Boolean).join('\n'));
}

/** What an agent reads in place of the result of a command that a guard has stopped. */
export function stopMessage(lessons: readonly string[], mayRepeat: boolean): string {
  const next = mayRepeat
    ? 'Read the lesson below. If the command is still right, run it again.'
    : 'It will be stopped every time, so read the lesson below and find another way.';
  return [`kickmux stopped this command, and no part of it ran. ${next}`, ...lessons].join('\n\n');
}

/** Whether a tool's text is itself a lesson, a companion or a skill's digest, as when an agent reads or writes one. */
export function quotesGuidance(text: string): boolean {
  const isLesson = text.includes('## Rule') && text.includes('## Detection');
  return isLesson || text.includes(BACK_LINK_LABEL) || text.includes('Digest of the skill "');
}
