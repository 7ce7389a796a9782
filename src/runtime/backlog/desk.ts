import { isDeepStrictEqual } from 'node:util';
import { errorMessage, UserError } from '../../common/errors.ts';
import { plural } from '../../common/text.ts';
import { reviewerOf } from '../../core/backlog/state.ts';
import type { TaskOrder } from '../../protocol/tasks.ts';
import { eventFor } from '../../tasks/orders.ts';
import { savedBacklog } from '../../tasks/saved.ts';
import { acceptBacklog } from '../accept-config.ts';
import { closeAgent } from '../roster.ts';
import type { Services } from '../services.ts';
import { crewOf, taskAgents } from './crew.ts';
import { BacklogRunner } from './runner.ts';

// A supervisor works through at most one backlog, that of its accepted config.

/** Starts, replaces or ends it, as the config says. Gives a line for the person. */
export async function openBacklog(
  services: Services,
  { byPerson, only }: { byPerson: boolean; only?: string[] | undefined },
): Promise<string | undefined> {
  const { root, saved, paths, journal, clock } = services;
  const plan = saved.config.tasks && { ...acceptBacklog(root, saved.config.tasks), only };
  if (services.backlog && isDeepStrictEqual(plan, services.backlog.plan)) {
    if (byPerson) await services.backlog.stepIn();
    return progressOf(services.backlog);
  }
  await closeBacklog(services);
  if (!plan) return void (await dismissStrays(services));

  const { owner } = savedBacklog(root, plan.file) ?? {};
  if (owner && owner.socket !== paths.socket)
    throw new UserError(`${plan.file} is being worked on already, by the kickmux with pid ${owner.pid}`);
  const runner = new BacklogRunner(plan, {
    root,
    configFile: saved.configFile,
    owner: { pid: process.pid, socket: paths.socket },
    crew: crewOf(services, plan),
    record: journal.record,
    redact: (text) => journal.redactor.redact(text),
    awake: () => clock.now(),
    isPaused: () => saved.paused,
    changed: () => services.changed(),
  });
  services.backlog = runner;
  try {
    await dismissStrays(services);
    await runner.start({ byPerson, renew: services.run !== undefined });
  } catch (error) {
    await closeBacklog(services);
    throw error;
  }
  return progressOf(runner);
}

/** After a crash, with the agents taken up already. */
export async function reviveBacklog(services: Services): Promise<void> {
  if (!services.saved.launched) return;
  await openBacklog(services, { byPerson: false }).catch((error) =>
    services.journal.record('backlog.held', { reason: errorMessage(error) }),
  );
}

/** Its agents are left as they are, to be suspended, closed, or taken over by the next backlog. */
export async function closeBacklog(services: Services): Promise<void> {
  const { backlog } = services;
  await backlog?.stop();
  if (services.backlog === backlog) services.backlog = undefined;
}

/** Those of another backlog, or of tasks that a run has finished meanwhile. Their worktrees stay. */
async function dismissStrays(services: Services): Promise<void> {
  const wanted = Object.values(services.backlog?.state.attempts ?? {})
    .filter(({ phase }) => phase.is !== 'parked' && phase.is !== 'skipped')
    .flatMap(({ task }) => [task.name, reviewerOf(task)]);
  const strays = taskAgents(services).filter(({ state }) => !wanted.includes(state.name));
  await Promise.all(
    strays.map((agent) => closeAgent(agent, 'its task is not being worked on', { keepMessages: false })),
  );
}

function progressOf({ plan, status: { counts } }: BacklogRunner): string {
  const left = counts.open + counts.waiting + counts.running + counts.review + counts.landing;
  const parked = counts.parked > 0 ? `, ${counts.parked} parked` : '';
  return `${plan.file}: ${plural(left, 'task')} to land on ${plan.branch}${parked}`;
}

/** The person's `task retry` or `task skip`. */
export async function giveOrder({ backlog }: Services, order: TaskOrder): Promise<{ text: string }> {
  if (!backlog) throw new UserError('no backlog is being worked on here');
  const task = await backlog.taskNamed(order.id);
  const { state } = backlog.statuses().find(({ id }) => id === task.id) ?? {};
  const { event, text } = eventFor(order, task, { state, isHeld: backlog.state.hold !== null });
  await backlog.wake(event);
  return { text };
}
