import type { Command } from 'commander';
import { firstLine, formatBytes, plural } from '../../../common/text.ts';
import { contextsOf } from '../../../lessons/contexts.ts';
import { type LessonStats, lessonStats, type TriggerUse } from '../../../lessons/stats.ts';
import { readLedger } from '../../../store/ledger.ts';
import { print, printJson, warn } from '../../helpers.ts';
import { catalogOf, columns, workspaceOf } from './shared.ts';

const SHORT_LIST = 10;

export function run(command: Command): void {
  const { all, json } = command.opts<{ all?: boolean; json?: boolean }>();
  const workspace = workspaceOf(command);
  const stats = lessonStats(catalogOf(workspace), contextsOf(readLedger(workspace.root, warn)));
  if (json) printJson(stats);
  else print([...libraryLines(stats), '', ...usageLines(stats, all ? Infinity : SHORT_LIST)].join('\n'));
}

function libraryLines({ lessons, byStatus, companions: { written, needed } }: LessonStats): string[] {
  const statuses = Object.entries(byStatus).sort(([, a], [, b]) => b - a);
  return columns([
    ['Lessons', [lessons, ...statuses.map(([status, count]) => `${count} ${firstLine(status, 20)}`)].join(', ')],
    ['Companions', `${written} of ${needed}${needed > 0 ? ` (${Math.floor((100 * written) / needed)}%)` : ''}`],
  ]);
}

function usageLines({ sessions, perSession, neverFire, alwaysFire }: LessonStats, limit: number): string[] {
  if (!perSession) return ['No agent session is in the ledger yet.'];
  const { matched, shown, bytes } = perSession;
  const list = (heading: string, rows: string[][], count: number): string[] =>
    count === 0
      ? []
      : [
          '',
          heading,
          ...columns(rows).map((line) => `  ${line}`),
          ...(count > limit ? [`  and ${count - limit} more; --all lists them`] : []),
        ];
  const triggers = (heading: string, uses: TriggerUse[]): string[] =>
    list(
      heading,
      uses.slice(0, limit).map(({ lesson, trigger }) => [lesson, firstLine(trigger.replace(':', ': '))]),
      uses.length,
    );
  const latest = sessions
    .toReversed()
    .slice(0, limit)
    .map((each) => [
      firstLine(each.session),
      ...[each.matched, each.shown, each.withheld].map(String),
      formatBytes(each.bytes),
      each.outcome ?? '',
      each.score?.toFixed(2) ?? '',
    ]);
  return [
    `The median of ${plural(sessions.length, 'session')}: ${matched.median} matched, ${shown.median} shown, ` +
      `${formatBytes(Math.round(bytes.median))} (at most ${formatBytes(bytes.max)}).`,
    ...list(
      'Latest sessions',
      [['session', 'matched', 'shown', 'withheld', 'size', 'outcome', 'score'], ...latest],
      sessions.length,
    ),
    ...triggers('Always fire (in 80% of sessions or more)', alwaysFire),
    ...triggers(`Never fired in ${plural(sessions.length, 'session')}`, neverFire),
  ];
}
