import type { Command } from 'commander';
import { firstLine, plural } from '../../../common/text.ts';
import { waitingDrafts } from '../../../lessons/draft-store.ts';
import { titleOf } from '../../../lessons/lesson.ts';
import { print, printJson } from '../../helpers.ts';
import { catalogOf, columns, shownPath, workspaceOf } from './shared.ts';

export function run(command: Command): void {
  const { shipped, json } = command.opts<{ shipped?: boolean; json?: boolean }>();
  const workspace = workspaceOf(command);
  const { lessons } = catalogOf(workspace, shipped);
  const rows = lessons.map((lesson) => ({
    path: shownPath(lesson, workspace),
    name: lesson.id,
    title: titleOf(lesson),
    status: lesson.error ? 'broken' : lesson.status,
    source: lesson.source.kind,
    keywords: lesson.keywords,
    in: lesson.origins,
    guard: lesson.guard,
  }));
  if (json) {
    printJson(rows);
    return;
  }
  const table = rows.map(({ name, status, source, guard, title }) => [
    firstLine(name),
    firstLine(status, 20),
    source,
    guard ?? '',
    title,
  ]);
  const drafts = waitingDrafts(workspace.root).length;
  print(
    [
      ...(rows.length > 0 ? columns([['lesson', 'status', 'from', 'guard', 'title'], ...table]) : []),
      `${plural(rows.length, 'lesson')}.${!shipped && workspace.config.shipped ? ' --shipped adds those that come with kickmux.' : ''}`,
      ...(drafts > 0 ? [`${plural(drafts, 'draft')} for you to read: kickmux lesson review`] : []),
    ].join('\n'),
  );
}
