import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Command } from 'commander';
import { EXIT, UsageError } from '../../../common/errors.ts';
import { isInside } from '../../../common/is-inside.ts';
import { firstLine, plural } from '../../../common/text.ts';
import { checkLessons, type LessonCheckResult, lineOf } from '../../../lessons/check.ts';
import type { Finding } from '../../../lessons/finding.ts';
import type { Lesson } from '../../../lessons/lesson.ts';
import { replaySample } from '../../../lessons/replay.ts';
import { COMPANIONS, findSources, type Problem } from '../../../lessons/sources.ts';
import type { Workspace } from '../../../lessons/workspace.ts';
import { print, printJson } from '../../helpers.ts';
import { workspaceOf } from './shared.ts';

const ENOUGH_TO_CALL_DEAD = 20;

interface Options {
  strict?: boolean;
  fix?: boolean;
  staged?: boolean;
  installHook?: boolean;
  json?: boolean;
}

interface Report {
  lessons: Lesson[];
  findings: Finding[];
}

export async function run(command: Command): Promise<void> {
  const options = command.opts<Options>();
  const workspace = workspaceOf(command);
  const { root, config } = workspace;
  if (options.installHook) return print((await import('../../../lessons/git.ts')).installHook(root, !!options.strict));
  if (options.staged && (options.fix || command.args.length > 0))
    throw new UsageError('--staged reads the index, so it takes neither --fix nor files');

  const files = lessonPaths(command.args, workspace);
  const check = (): Report => narrow(checkLessons(root, config), files.length > 0 ? files : undefined);
  const staged = options.staged ? (await import('../../../lessons/git.ts')).checkStaged(root, config) : undefined;
  let report = staged ? narrow(staged, staged.changed) : check();
  const fixed = options.fix ? (await import('../../../lessons/mend.ts')).applyMends(report.findings) : [];
  if (fixed.length > 0) report = check();

  const { findings } = report;
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const counts = { lessons: report.lessons.length, errors, warnings: findings.length - errors };
  if (errors > 0 || (options.strict && findings.some(({ pool }) => !pool))) process.exitCode = EXIT.failure;
  const rows = findings.map(({ file, mend, ...rest }) => ({ file: relative(root, file), ...rest, fixable: !!mend }));
  const notes = staged ? [] : await replayNotes(root, report.lessons);
  if (options.json)
    return printJson({ ...counts, notes, fixed: fixed.map((file) => relative(root, file)), findings: rows });
  if (staged && counts.lessons + rows.length === 0) return;

  const fixable = rows.filter((row) => row.fixable).length;
  const summary = `${plural(counts.lessons, 'lesson')}, ${plural(errors, 'error')}, ${plural(counts.warnings, 'warning')}`;
  print(
    [
      ...fixed.map((file) => `${relative(root, file)}: links mended`),
      ...rows.map(
        ({ file, line, severity, pool, message }) => `${file}:${line}: ${severity}: ${message}${pool ? ' (pool)' : ''}`,
      ),
      ...notes.map(({ file, line, message }) => `${file}:${line}: note: ${message}`),
      `${summary}${counts.lessons === 0 ? ` in ${root}` : ''}${fixable > 0 ? `; --fix mends ${fixable}` : ''}`,
    ].join('\n'),
  );
}

/** What past conversations say of the project's keywords. They differ from machine to machine, so this never fails a check. */
async function replayNotes(root: string, lessons: Lesson[]): Promise<Problem[]> {
  const past = await replaySample(
    root,
    lessons.filter(({ source }) => source.kind === 'project'),
  );
  const of = `the latest ${plural(past.sessions, 'conversation')}`;
  return past.lessons.flatMap(({ lesson, triggers }) =>
    triggers.flatMap(({ trigger, sessions, flag }) => {
      const [, kind, written = ''] = /^(\w+):(.*)/s.exec(trigger) ?? [];
      if (flag !== 'broad' && !(flag === 'dead' && past.sessions >= ENOUGH_TO_CALL_DEAD)) return [];
      const fault = flag === 'broad' ? `is too broad: it fires in ${sessions} of ${of}` : `never fires in ${of}`;
      return {
        file: relative(root, lesson.path),
        line: lineOf(lesson, written),
        message: `${kind} "${firstLine(written, 60)}" ${fault}`,
      };
    }),
  );
}

/** Keeps what concerns the given files or folders, and the other half of each pair. */
function narrow({ catalog, findings }: LessonCheckResult, paths: string[] | undefined): Report {
  if (!paths) return { lessons: catalog.lessons, findings };
  const nameOf = (path: string): string => basename(path).toLowerCase();
  const names = new Set(paths.map(nameOf));
  const folders = paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  const concerned = (file: string): boolean =>
    names.has(nameOf(file)) || folders.some((folder) => isInside(folder, file));
  return {
    lessons: catalog.lessons.filter(({ path }) => concerned(path)),
    findings: findings.filter(({ file }) => concerned(file)),
  };
}

function lessonPaths(args: string[], { root, config }: Workspace): string[] {
  const folders = findSources(root, config).sources.flatMap(({ folder, base }) => [folder, join(base, COMPANIONS)]);
  return args.map((written) => {
    const given = [resolve(written), resolve(root, written)].find(existsSync);
    if (!given) throw new UsageError(`${written}: no such file`);
    const path = join(realpathSync.native(dirname(given)), basename(given));
    if (path === root || folders.some((folder) => isInside(folder, path))) return path;
    throw new UsageError(`${written} is in no lesson folder of ${root}; name its workspace with --dir`);
  });
}
