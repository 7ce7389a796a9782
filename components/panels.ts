import { formatDuration, HOUR, MINUTE, SECOND } from '../src/common/duration.ts';
import { describeEvent } from '../src/protocol/describe-event.ts';
import type { JournalEvent } from '../src/protocol/events.ts';
import type { AgentStatus, TabStatus } from '../src/protocol/status.ts';
import { isProblem } from '../src/tui/log-filter.ts';
import type { Row } from './box.tsx';
import { quiet, type Span } from './line.tsx';
import type { Tone } from './theme.ts';

const BAR_CELLS = 8;
/** Too frequent for the narrow panel; the log view has them. */
const ROUTINE = /^(agent\.(usage|state|progress)|message\.queued|kick\.scheduled|tab\.state|server\.started)$/;
const TONES: [RegExp, Tone][] = [
  [/\.(done|passed|learned|answered)$/, 'good'],
  [/^handoff/, 'calm'],
  [/^lesson|\.delivered$/, 'accent'],
];

export function clock({ at }: JournalEvent, seconds: boolean): string {
  return new Date(at).toTimeString().slice(0, seconds ? 8 : 5);
}

/** Seconds show only below `secondsBelow`, so that a quiet screen stays still. */
export function roughly(span: number, secondsBelow: number): string {
  const unit = span < secondsBelow ? SECOND : MINUTE;
  return unit === MINUTE && span < MINUTE ? '<1m' : formatDuration(Math.floor(span / unit) * unit);
}

/** At most `limit` rows, the last of which counts any that are left out. */
function limited(rows: Row[], limit: number, empty: string): Row[] {
  if (rows.length === 0) return [{ left: [quiet(empty)] }];
  if (rows.length <= limit || limit === 1) return rows.slice(0, limit);
  return [...rows.slice(0, limit - 1), { left: [quiet(`and ${rows.length - limit + 1} more`)] }];
}

export function tabRows(tabs: TabStatus[], now: number, limit: number): Row[] {
  const rows = tabs.map(({ name, state, since, queued, question, overdueAt }): Row => {
    const busy = state === 'busy';
    const overdue = !busy && overdueAt !== null && overdueAt <= now;
    const tone = overdue || state === 'failing' ? 'warning' : busy ? 'good' : 'plain';
    return {
      left: [{ text: busy ? '● ' : '○ ', tone }, { text: name }, quiet(busy && question ? ` ${question}` : '')],
      right: [
        { text: `${overdue ? '! ' : ''}${state}${queued ? ` +${queued}` : ''}`, tone },
        quiet(
          roughly(now - since, busy ? MINUTE : 0)
            .padStart(4)
            .replace(/^(?! )/, ' '),
        ),
      ],
    };
  });
  return limited(rows, limit, 'none set up (tabs:)');
}

/** Messages that wait, with the reason, and then the latest that arrived. */
export function nudgeRows(agent: AgentStatus | undefined, events: JournalEvent[], limit: number): Row[] {
  const messages = agent?.messages ?? [];
  const reason = messages.find(({ held }) => held)?.held;
  const heldCount = messages.filter(({ held }) => held).length;
  const waiting: Row[] = [
    ...(reason ? [{ left: [{ text: `${heldCount} held: `, tone: 'warning' } as const, { text: reason }] }] : []),
    ...messages.map(({ kind, summary }) => ({ left: [{ text: `› ${kind} ` }, quiet(summary)] })),
  ];
  const settled = events
    .filter(({ type, agent: name }) => name === agent?.name && /^message\.(delivered|unconfirmed)$/.test(type))
    .slice(-limit)
    .reverse()
    .slice(0, Math.max(0, limit - waiting.length))
    .map((event): Row => {
      const summary = events.findLast(({ id, type }) => id === event.id && type === 'message.queued')?.summary ?? '';
      const sign: Span =
        event.type === 'message.delivered' ? { text: '✓ ', tone: 'good' } : { text: '? ', tone: 'bad' };
      return { left: [sign, { text: `${event.kind} ` }, quiet(String(summary))], right: [quiet(clock(event, false))] };
    });
  return limited([...waiting, ...settled], limit, 'nothing waiting');
}

export function nextRows(agent: AgentStatus | undefined, now: number, limit: number): Row[] {
  const rows = (agent?.next ?? [])
    .toSorted((one, other) => one.at - other.at)
    .map(({ what, from, at }): Row => {
      const filled = Math.max(0, Math.min(BAR_CELLS, Math.round((BAR_CELLS * (now - from)) / (at - from || 1))));
      const left = at <= now ? 'due' : roughly(Math.min(at - now + SECOND - 1, 1000 * HOUR), 2 * MINUTE);
      return {
        left: [{ text: what }],
        right: [
          { text: `${left} ` },
          { text: '━'.repeat(filled), tone: 'accent' },
          quiet('─'.repeat(BAR_CELLS - filled)),
        ],
      };
    });
  return limited(rows, limit, !agent || agent.automode ? 'nothing scheduled' : 'automode is off');
}

/** An event's headline in its tone, and its reason after it. */
export function eventSpans(event: JournalEvent): Span[] {
  const [headline = '', ...reason] = describeEvent(event).replace('  ', ' ').split(': ');
  const tone = isProblem(event) ? 'bad' : (TONES.find(([pattern]) => pattern.test(event.type))?.[1] ?? 'plain');
  return [{ text: headline, tone }, quiet(reason.length > 0 ? `: ${reason.join(': ')}` : '')];
}

export function logRows(agent: AgentStatus | undefined, events: JournalEvent[], limit: number): Row[] {
  const rows = events
    .filter((event) => (!event.agent || event.agent === agent?.name) && !ROUTINE.test(event.type))
    .slice(-limit)
    .map((event): Row => {
      const short =
        event.type === 'message.delivered' ? [{ text: `${event.kind} delivered`, tone: 'accent' } as const] : undefined;
      return { left: [quiet(`${clock(event, false)} `), ...(short ?? eventSpans({ ...event, id: '' }))] };
    });
  return limited(rows, limit, 'nothing has happened yet');
}
