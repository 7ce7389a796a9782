import { createTask } from 'node-cron';
import { DAY } from '../common/duration.ts';

/** When a cron expression is next due, in local time. node-cron only says when: it would skip a run that is late. */
export function nextCronTime(expression: string, after: number): number {
  const times = alternativesOf(expression).flatMap((alternative) => {
    const task = createTask(alternative, () => {});
    const runs = task.getNextRuns(2).map((run) => run.getTime());
    void task.destroy();
    return runs.filter((at) => at > after);
  });
  return times.length > 0 ? Math.min(...times) : after + DAY;
}

/** Given a day of the month and a day of the week, cron takes either, where node-cron wants both. */
function alternativesOf(expression: string): string[] {
  const fields = expression.trim().split(/\s+/);
  const restricts = (field: string | undefined): boolean => field !== undefined && !/^[*?]/.test(field);
  if (!restricts(fields.at(-3)) || !restricts(fields.at(-1))) return [expression];
  return [fields.with(-3, '*'), fields.with(-1, '*')].map((each) => each.join(' '));
}
