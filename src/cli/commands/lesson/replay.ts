import { basename } from 'node:path';
import type { Command } from 'commander';
import { uniqBy } from 'es-toolkit';
import { UserError } from '../../../common/errors.ts';
import { firstLine, plural } from '../../../common/text.ts';
import { titleOf } from '../../../lessons/lesson.ts';
import { conversationsAt, nameOf, projectConversations } from '../../../lessons/past-conversations.ts';
import { type LessonReplay, replay } from '../../../lessons/replay.ts';
import { print, printJson, warn } from '../../helpers.ts';
import { catalogOf, shownPath, workspaceOf } from './shared.ts';

const SHORT_LIST = 10;

export async function run(command: Command): Promise<void> {
  const options = command.opts<{ shipped?: boolean; category?: string; all?: boolean; json?: boolean }>();
  const workspace = workspaceOf(command);
  const named = command.args.length > 0;
  const conversations = named
    ? uniqBy(command.args.flatMap(conversationsAt), nameOf)
    : await projectConversations(workspace.root);
  const { sessions, lessons, skipped } = await replay(
    catalogOf(workspace, options.shipped).lessons,
    conversations,
    options,
  );
  if (named) for (const reason of skipped) warn(reason);
  if (named && sessions === 0) throw new UserError('no conversation was found there');
  if (options.json) {
    const rows = lessons.map(({ lesson, ...rest }) => ({
      path: shownPath(lesson, workspace),
      title: titleOf(lesson),
      ...rest,
    }));
    return printJson({ sessions, lessons: rows });
  }
  if (sessions === 0)
    return print(`No past conversation was held in ${workspace.root}. Name transcripts, or a folder of them.`);

  const fired = lessons.filter((each) => each.sessions > 0);
  const silent = lessons.slice(fired.length).map(({ lesson }) => `  ${shownPath(lesson, workspace)}`);
  const listed = silent.slice(0, options.all ? undefined : SHORT_LIST);
  print(
    [
      ...fired.flatMap((each) => [
        `${shownPath(each.lesson, workspace)}  ${titleOf(each.lesson)}`,
        ...firingLines(each, sessions),
        '',
      ]),
      ...(silent.length > 0 ? ['Never fired; all their keywords are dead:', ...listed] : []),
      ...(silent.length > listed.length ? [`  and ${silent.length - listed.length} more; --all lists them`] : []),
      `${fired.length} of ${plural(lessons.length, 'lesson')} fired in ${plural(sessions, 'conversation')}.${options.shipped ? '' : ' --shipped adds those that come with kickmux.'}`,
    ].join('\n'),
  );
}

export function firingLines({ sessions, firings, guarded, excerpts, triggers }: LessonReplay, of: number): string[] {
  const stops = guarded > 0 ? `; its guard matched ${plural(guarded, 'command')}` : '';
  return [
    `Fires in ${sessions} of ${plural(of, 'past conversation')}, ${plural(firings, 'time')}${stops}.`,
    ...excerpts.map((excerpt) => `${excerpt.in}: ${excerpt.text}  (${basename(excerpt.transcript)})`),
    ...triggers.flatMap(({ trigger, flag, sessions }) => {
      const name = firstLine(trigger.replace(':', ' "'), 100);
      if (!flag) return [];
      return flag === 'dead' ? `dead: ${name}" never fires` : `too broad: ${name}" fires in ${sessions} of ${of}`;
    }),
  ].map((line) => `    ${line}`);
}
