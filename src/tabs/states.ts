import { isDeepStrictEqual } from 'node:util';
import { formatDuration, HOUR, MINUTE } from '../common/duration.ts';
import { UsageError } from '../common/errors.ts';
import { suggestion } from '../common/suggestion.ts';
import type { TabConfig } from '../config/schema.ts';
import type { TabStatus } from '../protocol/status.ts';
import { isQueued, type Question, type TabStore } from './store.ts';

const FAILURES_BEFORE_REST = 2;
const FIRST_REST = 5 * MINUTE;
const LONGEST_REST = HOUR;

/** Which tabs there are, who may ask them, and since when each has been busy or idle. */
export class TabStates {
  private configs = new Map<string, TabConfig>();
  private readonly store: TabStore;

  constructor(store: TabStore) {
    this.store = store;
  }

  configure(tabs: Record<string, TabConfig>): void {
    // A tab that has been mended in the config deserves a try at once.
    for (const [name, config] of this.configs) if (!isDeepStrictEqual(config, tabs[name])) this.noteAnswer(name);
    this.configs = new Map(Object.entries(tabs));
    for (const name of this.store.tabs.keys()) if (!this.configs.has(name)) this.store.tabs.delete(name);
    for (const [name, { external }] of this.configs) {
      if (!external || !this.store.tabs.has(name)) this.mark(name, this.questionOn(name) !== undefined);
    }
  }

  /** Those of the asker's tabs that could take a question. Throws if there is none. */
  candidates(allowed: string[], chosen: string | undefined): string[] {
    const own = allowed.filter((name) => this.configs.has(name));
    if (own.length === 0)
      throw new UsageError('you have no tabs; define and assign them with tabs: in kickmux.yaml, then reload');
    if (chosen !== undefined && !own.includes(chosen))
      throw new UsageError(`you have no tab named "${chosen}"${suggestion(chosen, own)}`);
    const wanted = chosen === undefined ? own : [chosen];
    const candidates = wanted.filter((name) => this.canAsk(name));
    if (candidates.length > 0) return candidates;
    throw new UsageError(`kickmux cannot ask an external tab (${wanted.join(', ')}); use the bridge that serves it`);
  }

  canAsk(tab: string): boolean {
    return this.configs.has(tab) && !this.configs.get(tab)?.external;
  }

  /** The tabs that a question may go to now, or once they are free. */
  eligible({ candidates, failures = {}, named }: Question): string[] {
    return candidates.filter((tab) => this.canAsk(tab) && !Object.hasOwn(failures, tab) && (named || !this.rest(tab)));
  }

  /** Why a tab gets no questions for now, if it rests. */
  rest(tab: string): string | undefined {
    const { restsUntil = 0, reason } = this.store.tabs.get(tab)?.failed ?? {};
    const left = restsUntil - Date.now();
    return left > 0 ? `it keeps failing, and rests for ${formatDuration(left)} (${reason})` : undefined;
  }

  /** Each failure in a row after the first rests the tab, for twice as long as the one before. */
  noteFailure(tab: string, reason: string): void {
    const state = this.store.tabs.get(tab);
    if (!state) return;
    const times = (state.failed?.times ?? 0) + 1;
    const rest = Math.min(FIRST_REST * 2 ** (times - FAILURES_BEFORE_REST), LONGEST_REST);
    state.failed = { times, reason, restsUntil: times < FAILURES_BEFORE_REST ? 0 : Date.now() + rest };
  }

  noteAnswer(tab: string): void {
    delete this.store.tabs.get(tab)?.failed;
  }

  longestIdle(tabs: string[]): [string, TabConfig] | undefined {
    return [...this.configs]
      .filter(([name, { external }]) => tabs.includes(name) && !external && !this.questionOn(name))
      .sort(([a], [b]) => this.since(a) - this.since(b))[0];
  }

  /** Takes a bridge's word on its external tab. Says whether that is news. */
  report(tab: string, busy: boolean): boolean {
    const config = this.configs.get(tab);
    if (!config) throw new UsageError(`no tab is named "${tab}"${suggestion(tab, [...this.configs.keys()])}`);
    if (!config.external) throw new UsageError(`${tab} is not an external tab; kickmux tracks its state itself`);
    return this.mark(tab, busy);
  }

  /** Only a change restarts the clock, so a bridge that reports "idle" every minute does not put off the reminder. */
  mark(tab: string, busy: boolean): boolean {
    if (!this.configs.has(tab) || this.store.tabs.get(tab)?.busy === busy) return false;
    this.store.tabs.set(tab, { ...this.store.tabs.get(tab), busy, since: Date.now() });
    return true;
  }

  status(): Omit<TabStatus, 'overdueAt'>[] {
    return [...this.configs].map(([name, { openai, external }]) => ({
      name,
      kind: openai ? 'openai' : external ? 'external' : 'command',
      state: this.store.tabs.get(name)?.busy ? 'busy' : this.rest(name) ? 'failing' : 'idle',
      since: this.since(name),
      question: this.questionOn(name)?.summary ?? null,
      queued: this.store.questions.filter((open) => isQueued(open) && this.eligible(open).includes(name)).length,
    }));
  }

  private questionOn(tab: string): Question | undefined {
    return this.store.questions.find(({ taken }) => taken?.tab === tab);
  }

  private since(tab: string): number {
    return this.store.tabs.get(tab)?.since ?? 0;
  }
}
