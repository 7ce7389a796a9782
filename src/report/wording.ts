import { formatDuration } from '../common/duration.ts';
import { localTime } from '../common/local-time.ts';
import { firstLine, plural } from '../common/text.ts';
import type { AgentReport, Counted, Phase, Report } from './report.ts';

// What the terminal's report and the Markdown one both say.

export const NOTHING_HAPPENED: string = 'No agent ran in this period.';
const SHOWN = 8;
const MAX_REASON = 300;

const COUNT_WORDS: Record<Counted, (count: number) => string> = {
  answers: (count) => plural(count, 'tab answer'),
  failedAsks: (count) => plural(count, 'failed tab question'),
  lessons: (count) => plural(count, 'lesson'),
  tactics: (count) => `${plural(count, 'tactic')} learned`,
  failedChecks: (count) => plural(count, 'failed done check'),
  unconfirmed: (count) => plural(count, 'unconfirmed message'),
};

/** Text from an agent, a file or the journal, as one plain line. */
export function oneLine(text: string): string {
  return firstLine(text, MAX_REASON);
}

export function labelOf({ name, run }: AgentReport): string {
  return firstLine(run ? `${name}@${run}` : name, 50);
}

export function when(at: number): string {
  return localTime(at).slice(5, 16);
}

export function period({ from, to }: Report): string {
  const [start, end] = [localTime(from).slice(0, 16), localTime(to).slice(0, 16)];
  return `${start} to ${end.slice(start.slice(0, 10) === end.slice(0, 10) ? 11 : 0)} (${formatDuration(to - from)})`;
}

/** Longest first. */
export function timeSpent({ time }: AgentReport): string {
  return (Object.entries(time) as [Phase, number][])
    .filter(([phase]) => phase !== 'starting' && phase !== 'done')
    .sort((a, b) => b[1] - a[1])
    .map(([phase, span]) => `${phase} ${formatDuration(span)}`)
    .join(' · ');
}

export function kickSummary({ kicks }: AgentReport): string {
  const verdicts = [
    [true, 'helped'],
    [false, 'did not help'],
    [null, 'not judged'],
  ] as const;
  const parts = verdicts.flatMap(([verdict, words]) => {
    const count = kicks.filter(({ helped }) => helped === verdict).length;
    return count > 0 ? `${count} ${words}` : [];
  });
  return kicks.length > 0 ? `${kicks.length} (${parts.join(', ')})` : '';
}

export function otherCounts({ counts }: AgentReport): string {
  return (Object.keys(COUNT_WORDS) as Counted[])
    .flatMap((name) => (counts[name] ? COUNT_WORDS[name](counts[name]) : []))
    .join(' · ');
}

export function dollars(cost: number | null): string {
  return cost === null ? '' : `$${cost.toFixed(2)}`;
}

export function tokens(count: number | null): string {
  if (!count) return '';
  const [size, unit] = count >= 1e6 ? [1e6, 'M'] : count >= 1e3 ? [1e3, 'k'] : [1, ''];
  return `${Math.round((count / size) * 10) / 10}${unit} tokens`;
}

/** The latest items as lines, after one that counts the rest. */
export function latest<Item>(items: Item[], line: (item: Item) => string): string[] {
  return [
    ...(items.length > SHOWN ? [`${items.length - SHOWN} earlier, then:`] : []),
    ...items.slice(-SHOWN).map(line),
  ];
}

export function repeats(times: number): string {
  return times > 1 ? ` (${times} times)` : '';
}
