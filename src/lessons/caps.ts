import type { LessonEvent } from './event.ts';
import type { Lesson } from './lesson.ts';
import { briefMessage, fullMessage } from './message.ts';

export const CAPS = {
  promptLessons: 5,
  toolLessons: 3,
  /** A hook reply holds 8,000 characters, and other messages share it. */
  eventBytes: 6000,
  contextLessons: 40,
  /** About 5% of a 200K-token window, at 3.5 bytes a token. */
  contextBytes: 35_000,
  /** Past this only brief forms go, so that a late lesson still gets its Rule in. */
  contextFullBytes: 26_000,
} as const;

/** What one event may still send. */
interface Allowance {
  lessons: number;
  bytes: number;
}

export interface Fitted {
  text: string;
  bytes: number;
  brief: boolean;
}

export function eventAllowance({ tool }: LessonEvent): Allowance {
  return { lessons: tool ? CAPS.toolLessons : CAPS.promptLessons, bytes: CAPS.eventBytes };
}

/** The fullest form of a lesson that the event and the context have room for. */
export function fit(
  lesson: Lesson,
  companionPath: string | undefined,
  allowance: Allowance,
  contextBytes: number,
): Fitted | undefined {
  for (const brief of [false, true]) {
    const text = brief ? briefMessage(lesson) : fullMessage(lesson, companionPath);
    const bytes = Buffer.byteLength(text);
    const room = (brief ? CAPS.contextBytes : CAPS.contextFullBytes) - contextBytes;
    if (bytes <= Math.min(room, allowance.bytes)) return { text, bytes, brief };
  }
  return undefined;
}
