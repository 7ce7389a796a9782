import { relative } from 'node:path';
import type { Command } from 'commander';
import { replaySample } from '../../../lessons/replay.ts';
import { createLesson } from '../../../lessons/scaffold.ts';
import { print, printJson } from '../../helpers.ts';
import { firingLines } from './replay.ts';
import { catalogOf, newLessonOf, workspaceOf } from './shared.ts';

export async function run(command: Command): Promise<void> {
  const workspace = workspaceOf(command);
  const written = (command.args[0] ?? '').normalize().replace(/^lessons\/|\.md$/g, '');
  const created = createLesson(
    catalogOf(workspace),
    newLessonOf(command, written.includes('/') ? written : `general/${written}`),
  );
  const [path, companion] = [created.path, created.companion].map((file) => relative(workspace.root, file));
  // A draft's keywords are worth trying too.
  const tried = catalogOf(workspace).lessons.filter(
    (lesson) => lesson.path === created.path && lesson.keywords.length > 0,
  );
  const { sessions, lessons } = await replaySample(
    workspace.root,
    tried.map((lesson) => ({ ...lesson, status: 'active' })),
  );
  const [past] = sessions > 0 ? lessons : [];
  if (command.opts().json)
    return printJson({
      path,
      companion,
      status: created.status,
      replay: past && { ...past, lesson: undefined, of: sessions },
    });
  const next =
    created.status === 'draft' ? ['It is a draft: give it keywords and a Rule, then set status: active.'] : [];
  print([`Wrote ${path} and ${companion}.`, ...(past ? firingLines(past, sessions) : []), ...next].join('\n'));
}
