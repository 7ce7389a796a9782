import { spawnSync } from 'node:child_process';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { UserError } from '../common/errors.ts';
import { isInside } from '../common/is-inside.ts';
import { firstLine, shellWord } from '../common/text.ts';
import { packageFile } from '../package.ts';
import { lastingNodePath } from '../platform/node-path.ts';
import { checkLessons, type LessonCheckResult } from './check.ts';
import { COMPANIONS, findSources, type LessonConfig } from './sources.ts';

const CHECK_COMMAND = 'lesson check --staged';

function git(cwd: string, args: string[], input?: string): string {
  // Git sets GIT_DIR for a hook in a linked worktree, which would make any folder look like the top one.
  const env = { ...process.env, GIT_DIR: undefined, GIT_LITERAL_PATHSPECS: '1' };
  const { status, stdout, stderr, error } = spawnSync('git', args, {
    cwd,
    env,
    input,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  if (status !== 0) throw new UserError(`git ${args[0]} failed in ${cwd}: ${error?.message ?? firstLine(stderr, 200)}`);
  return stdout;
}

function topFolder(root: string): string {
  return realpathSync(git(root, ['rev-parse', '--show-toplevel']).trimEnd());
}

/** Checks the lessons as they are in git's index. `changed` is what the next commit adds, changes or removes. */
export function checkStaged(root: string, config: LessonConfig): LessonCheckResult & { changed: string[] } {
  const top = topFolder(root);
  const folders = findSources(root, config)
    .sources.filter(({ kind, folder }) => kind === 'project' && isInside(root, folder))
    .map(({ folder }) => relative(root, folder));
  const paths = [...folders, COMPANIONS].map((folder) => relative(top, join(root, folder)) || '.');
  const changed = git(top, ['diff', '--cached', '--name-only', '--no-renames', '-z', '--', ...paths]).split('\0');
  const copy = realpathSync(mkdtempSync(join(tmpdir(), 'kickmux-staged-')));
  try {
    const staged = git(top, ['ls-files', '-z', '--', ...paths]);
    git(top, ['checkout-index', '--ignore-skip-worktree-bits', '-z', '--stdin', `--prefix=${copy}/`], staged);
    const { catalog, findings } = checkLessons(join(copy, relative(top, root)), {
      ...config,
      dirs: folders,
      pools: [],
    });
    return {
      catalog,
      changed: changed.filter(Boolean).map((path) => join(top, path)),
      findings: findings
        // A link into a pool leads nowhere in the copy.
        .filter(({ file }) => !lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink())
        .map((found) => ({ ...found, file: join(top, relative(copy, found.file)) })),
    };
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}

/** Writes a pre-commit hook where the repository has none, and returns the line to print. */
export function installHook(root: string, strict: boolean): string {
  const top = topFolder(root);
  const gitPath = (...args: string[]): string => resolve(top, git(top, ['rev-parse', ...args]).trimEnd());
  const hook = gitPath('--git-path', 'hooks/pre-commit');
  const check = `${CHECK_COMMAND}${strict ? ' --strict' : ''} --dir ${shellWord(relative(top, root) || '.')}`;
  const byHand = `add this line to it yourself: kickmux ${check} || exit`;
  if (lstatSync(hook, { throwIfNoEntry: false })) {
    if (existsSync(hook) && readFileSync(hook, 'utf8').includes(check)) return `${hook} already checks the lessons.`;
    throw new UserError(`${hook} exists and is left as it is; ${byHand}`);
  }
  if (!isInside(top, hook) && !isInside(gitPath('--git-common-dir'), hook))
    throw new UserError(`core.hooksPath puts the hook at ${hook}, which other repositories share; ${byHand}`);

  const installed = [lastingNodePath(), packageFile('dist/kickmux.js')].map(shellWord).join(' ');
  const script = [
    '#!/bin/sh',
    '# Checks the staged lessons. Editors often run hooks with a short PATH, hence the second form.',
    `if command -v kickmux >/dev/null; then exec kickmux ${check}; fi`,
    `exec ${installed} ${check}`,
  ];
  mkdirSync(dirname(hook), { recursive: true });
  writeFileSync(hook, `${script.join('\n')}\n`, { mode: 0o755, flag: 'wx' });
  return `Installed ${hook}.`;
}
