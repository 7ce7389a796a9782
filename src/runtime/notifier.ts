import { MINUTE } from '../common/duration.ts';
import { outsidePane } from '../common/environment.ts';
import { randomId } from '../common/ids.ts';
import { firstLine } from '../common/text.ts';
import { isTaskAgent } from '../core/backlog/crew-member.ts';
import { runShellCommand } from '../platform/shell-command.ts';
import { callsForPerson } from '../protocol/calls.ts';
import type { JournalEvent } from '../protocol/events.ts';
import type { Services } from './services.ts';

const TIMEOUT = MINUTE / 2;

export function isWorthACall({ agents }: Services, event: JournalEvent): boolean {
  const state = agents.get(event.agent ?? '')?.state;
  return callsForPerson(event, state !== undefined && isTaskAgent(state));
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
