import type { Command } from 'commander';
import { paint, type Style } from '../../../common/paint.ts';
import { firstLine } from '../../../common/text.ts';
import type { TaskState, TaskStatus } from '../../../protocol/tasks.ts';
import { countStates, takeCommand } from '../../../tasks/summary.ts';
import { surveyBacklog } from '../../../tasks/survey.ts';
import { hasWorkToTake } from '../../../workspace/landing-marks.ts';
import { printJson, projectOf, warn } from '../../helpers.ts';

const STYLES: Partial<Record<TaskState, Style>> = { done: 'green', parked: 'red', waiting: 'dim', skipped: 'dim' };
const MAX_WARNINGS = 20;

export async function run(command: Command): Promise<void> {
  const { file, json } = command.opts<{ file?: string; json?: boolean }>();
  const project = projectOf(command);
  const { tasks, warnings, branch, landed, saved } = await surveyBacklog(project, file);
  for (const warning of warnings.slice(0, MAX_WARNINGS)) warn(warning);
  if (warnings.length > MAX_WARNINGS) warn(`and ${warnings.length - MAX_WARNINGS} more warnings`);
  if (json) return printJson(tasks);

  const counts = Object.entries(countStates(tasks)).filter(([, count]) => count > 0);
  const labels = new Map(
    counts.map(([state]) => [state, paint(STYLES[state as TaskState] ?? 'bold', state.padEnd('waiting'.length))]),
  );
  const width = Math.min(32, Math.max(...tasks.map(({ id }) => id.length)));
  const settled = new Set(tasks.filter(({ state }) => state === 'done' || state === 'skipped').map(({ id }) => id));
  const lines = tasks.map(
    (task) => `${labels.get(task.state)}  ${task.id.padEnd(width)}  ${task.title}${detailOf(task, settled)}`,
  );
  const unmerged = landed.size > 0 && (await hasWorkToTake(project.root, branch));
  const footer = [
    counts.map(([state, count]) => `${count} ${state}`).join(', '),
    saved?.backlog.hold && `held: ${firstLine(saved.backlog.hold.reason, 300)}`,
    unmerged && `take the landed work with: ${takeCommand(branch)}`,
  ];
  process.stdout.write(`${lines.join('\n')}\n\n${footer.filter(Boolean).join('\n')}\n`);
}

function detailOf({ title, state, needs, reason, branch }: TaskStatus, settled: Set<string>): string {
  if (state === 'parked') return `\n         ${firstLine(reason ?? '', 300)} (its work is on ${branch})`;
  const awaited = state === 'waiting' ? needs.filter((id) => !settled.has(id)) : [];
  if (awaited.length === 0) return '';
  const said = /\b(?:depends?|blocked|needs|after)\b.*/i.exec(title)?.[0].split(/[\s,()[\]]+/);
  if (awaited.every((id) => said?.includes(id))) return '';
  return `  (after ${awaited.slice(0, 3).join(', ')}${awaited.length > 3 ? ', …' : ''})`;
}
