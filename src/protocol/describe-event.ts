import { firstLine } from '../common/text.ts';
import type { EventType, JournalEvent } from './events.ts';

const MAX_LINE = 400;

type Describe = (event: JournalEvent) => string;

const message =
  (verb: string): Describe =>
  ({ kind, id }) =>
    `${kind} ${id} ${verb}`;

const HEADLINES: Partial<Record<EventType, Describe>> = {
  'agent.state': ({ state }) => `${state}`,
  'agent.attention': () => 'needs you',
  'agent.automode': ({ on }) => `automode ${on ? 'on' : 'off'}`,
  'agent.usage': ({ context, cost }) =>
    [typeof context === 'number' && `context ${context}%`, typeof cost === 'number' && `$${cost.toFixed(2)}`]
      .filter(Boolean)
      .join(', '),
  'message.queued': message('queued'),
  'message.held': message('held'),
  'message.delivered': (event) => `${message('delivered')(event)} (${event.route}, ${event.evidence})`,
  'message.unconfirmed': message('unconfirmed'),
  'message.dropped': message('dropped'),
  'dialog.opened': ({ dialog }) => `${dialog} dialog`,
  'dialog.answered': ({ answer, by }) => `${answer} from the ${by}`,
  'phone.switched': ({ on }) => `phone ${on ? 'on' : 'off'}`,
  'dialog.left': () => 'dialog left open',
  'kick.judged': ({ helped }) => (helped ? 'kick helped' : 'kick did not help'),
  'lesson.matched': ({ title }) => `lesson ${title}`,
  'lesson.guarded': ({ title }) => `a lesson stopped a command: ${title}`,
  'lesson.proposed': ({ title }) => `draft lesson ${title}`,
  'lesson.withheld': ({ title }) => `lesson withheld ${title}`,
};

/** What happened and why, as one plain line with no time or agent name. */
export function describeEvent(event: JournalEvent): string {
  const headline =
    HEADLINES[event.type]?.(event) ??
    (event.type.startsWith('task.') ? event.type.replace('.', () => ` ${event.task} `) : undefined) ??
    [event.type.replace(/^agent\./, '').replace('.', ' '), event.tab, event.skill].filter(Boolean).join(' ');
  const detail = event.reason ?? event.summary ?? event.question ?? (event.task && event.title);
  return firstLine(detail ? `${headline}: ${detail}` : headline, MAX_LINE);
}
