import { relative } from 'node:path';
import type { Command } from 'commander';
import { firstLine, plural } from '../../../common/text.ts';
import { eventAllowance } from '../../../lessons/caps.ts';
import { deedsOf } from '../../../lessons/deeds.ts';
import type { Origin } from '../../../lessons/event.ts';
import { type Lesson, titleOf } from '../../../lessons/lesson.ts';
import { Matcher } from '../../../lessons/matcher.ts';
import { print, printJson, textArgument, warn } from '../../helpers.ts';
import { catalogOf, shownPath, workspaceOf } from './shared.ts';

const MAX_TEXT_BYTES = 16 * 1024 * 1024;

interface Options {
  all?: boolean;
  tool?: string;
  in?: Origin;
  category?: string;
  shipped?: boolean;
  json?: boolean;
}

export async function run(command: Command): Promise<void> {
  const options = command.opts<Options>();
  const workspace = workspaceOf(command);
  const text = await textArgument(command.args, MAX_TEXT_BYTES);
  const event = {
    text,
    tool: options.tool,
    origin: options.in,
    deeds: options.in === 'command' ? deedsOf(text) : undefined,
  };
  // Even when the shipped lessons are not listed, a person is told that an agent would get some.
  const { lessons } = catalogOf(workspace, options.shipped || (workspace.config.shipped && !options.json));
  for (const { path, error } of lessons) {
    if (error) warn(`${relative(workspace.root, path)}:${error.line}: skipped: ${error.message}`);
  }
  const matcher = new Matcher(lessons);
  const guards = matcher.guards(
    { text, deeds: (options.in ?? 'command') === 'command' ? deedsOf(text) : undefined },
    options.category,
  );
  const stops = (lesson: Lesson): boolean => guards.some((guard) => guard.lesson === lesson);
  const shown = matcher.match(event, options.category);
  const found = [...shown, ...guards.filter(({ lesson }) => shown.every((match) => match.lesson !== lesson))];
  const matches = found.filter(({ lesson }) => options.shipped || lesson.source.kind !== 'shipped');
  const listed = matches
    .slice(0, options.all ? undefined : eventAllowance(event).lessons)
    .map(({ lesson, score, matched }) => ({
      path: shownPath(lesson, workspace),
      title: titleOf(lesson),
      score,
      matched,
      guard: stops(lesson) ? lesson.guard : undefined,
    }));
  if (options.json) return printJson(listed);

  const lines = listed.flatMap(({ path, title, score, matched, guard }) => [
    `${path}  ${title}  (score ${score}${guard ? `; stops this command ${guard}` : ''})`,
    ...matched.map((reason) => `    ${firstLine(reason.replace(':', ': '), 200)}`),
  ]);
  if (listed.length === 0) lines.push(`No lesson in ${workspace.root} matches.`);
  if (matches.length > listed.length)
    lines.push(`${matches.length - listed.length} more over the cap of one event; --all lists them.`);
  if (found.length > matches.length)
    lines.push(
      `An agent could also get ${plural(found.length - matches.length, 'shipped lesson')}; --shipped lists them.`,
    );
  print(lines.join('\n'));
}
