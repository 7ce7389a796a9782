import { type Diagnosis, ok, problem, warning } from '../clis/preflight.ts';
import { errorMessage } from '../common/errors.ts';
import { plural } from '../common/text.ts';
import { expandHome } from '../config/command-line.ts';
import type { Config } from '../config/schema.ts';
import type { AgentSpec } from '../core/agent/state.ts';
import { acceptBacklog } from '../runtime/accept-config.ts';
import { readTasks } from '../tasks/read.ts';
import { tryGit } from '../workspace/git.ts';
import { gitCanLand } from '../workspace/landing.ts';
import { examineCommand } from './examine-command.ts';

const MAX_WARNINGS = 5;

/** The worker and the reviewer, as they will be started. */
export function backlogAgents(root: string, { tasks }: Config): AgentSpec[] {
  if (!tasks) return [];
  const { worker, reviewer } = acceptBacklog(root, tasks);
  return (reviewer ? [worker, reviewer] : [worker]).map((spec) => ({
    ...spec,
    config: {
      ...spec.config,
      automode: true,
      prompt: 'its task',
      done: { ...spec.config.done, check: spec.config.done.check ?? tasks.check },
    },
  }));
}

export async function examineBacklog(
  root: string,
  { file, setup }: NonNullable<Config['tasks']>,
): Promise<Diagnosis[]> {
  return [
    ...fileDiagnoses(root, expandHome(file)),
    ...(setup ? [examineCommand('its setup', setup, root)] : []),
    ...(await repositoryDiagnoses(root)),
  ];
}

function fileDiagnoses(root: string, file: string): Diagnosis[] {
  try {
    const { tasks, warnings } = readTasks(root, file);
    const found = ok(`${file} has ${plural(tasks.length, 'task')}`);
    return [found, ...warnings.slice(0, MAX_WARNINGS).map((text) => warning(text, 'correct that task'))];
  } catch (error) {
    return [problem(errorMessage(error), 'correct it, and try `kickmux task list`')];
  }
}

async function repositoryDiagnoses(root: string): Promise<Diagnosis[]> {
  if (!(await gitCanLand(root))) return [problem('landing needs git 2.38 or later', 'install a newer git')];
  if (!(await tryGit(root, 'rev-parse', '--verify', 'HEAD')))
    return [problem('a backlog needs a git repository with a commit', `commit something in ${root}`)];
  return (await tryGit(root, 'status', '--porcelain', '--untracked-files=no'))
    ? [
        warning(
          'tasks start from your last commit, and you have changes that are not committed',
          'commit what they need',
        ),
      ]
    : [];
}
