import { execFileSync } from 'node:child_process';
import type { Rule } from '../../src/demo/stand-in/script.ts';
import type { TaskStatus } from '../../src/protocol/tasks.ts';
import { type StandIn, standInProject } from '../support/agents.ts';

/** Fails on a file that says BAD, and on `left` and `right` together. */
export const CHECK = '! grep -rqs BAD --include=*.txt . && ! { test -f left.txt && test -f right.txt; }\n';

/** The stand-in's steps for a prompt that matches: a shell command, and then `kickmux done`. */
export const does = (when: string, command: string): Rule => ({
  when,
  steps: [{ run: command }, { run: 'kickmux done' }],
});

/** A git repository with a backlog, whose workers are stand-ins. With no `tasks`, its config has no such section. */
export function backlogProject(
  files: Record<string, string>,
  tasks?: { worker?: StandIn; reviewer?: StandIn; [key: string]: unknown },
) {
  const project = standInProject({}, { files: { 'check.sh': CHECK, 'shared.txt': 'start\n', ...files } });
  const agent = (name: string, { rules, quirks, ...keys }: StandIn = {}) => ({
    command: project.command(name, { rules, quirks }),
    profile: 'claude',
    ...keys,
  });
  if (tasks) {
    const reviewer = tasks.reviewer && agent('reviewer', tasks.reviewer);
    project.configure(
      {},
      { tasks: { file: 'BACKLOG.md', check: 'sh check.sh', ...tasks, worker: agent('main', tasks.worker), reviewer } },
    );
  }
  // The identity is the test's alone: kickmux meets a git that knows of nobody, as on a CI runner.
  const git = (...words: string[]) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...words], {
      cwd: project.root,
      env: project.env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();
  git('init', '--quiet', '--initial-branch=trunk');
  git('add', '.');
  git('commit', '--quiet', '--message=start');
  const list = async (...options: string[]): Promise<TaskStatus[]> =>
    JSON.parse(await project.ok('task', 'list', '--json', ...options));
  const states = async (...options: string[]) =>
    Object.fromEntries((await list(...options)).map(({ id, state }) => [id, state]));
  const landedFiles = () => git('ls-tree', '-r', '--name-only', 'kickmux/landed').split('\n');
  /** Runs the check on every commit that the landed branch has been at. */
  const alwaysPassed = () =>
    git('reflog', '--format=%H', 'kickmux/landed')
      .split('\n')
      .every((commit) => {
        const script = `d=$(mktemp -d ../tree.XXXX) && git archive ${commit} | tar -x -C $d && cd $d && { ${CHECK} } && echo ok; true`;
        return execFileSync('sh', ['-c', script], { cwd: project.root, env: project.env, encoding: 'utf8' }) === 'ok\n';
      });
  return { ...project, git, list, states, landedFiles, alwaysPassed };
}
