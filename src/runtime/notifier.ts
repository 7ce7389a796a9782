import { MINUTE } from '../common/duration.ts';
import { outsidePane } from '../common/environment.ts';
import { randomId } from '../common/ids.ts';
import { firstLine } from '../common/text.ts';
import { isTaskAgent } from '../core/backlog/crew-member.ts';
import { runShellCommand } from '../platform/shell-command.ts';
import type { JournalEvent } from '../protocol/events.ts';
import type { Services } from './services.ts';

const TIMEOUT = MINUTE / 2;

/** A task's agent is done long before its work has landed, and its troubles park the task. So its task speaks for it. */
export function isWorthACall({ agents }: Services, { type, agent = '', cause }: JournalEvent): boolean {
  if (type === 'task.parked' || type === 'backlog.held' || type === 'backlog.finished') return true;
  if (type !== 'agent.attention' && type !== 'agent.done') return false;
  const state = agents.get(agent)?.state;
  return !state || !isTaskAgent(state) || cause === 'blocked' || cause === 'unreadable';
}

/** Runs `notify.command` when the person is needed or the work is done. */
export class Notifier {
  private readonly running = new Set<Promise<void>>();
  private readonly services: Services;

  constructor(services: Services) {
    this.services = services;
    services.journal.on('event', (event) => {
      const { command } = services.saved.config.notify;
      if (!command || !isWorthACall(services, event)) return;
      const notice = this.run(command, event).finally(() => this.running.delete(notice));
      this.running.add(notice);
    });
  }

  /** A run that has just ended must still page its owner. */
  async finish(): Promise<void> {
    await Promise.all(this.running);
  }

  private async run(command: string, event: JournalEvent): Promise<void> {
    const { root, journal } = this.services;
    const input = `${JSON.stringify(event)}\n`;
    const { failure, tail } = await runShellCommand({
      command,
      cwd: root,
      env: outsidePane(process.env),
      marker: randomId(16),
      timeout: TIMEOUT,
      input,
    });
    if (failure)
      journal.record('notify.failed', {
        agent: event.agent,
        reason: `notify.command ${failure}: ${firstLine(tail, 200)}`,
      });
  }
}
