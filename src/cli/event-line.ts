import { localTime } from '../common/local-time.ts';
import { paint, type Style } from '../common/paint.ts';
import { firstLine } from '../common/text.ts';
import { describeEvent } from '../protocol/describe-event.ts';
import type { JournalEvent } from '../protocol/events.ts';

const STYLES: [RegExp, Style][] = [
  [/attention|stalled|failed|error|spent|unconfirmed|refused|parked/, 'red'],
  [/done|passed|delivered|resumed|learned|answered|landed/, 'green'],
  [/held|skipped|dropped|requested|exited|returned/, 'yellow'],
];

// A long log repeats these, and working them out would take most of its time.
const styles = new Map<string, Style | undefined>();
const names = new Map<unknown, string>();
let minute = { utc: '', local: '' };

function timeOf(at: string): string {
  if (at.length !== 24 || !at.endsWith('Z')) return localTime(at).slice(5);
  if (!minute.utc || !at.startsWith(minute.utc)) minute = { utc: at.slice(0, 17), local: localTime(at).slice(5, 17) };
  return minute.local + at.slice(17, 19).replace(/\D/g, '?');
}

function eventLine(event: JournalEvent, json: boolean | undefined): string {
  if (json) return JSON.stringify(event);
  const style = styles.getOrInsertComputed(event.type, (type) => STYLES.find(([types]) => types.test(type))?.[1]);
  const name = names.getOrInsertComputed(event.agent, (agent) => firstLine(String(agent ?? 'kickmux')).padEnd(8));
  const text = describeEvent(event);
  return `${paint('dim', timeOf(event.at))}  ${paint('bold', name)}  ${style ? paint(style, text) : text}`;
}

export function printEvents(events: JournalEvent[], json: boolean | undefined): void {
  if (events.length > 0) process.stdout.write(`${events.map((event) => eventLine(event, json)).join('\n')}\n`);
}
