import { unwatchFile, watchFile } from 'node:fs';
import { basename } from 'node:path';
import { SECOND } from '../../common/duration.ts';
import { errorMessage } from '../../common/errors.ts';
import { PhoneLine, type PhonePorts } from '../../phone/line.ts';
import { phoneFile, readPhone } from '../../phone/settings.ts';
import { isWorthACall } from '../notifier.ts';
import type { Services } from '../services.ts';
import { inboxItems } from './sources.ts';

/** Some dialogs close by themselves, and a person at the keyboard needs no call. */
const CALL_AFTER = 2 * SECOND;

/** Calls the phone once for each item of the inbox, for as long as `kickmux phone` has it set up. */
export class PhoneLink {
  readonly #services: Services;
  readonly #acts: Pick<PhonePorts, 'answer' | 'send'>;
  readonly #file: string;
  /** When each item is to be called for, or never again. */
  #due = new Map<string, number>();
  #line: PhoneLine | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(services: Services, acts: Pick<PhonePorts, 'answer' | 'send'>) {
    this.#services = services;
    this.#acts = acts;
    this.#file = phoneFile(services.paths);
    // The file is the one way to reach the server and every headless run alike.
    watchFile(this.#file, { interval: SECOND / 2, persistent: false }, this.#connect);
    this.#connect();
    services.journal.on('event', (event) => {
      const { type, agent, reason } = event;
      if (type === 'backlog.finished') this.#line?.remark('The backlog has ended', reason ?? '');
      if (type === 'agent.done' && isWorthACall(services, event))
        this.#line?.remark(`${agent} is done`, reason ?? 'done');
    });
  }

  /** The inbox may have changed. */
  changed(): void {
    if (this.#line) this.#timer ??= setTimeout(() => this.#call(performance.now()), CALL_AFTER / 8).unref();
  }

  /** Sends what is still to be said, and hangs up. */
  async close(): Promise<void> {
    unwatchFile(this.#file, this.#connect);
    this.#call(Number.MAX_SAFE_INTEGER);
    const line = this.#line;
    this.#line = undefined;
    await line?.close();
  }

  #call(upTo: number): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#line) return;
    const items = inboxItems(this.#services).filter(({ kind }) => kind !== 'lesson');
    this.#due = new Map(items.map(({ id }) => [id, this.#due.get(id) ?? performance.now() + CALL_AFTER]));
    for (const item of items.filter(({ id }) => (this.#due.get(id) ?? 0) <= upTo)) {
      this.#due.set(item.id, Number.POSITIVE_INFINITY);
      this.#line.call(item);
    }
    if (this.#due.values().some(Number.isFinite)) this.changed();
  }

  readonly #connect = (): void => {
    const services = this.#services;
    const { journal } = services;
    const failed = (reason: string): void => journal.record('notify.failed', { reason: `phone: ${reason}` });
    const wasOn = this.#line !== undefined;
    this.#line?.hangUp();
    this.#line = undefined;
    this.#due.clear();
    try {
      const settings = readPhone(this.#file);
      if (settings || wasOn) journal.record('phone.switched', { on: settings !== undefined });
      if (!settings) return;
      journal.redactor.learn({ NTFY_TOKEN: settings.token, SECRET_TOPIC: settings.topic });
      this.#line = new PhoneLine(settings, {
        ...this.#acts,
        project: basename(services.root),
        run: services.run,
        items: () => inboxItems(services),
        agents: () => [...services.agents.keys()],
        redact: (text) => journal.redactor.redact(text),
        failed,
      });
      this.changed();
    } catch (error) {
      failed(errorMessage(error));
    }
  };
}
